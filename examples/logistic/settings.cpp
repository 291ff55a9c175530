#include "settings.hpp"

#include "paths.hpp"

#include <algorithm>

namespace {

constexpr PetscErrorCode kBad = PETSC_ERR_USER_INPUT;

// These limits keep all products within the range of doubles.
bool IsCost(PetscReal cost) { return cost >= 1e-20 && cost <= 1e20; }
constexpr PetscReal kLargestBias = 1e50;

PetscErrorCode ReadClassWeights(std::map<Label, PetscReal> *weights) {
  const char *list = nullptr;
  PetscBool given;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsFindPair(nullptr, nullptr, "-weights", &list, &given));
  if (!given) PetscFunctionReturn(kSuccess);
  const std::string text = list ? list : "";
  for (std::size_t begin = 0, end = 0; end < text.size() || begin == 0; begin = end + 1) {
    end = std::min(text.find(',', begin), text.size());
    const std::string pair = text.substr(begin, end - begin);
    const std::size_t colon = pair.find(':');
    const std::optional<Label> label = ToInteger(pair.substr(0, colon));
    const PetscReal weight = colon == std::string::npos ? 0 : ToNumber<double>(pair.substr(colon + 1)).value_or(0);
    PetscCheck(label && IsCost(weight), PETSC_COMM_WORLD, kBad,
               "-weights needs LABEL:WEIGHT,... with weights from 1e-20 to 1e20, not %s", Quoted(pair).c_str());
    const bool is_new = weights->emplace(*label, weight).second;
    PetscCheck(is_new, PETSC_COMM_WORLD, kBad, "-weights names the label %d twice", *label);
  }
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode ReadTrainingSettings(TrainingSettings *s) {
  MPI_Comm comm = PETSC_COMM_WORLD;

  PetscFunctionBeginUser;
  PetscOptionsBegin(comm, nullptr, "Training", nullptr);
  PetscCall(PetscOptionsReal("-c", "Cost of the loss", nullptr, s->cost, &s->cost, nullptr));
  PetscCall(PetscOptionsReal("-bias", "Constant feature; none if negative", nullptr, s->bias, &s->bias, nullptr));
  PetscCall(PetscOptionsReal("-rtol", "Most relative error of the objective", nullptr, s->rtol, &s->rtol, nullptr));
  PetscOptionsEnd();
  PetscCheck(IsCost(s->cost), comm, kBad, "-c must be from 1e-20 to 1e20, not %g", double(s->cost));
  PetscCheck(PetscAbsReal(s->bias) <= kLargestBias, comm, kBad, "-bias must be from -1e50 to 1e50, not %g",
             double(s->bias));
  PetscCheck(s->rtol > 0 && s->rtol < 1, comm, kBad, "-rtol must lie between 0 and 1, not %g", double(s->rtol));
  PetscCall(ReadClassWeights(&s->class_weights));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode ClaimFiles(Settings *s) {
  PetscFunctionBeginUser;
  PetscCall(GetInputPath("-train", "the training set", &s->training_set.path));
  PetscCall(GetInputPath("-test", "the test set", &s->test_set.path));
  PetscCall(s->trains() ? GetOutputPath("-model", {}, &s->model) : GetInputPath("-model", "the model", &s->model));
  PetscCall(GetOutputPath("-predictions", {}, &s->predictions));
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode ReadSettings(Settings *s) {
  MPI_Comm comm = PETSC_COMM_WORLD;
  PetscBool is_zero_based = PETSC_FALSE, probabilities = PETSC_FALSE;

  PetscFunctionBeginUser;
  PetscCall(ClaimFiles(s));
  PetscOptionsBegin(comm, nullptr, "Files", nullptr);
  PetscCall(PetscOptionsBool("-zero_based", "Indices start at 0", nullptr, is_zero_based, &is_zero_based, nullptr));
  PetscCall(PetscOptionsBool("-probabilities", "Write each class's with the predictions", nullptr, probabilities,
                             &probabilities, nullptr));
  PetscOptionsEnd();
  s->training_set.is_zero_based = s->test_set.is_zero_based = is_zero_based;
  s->wants_probabilities = probabilities;
  PetscCall(ReadTrainingSettings(&s->training));
  PetscCall(GetStorageTypes(MATDIAADAPTIVE, &s->types));
  PetscCall(RefuseForeignOptions());

  PetscCheck(s->trains() || (s->predicts() && !s->model.empty()) || WantsHelp(), comm, kBad,
             "give -train FILE, or -model FILE and -test FILE");
  PetscCheck(s->predicts() || s->predictions.empty(), comm, kBad, "-predictions needs -test");
  PetscCheck(!probabilities || !s->predictions.empty(), comm, kBad, "-probabilities needs -predictions");
  for (const Option &option : GivenOptions())
    for (const char *name : {"-c", "-bias", "-rtol", "-weights"})
      PetscCheck(s->trains() || option.name != name, comm, kBad, "%s needs -train", name);
  PetscFunctionReturn(kSuccess);
}
