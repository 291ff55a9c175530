#include "training.hpp"

#include "first_rank.hpp"
#include "memory.hpp"
#include "newton.hpp"
#include "output.hpp"
#include "solver.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

namespace {

// In LIBLINEAR's order: as they first appear, except that +1 precedes -1 if there are no others.
std::vector<Label> ListClasses(const std::vector<Label> &labels) {
  std::vector<Label> classes;
  std::set<Label> seen;
  for (const Label label : labels)
    if (seen.insert(label).second) classes.push_back(label);
  if (classes == std::vector{-1, 1}) classes = {1, -1};
  return classes;
}

void CheckModel(const Model &model, const TrainingSettings &settings) {
  const std::vector<Label> &labels = model.labels;
  if (labels.size() == 1)
    throw std::runtime_error("training needs two classes, but all labels are " + std::to_string(labels[0]));
  if (model.space.dimension() == 0) throw std::runtime_error("no example has a feature");
  for (const auto &[label, weight] : settings.class_weights)
    if (std::find(labels.begin(), labels.end(), label) == labels.end())
      throw std::runtime_error("no example has the label " + std::to_string(label) + " of -weights");
  RequireMemory("a model of " + std::to_string(labels.size()) + " classes",
                double(model.weights.size()) * model.space.dimension() * sizeof(PetscScalar));
}

// The costs of one binary problem. As in LIBLINEAR, "the rest" of several classes has no weight.
struct Costs {
  Label positive_label;
  PetscReal positive, negative;
};

Costs CostsOf(const std::vector<Label> &classes, std::size_t k, const TrainingSettings &settings) {
  const auto cost_of = [&](Label label) {
    const auto weight = settings.class_weights.find(label);
    return settings.cost * (weight == settings.class_weights.end() ? 1 : weight->second);
  };
  return {classes[k], cost_of(classes[k]), classes.size() == 2 ? cost_of(classes[1]) : settings.cost};
}

PetscErrorCode SetSignedCosts(const std::vector<Label> &labels, const Costs &costs, Vec signed_costs) {
  PetscInt first, end;
  PetscScalar *own;

  PetscFunctionBeginUser;
  PetscCall(VecGetOwnershipRange(signed_costs, &first, &end));
  PetscCall(VecGetArrayWrite(signed_costs, &own));
  for (PetscInt i = first; i < end; ++i)
    own[i - first] = labels[i] == costs.positive_label ? costs.positive : -costs.negative;
  PetscCall(VecRestoreArrayWrite(signed_costs, &own));
  PetscFunctionReturn(kSuccess);
}

// Gives the sum over the binary problems.
PetscErrorCode FitWeights(DataSet &data, const Settings &settings, Progress &progress, Model *model, Minimum *total) {
  const bool is_binary = model->weights.size() == 1;
  DesignMatrix X;
  Objective objective(X);
  Newton newton(objective, settings.training.rtol, progress);
  OwnedVec w;
  std::string type;

  PetscFunctionBeginUser;
  PetscCall(X.Create(data, settings.types));
  PetscCall(X.CreateFeatureVector(w.address()));
  PetscCall(objective.SetUp());
  PetscCall(newton.SetUp(w, settings.training.cost * PetscReal(data.examples())));
  PetscCall(RefuseUnreadOptions());
  PetscCall(NameMatrixType(X.block(), &type));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "training %zu classes on %s\n", model->labels.size(), type.c_str()));
  for (std::size_t k = 0; k < model->weights.size(); ++k) {
    const std::string name = "class " + std::to_string(model->labels[k]);
    Minimum minimum;
    PetscCall(SetSignedCosts(data.share.label, CostsOf(model->labels, k, settings.training), objective.signed_costs()));
    PetscCall(newton.Minimise(is_binary ? "the training" : "the training of " + name, &minimum));
    PetscCall(GatherOnFirstRank(w, &model->weights[k]));
    if (!is_binary)
      PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%s: objective %.12g\n", name.c_str(), double(minimum.objective)));
    *total += minimum;
  }
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode Train(DataSet &data, const Settings &settings, Progress &progress, Model *model) {
  const double start = MPI_Wtime();
  PetscLogStage stage;
  Minimum total;

  PetscFunctionBeginUser;
  model->space = data.space;
  model->labels = ListClasses(data.share.label);
  model->weights.resize(model->labels.size() == 2 ? 1 : model->labels.size());
  PetscCall(OnFirstRank(settings.training_set.path, [&] { CheckModel(*model, settings.training); }));

  PetscCall(PetscLogStageRegister("Training", &stage));
  PetscCall(PetscLogStagePush(stage));
  const PetscErrorCode outcome = FitWeights(data, settings, progress, model, &total);
  PetscCall(PetscLogStagePop());
  PetscCall(outcome);
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "objective %.12g\nerror_bound %.1e\nnewton_iterations %" PetscInt64_FMT
                        "\ncg_iterations %" PetscInt64_FMT "\ntraining_time %.3f s\n",
                        double(total.objective), double(total.relative_error()), total.newton_iterations,
                        total.cg_iterations, MPI_Wtime() - start));
  PetscFunctionReturn(kSuccess);
}
