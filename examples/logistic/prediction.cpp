#include "prediction.hpp"

#include "design_matrix.hpp"
#include "first_rank.hpp"
#include "loss.hpp"
#include "memory.hpp"
#include "output.hpp"

#include <algorithm>
#include <stdexcept>

namespace {

// X w for each of a model's vectors, on the first rank.
using Decisions = std::vector<std::vector<PetscScalar>>;

PetscErrorCode Decide(DataSet &data, const Model &model, const StorageTypes &types, Decisions *decisions) {
  DesignMatrix X;
  OwnedVec w, z;

  PetscFunctionBeginUser;
  PetscCall(X.Create(data, types));
  PetscCall(RefuseUnreadOptions());
  PetscCall(X.CreateFeatureVector(w.address()));
  PetscCall(X.CreateExampleVector(z.address()));
  for (const std::vector<PetscScalar> &weights : model.weights) {
    PetscCall(ScatterFromFirstRank(weights, w));
    PetscCall(X.Multiply(w, z));
    PetscCall(GatherOnFirstRank(z, &decisions->emplace_back()));
  }
  PetscFunctionReturn(kSuccess);
}

// What the model makes of one example. Classes are numbered as its labels are.
class Verdict {
public:
  Verdict(const Model &model, const Decisions &decisions, PetscInt example) {
    std::vector<PetscReal> &z = log_probabilities_;
    for (const std::vector<PetscScalar> &of_class : decisions) z.push_back(of_class[example]);
    if (!std::all_of(z.begin(), z.end(), [](PetscReal value) { return std::isfinite(value); }))
      throw std::runtime_error("the decision value of example " + std::to_string(example + 1) + " overflows");
    if (model.labels.size() == 2) z.push_back(-z[0]);
    best_ = z.size() == 2 ? z[0] <= 0 : std::max_element(z.begin(), z.end()) - z.begin(); // ties fall as LIBLINEAR's

    // Each class's sigmoid, over the sum of all.
    const PetscReal least_loss = LogisticLoss(z[best_]);
    PetscReal sum = 0;
    for (PetscReal &value : z) sum += std::exp(value = least_loss - LogisticLoss(value));
    for (PetscReal &value : z) value -= std::log(sum);
  }

  std::size_t best() const { return best_; }
  const std::vector<PetscReal> &log_probabilities() const { return log_probabilities_; }

private:
  std::size_t best_;
  std::vector<PetscReal> log_probabilities_;
};

struct Score {
  PetscInt correct = 0, foreign = 0; // the latter have a label that the model lacks
  PetscReal loss = 0;
};

Score ScoreOf(const DataSet &data, const Model &model, const Decisions &decisions) {
  Score score;
  for (PetscInt i = 0; i < data.examples(); ++i) {
    const Verdict verdict(model, decisions, i);
    const auto &labels = model.labels;
    const std::size_t truth = std::find(labels.begin(), labels.end(), data.share.label[i]) - labels.begin();
    score.correct += verdict.best() == truth;
    if (truth == labels.size()) ++score.foreign;
    else score.loss -= verdict.log_probabilities()[truth];
  }
  return score;
}

PetscErrorCode PrintScore(const Score &score, PetscInt examples, bool is_logistic) {
  MPI_Comm comm = PETSC_COMM_WORLD;

  PetscFunctionBeginUser;
  PetscCall(PetscPrintf(comm, "accuracy %.4f %% (%" PetscInt_FMT " of %" PetscInt_FMT ")\n",
                        100.0 * double(score.correct) / double(examples), score.correct, examples));
  if (score.foreign > 0)
    PetscCall(PetscPrintf(comm, "unknown_labels %" PetscInt_FMT " (they count as wrong)\n", score.foreign));
  else if (is_logistic) PetscCall(PetscPrintf(comm, "log_loss %.12g\n", double(score.loss) / double(examples)));
  PetscFunctionReturn(kSuccess);
}

void WritePredictions(std::ostream &stream, const Model &model, const Decisions &decisions, bool with_probabilities) {
  if (with_probabilities) {
    stream << "labels";
    for (const Label label : model.labels) stream << ' ' << label;
    stream << '\n';
  }
  for (PetscInt i = 0; i < PetscInt(decisions.front().size()); ++i) {
    const Verdict verdict(model, decisions, i);
    stream << model.labels[verdict.best()];
    if (with_probabilities)
      for (const PetscReal logarithm : verdict.log_probabilities()) stream << ' ' << std::exp(logarithm);
    stream << '\n';
  }
}

} // namespace

PetscErrorCode Predict(DataSet &data, const Model &model, const Settings &settings) {
  const std::string &path = settings.test_set.path;
  const double bytes = double(model.weights.size()) * data.examples() * sizeof(PetscScalar);
  Decisions decisions;
  Score score;

  PetscFunctionBeginUser;
  PetscCall(OnFirstRank(path, [&] { RequireMemory("the table of decision values", bytes); }));
  PetscCall(Decide(data, model, settings.types, &decisions));
  PetscCall(OnFirstRank(path, [&] { score = ScoreOf(data, model, decisions); }));
  PetscCall(PrintScore(score, data.examples(), model.is_logistic));
  if (!settings.predictions.empty())
    PetscCall(WriteFile(settings.predictions, [&](std::ostream &stream) {
      WritePredictions(stream, model, decisions, settings.wants_probabilities);
    }));
  PetscFunctionReturn(kSuccess);
}
