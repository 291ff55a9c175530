#include "driver.hpp"

#include "option_names.hpp"
#include "output.hpp"
#include "paths.hpp"
#include "text.hpp"

#ifdef PETSC_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

#include <chrono>
#include <csignal>
#include <cstdio>
#include <new>
#include <thread>

namespace {

std::string *attempts_cause = nullptr; // during Attempt()

PetscErrorCode PrintOneLine(MPI_Comm comm, int, const char *, const char *, PetscErrorCode code, PetscErrorType type,
                            const char *message, void *name) {
  int rank = 0, ranks = 1, ranks_that_know = 1;
  if (type != PETSC_ERROR_INITIAL) return code;
  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  MPI_Comm_size(PETSC_COMM_WORLD, &ranks);
  MPI_Comm_size(comm, &ranks_that_know);
  const bool all_know = ranks_that_know == ranks;
  const std::string line = Printable(CauseOf(code, message));
  if (all_know && attempts_cause && attempts_cause->empty()) *attempts_cause = line;
  if (all_know && (attempts_cause || rank > 0)) return code;
  // PETSc raises many errors on each rank alone, such as a misspelt option value. Then the first rank ends the job
  // before the others can repeat its message.
  if (rank > 0) std::this_thread::sleep_for(std::chrono::seconds(3));
  (void)std::fflush(stdout);
  (void)std::fprintf(stderr, "%s: %s\n", static_cast<const char *>(name), line.c_str());
  if (all_know) return code;
  DiscardOutputs();
  MPI_Abort(PETSC_COMM_WORLD, 1);
  return code;
}

PetscErrorCode CallWithoutThrowing(const std::function<PetscErrorCode()> &step) {
  PetscFunctionBeginUser;
  try {
    PetscCall(step());
  } catch (const std::bad_alloc &) {
    SETERRQ(PETSC_COMM_SELF, PETSC_ERR_MEM, "out of memory");
  } catch (const std::exception &error) {
    SETERRQ(PETSC_COMM_SELF, PETSC_ERR_LIB, "%s", error.what());
  }
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode RunAndPublish(int argc, char **argv, const char *help, PetscErrorCode (*run)()) {
  PetscFunctionBeginUser;
  PetscCall(ReadCommandLine(argc, argv, help));
  PetscCall(ClaimFilesOfPetsc(argc, argv));
  PetscCall(SlantRegisterAll());
  PetscCall(run());
  PetscCall(FinishOptions());
  PetscCall(PublishOutputs());
  PetscFunctionReturn(kSuccess);
}

} // namespace

int RunDriver(int argc, char **argv, const char *name, const char *help, PetscErrorCode (*run)()) {
  PetscCall(PetscInitialize(&argc, &argv, nullptr, help));
  // A limit on the size of files, or a pipe that nobody reads, then fails a write, as a full disk does.
  for (const int signal : {SIGXFSZ, SIGPIPE}) (void)std::signal(signal, SIG_IGN);
  PetscCall(PetscPushErrorHandler(PrintOneLine, const_cast<char *>(name)));
  const bool failed = CallWithoutThrowing([&] { return RunAndPublish(argc, argv, help, run); }) != kSuccess;
  if (failed) {
    DiscardOutputs();
    PetscCall(StopCollectingOptionNames());
    PetscCall(CallWithoutThrowing(CancelViewerFiles));
    PetscCall(PetscOptionsSetValue(nullptr, "-options_left", "0"));
  }
  PetscCall(PetscPopErrorHandler());
  PetscCall(PetscFinalize());
  if (failed || !StandardOutputHasFailed()) return failed ? 1 : 0;
  (void)std::fprintf(stderr, "%s: the standard output: a write failed\n", name); // of -log_view, for one
  return 1;
}

const char *CauseOf(PetscErrorCode code, const char *message) {
  if (code == PETSC_ERR_MEM) return "out of memory"; // PETSc's message may be no more than a function's name
  if (!message) (void)PetscErrorMessage(code, &message, nullptr);
  return message && *message ? message : "unknown error";
}

PetscErrorCode Attempt(const std::function<PetscErrorCode()> &step, std::string *cause) {
  PetscFunctionBeginUser;
  cause->clear();
  attempts_cause = cause;
  const bool has_failed = CallWithoutThrowing(step) != kSuccess;
  attempts_cause = nullptr;
  if (!has_failed) cause->clear();
  else if (cause->empty()) *cause = "unknown error";
#ifdef PETSC_HAVE_CUDA
  if (has_failed) (void)cudaGetLastError(); // or the next launch would report this failure as its own
#endif
  PetscFunctionReturn(kSuccess);
}
