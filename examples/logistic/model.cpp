#include "model.hpp"

#include "memory.hpp"
#include "output.hpp"

#include <algorithm>
#include <stdexcept>

namespace {

constexpr std::array kLogisticSolvers{"L2R_LR", "L2R_LR_DUAL", "L1R_LR"};
constexpr std::array kOtherClassifiers{"L2R_L2LOSS_SVC_DUAL", "L2R_L2LOSS_SVC", "L2R_L1LOSS_SVC_DUAL", "L1R_L2LOSS_SVC",
                                       "MCSVM_CS"};

class ModelReader {
public:
  explicit ModelReader(const std::string &path) : scanner_(path) {}

  Model Read() {
    ReadHeader();
    ReadWeights();
    if (scanner_.NextLine()) scanner_.Fail("there are more weights than nr_feature and bias call for");
    return std::move(model_);
  }

private:
  void ReadHeader() {
    const auto is_in = [](const auto &names, const std::string &name) {
      return std::find(names.begin(), names.end(), name) != names.end();
    };
    Expect("solver_type");
    const std::string solver(scanner_.NextWord());
    model_.is_logistic = is_in(kLogisticSolvers, solver);
    if (!model_.is_logistic && !is_in(kOtherClassifiers, solver))
      scanner_.Fail(Quoted(solver) + " is none of LIBLINEAR's classifiers");
    Expect("nr_class");
    const int classes = ReadInteger(1, std::numeric_limits<int>::max());
    Expect("label");
    for (int k = 0; k < classes; ++k)
      model_.labels.push_back(ReadInteger(std::numeric_limits<Label>::min(), std::numeric_limits<Label>::max()));
    Expect("nr_feature");
    model_.space.features = ReadInteger(0, kMostFeatures);
    Expect("bias");
    model_.space.bias = ReadReal();
    Expect("w");
    EndLine();
    // Crammer and Singer's method stores a second vector for two classes too, which is the first one's negative.
    stored_vectors_ = classes == 2 && solver != "MCSVM_CS" ? 1 : classes;
    RequireMemory("the model", double(stored_vectors_) * model_.space.dimension() * sizeof(PetscScalar));
  }

  void ReadWeights() {
    model_.weights.resize(stored_vectors_);
    for (PetscInt j = 0; j < model_.space.dimension(); ++j) {
      if (!scanner_.NextLine())
        throw std::runtime_error("the model ends after " + std::to_string(j) + " of its " +
                                 std::to_string(model_.space.dimension()) + " lines of weights");
      for (std::vector<PetscScalar> &w : model_.weights) w.push_back(ReadReal());
      EndLine();
    }
    if (model_.labels.size() == 2) model_.weights.resize(1);
  }

  void EndLine() {
    if (const std::string_view word = scanner_.NextWord(); !word.empty())
      scanner_.Fail("the line should end before " + Quoted(word));
  }

  void Expect(const std::string &key) {
    EndLine();
    if (!scanner_.NextLine()) throw std::runtime_error("the model ends before its line " + Quoted(key));
    if (const std::string_view word = scanner_.NextWord(); word != key)
      scanner_.Fail("a model of LIBLINEAR has " + Quoted(key) + " here, not " + Quoted(word));
  }

  std::string_view ReadWord() {
    const std::string_view word = scanner_.NextWord();
    if (word.empty()) scanner_.Fail("a number is missing");
    return word;
  }

  int ReadInteger(int least, int most) {
    const std::string_view word = ReadWord();
    const std::optional<int> number = ToInteger(word);
    if (number && *number >= least && *number <= most) return *number;
    scanner_.Fail(Quoted(word) + " must be an integer from " + std::to_string(least) + " to " + std::to_string(most));
  }

  double ReadReal() {
    const std::string_view word = ReadWord();
    if (const std::optional<double> number = ToNumber<double>(word)) return *number;
    scanner_.Fail(Quoted(word) + " is not a finite number");
  }

  Scanner scanner_;
  Model model_;
  int stored_vectors_ = 0;
};

} // namespace

PetscErrorCode ReadModel(const std::string &path, Model *model) {
  PetscFunctionBeginUser;
  PetscCall(OnFirstRank(path, [&] { *model = ModelReader(path).Read(); }));
  std::array sizes{model->labels.size(), model->weights.size()};
  PetscCall(ShareFromFirstRank(&sizes));
  model->labels.resize(sizes[0]);
  model->weights.resize(sizes[1]);
  PetscCallMPI(MPI_Bcast(model->labels.data(), int(sizes[0]), MPI_INT, 0, PETSC_COMM_WORLD));
  PetscCall(ShareFromFirstRank(&model->space));
  PetscCall(ShareFromFirstRank(&model->is_logistic));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode WriteModel(const std::string &path, const Model &model) {
  return WriteFile(path, [&](std::ostream &stream) {
    stream << "solver_type L2R_LR\nnr_class " << model.labels.size() << "\nlabel";
    for (const Label label : model.labels) stream << ' ' << label;
    stream << "\nnr_feature " << model.space.features << "\nbias " << Exactly(model.space.bias) << "\nw\n";
    for (PetscInt j = 0; j < model.space.dimension(); ++j)
      for (const std::vector<PetscScalar> &w : model.weights)
        stream << Exactly(w[j]) << (&w == &model.weights.back() ? '\n' : ' ');
  });
}
