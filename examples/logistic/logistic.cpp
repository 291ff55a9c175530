// slant-logistic: L2-regularised logistic regression, with the features split across the ranks.
#include "output.hpp"
#include "prediction.hpp"
#include "training.hpp"

#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace {

constexpr char kHelp[] = "Trains L2-regularised logistic regression on a LIBSVM file, and predicts.\n"
                         "  slant-logistic -train FILE [-model FILE] [-test FILE]\n"
                         "  slant-logistic -model FILE -test FILE\n"
                         "  -model FILE                LIBLINEAR's model; written with -train, and else read\n"
                         "  -predictions FILE          where to write the test set's predicted labels\n"
                         "  -weights LABEL:WEIGHT,...  factors of -c for those classes\n"
                         "-tao_* options go to Newton's method, and -tao_ntr_ksp_* to its linear solver.\n";

PetscErrorCode ReadAndDescribe(const char *role, const DataFile &file, const FeatureSpace &space,
                               const StorageTypes &types, DataSet *data) {
  const double start = MPI_Wtime();

  PetscFunctionBeginUser;
  PetscCall(ReadDataSet(file, space, types, data));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "%s: %" PetscInt_FMT " examples, %" PetscInt_FMT " features, %" PetscInt64_FMT
                        " entries, at most %" PetscInt64_FMT " on a rank; read in %.3f s\n",
                        role, data->examples(), data->space.features, data->entries, data->largest_share,
                        MPI_Wtime() - start));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode RunTraining(const Settings &settings, Progress &progress, Model *model) {
  const FeatureSpace space{PETSC_DECIDE, settings.training.bias};
  DataSet data;

  PetscFunctionBeginUser;
  PetscCall(ReadAndDescribe("training set", settings.training_set, space, settings.types, &data));
  PetscCall(Train(data, settings, progress, model));
  if (!settings.model.empty()) PetscCall(WriteModel(settings.model, *model));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode RunPrediction(const Settings &settings, const Model &model) {
  DataSet data;

  PetscFunctionBeginUser;
  PetscCheck(model.is_logistic || !settings.wants_probabilities, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "%s: only a model of logistic regression gives -probabilities", settings.model.c_str());
  PetscCall(ReadAndDescribe("test set", settings.test_set, model.space, settings.types, &data));
  PetscCall(Predict(data, model, settings));
  PetscFunctionReturn(kSuccess);
}

// A mistyped test set should not show only after the training. It may be a pipe, which opening would spoil.
PetscErrorCode CheckReadable(const std::string &path) {
  return OnFirstRank(path, [&] {
    if (access(path.c_str(), R_OK) != 0) throw std::system_error(errno, std::generic_category());
  });
}

PetscErrorCode Run() {
  const double start = MPI_Wtime();
  Settings settings;
  Progress progress;
  Model model;

  PetscFunctionBeginUser;
  PetscCall(progress.SetFromOptions());
  PetscCall(ReadSettings(&settings));
  if (settings.predicts()) PetscCall(CheckReadable(settings.test_set.path));
  if (settings.trains()) PetscCall(RunTraining(settings, progress, &model));
  else if (settings.model.empty()) PetscFunctionReturn(kSuccess); // after -help
  else PetscCall(ReadModel(settings.model, &model));
  if (settings.predicts()) PetscCall(RunPrediction(settings, model));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "total_time %.3f s\n", MPI_Wtime() - start));
  PetscFunctionReturn(kSuccess);
}

} // namespace

int main(int argc, char **argv) { return RunDriver(argc, argv, "slant-logistic", kHelp, Run); }
