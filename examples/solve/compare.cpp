#include "compare.hpp"

#include "accuracy.hpp"
#include "candidates.hpp"
#include "driver.hpp"
#include "null_space.hpp"
#include "output.hpp"
#include "owned.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <regex>

namespace {

constexpr char kTrueResidual[] = " -ksp_norm_type unpreconditioned";
constexpr char kStopped[] = "stopped";
constexpr double kPatience = 10; // times the best so far, after which a solve is stopped
constexpr double kShortRun = 2;  // seconds; loading kernels can distort such a run, so it is repeated

struct System {
  Mat A;
  Vec b;
  PetscReal tolerance;
};

struct Result {
  Candidate candidate;
  OwnedVec x;
  double seconds = 0;
  Solved solved;
  std::string failure; // empty if there was none

  bool operator<(const Result &other) const {
    return failure.empty() && (!other.failure.empty() || seconds < other.seconds);
  }
};

// The first rank's clock decides.
PetscErrorCode StopAtDeadline(KSP ksp, PetscInt iteration, PetscReal, void *deadline) {
  constexpr PetscInt kIterationsPerLook = 16;
  bool is_late = MPI_Wtime() > *static_cast<double *>(deadline);

  PetscFunctionBeginUser;
  if (iteration % kIterationsPerLook != 0) PetscFunctionReturn(kSuccess);
  PetscCall(ShareFromFirstRank(&is_late));
  if (is_late) PetscCall(KSPSetTolerances(ksp, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT, iteration + 1));
  PetscFunctionReturn(kSuccess);
}

// Counts the copy to the GPU, packing, the setup and the solve. The candidate's options must be in force.
PetscErrorCode Time(const System &system, double limit, Result *result) {
  OwnedMat A;
  OwnedVec b;
  OwnedKSP ksp;
  PetscInt block = 0;
  double deadline;

  PetscFunctionBeginUser;
  result->x = {};
  PetscCall(MatConvert(system.A, result->candidate.matrix_type.c_str(), MAT_INITIAL_MATRIX, A.address()));
  PetscCall(PetscOptionsGetInt(nullptr, nullptr, "-mat_block_size", &block, nullptr));
  if (block > 0) PetscCall(MatSetBlockSize(A, block));
  PetscCall(CopyNullSpaces(system.A, A));
  PetscCall(MatCreateVecs(A, result->x.address(), b.address()));
  PetscCall(VecCopy(system.b, b));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, ksp.address()));
  PetscCall(KSPSetOperators(ksp, A, A));
  PetscCall(KSPSetTolerances(ksp, system.tolerance, 0, PETSC_DEFAULT, PETSC_MAX_INT));
  PetscCall(KSPSetFromOptions(ksp));
  PetscCall(KSPMonitorSet(ksp, StopAtDeadline, &deadline, nullptr));

  const double start = MPI_Wtime();
  deadline = start + limit;
  PetscCall(KSPSetUp(ksp)); // if this fails, its memory can still be freed
  const double setup = MPI_Wtime() - start;
  PetscCall(SolveAccurately(ksp, b, result->x, &result->solved));
  result->seconds = setup + result->solved.seconds;
  PetscCall(ShareFromFirstRank(&result->seconds));

  const KSPConvergedReason reason = result->solved.reason;
  if (result->solved.is_accurate) result->failure.clear();
  else if (reason > 0) result->failure = "inaccurate";
  else result->failure = reason == KSP_DIVERGED_ITS ? kStopped : KSPConvergedReasons[reason];
  PetscFunctionReturn(kSuccess);
}

// An error only fails the candidate: GAMG, for one, can run out of GPU memory.
PetscErrorCode Try(const System &system, double limit, Result *result) {
  Owned<PetscOptions, PetscOptionsDestroy> options;
  std::string error;
  const auto time = [&] { return Time(system, limit, result); };

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsCreate(options.address()));
  PetscCall(PetscOptionsInsertString(options, (result->candidate.options + kTrueResidual).c_str()));
  PetscCall(PetscOptionsPush(options));
  PetscCall(Attempt(time, &error));
  const bool might_do_better = result->failure.empty() || result->failure == kStopped;
  if (error.empty() && might_do_better && result->seconds < std::min(kShortRun, kPatience * limit))
    PetscCall(Attempt(time, &error));
  PetscCall(PetscOptionsPop());
  if (!error.empty()) result->failure = "error: " + error;
  PetscFunctionReturn(kSuccess);
}

// This library's path, as one word for a shell.
std::string LibraryWord() {
  Dl_info library;
  if (!dladdr(reinterpret_cast<void *>(SlantRegisterAll), &library)) throw std::runtime_error("cannot find libslant");
  std::string path = std::filesystem::canonical(library.dli_fname);
  if (std::regex_match(path, std::regex("[\\w./+-]*"))) return path;
  return "'" + std::regex_replace(path, std::regex("'"), "'\\''") + "'";
}

PetscErrorCode PrintRanking(const std::vector<Result> &results) {
  PetscFunctionBeginUser;
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%9s %10s %9s  options\n", "seconds", "iterations", "residual"));
  for (const Result &each : results)
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%9.4f %10" PetscInt_FMT " %9.1e  -mat_type %s %s%s%s\n", each.seconds,
                          each.solved.iterations, double(each.solved.residual), each.candidate.matrix_type.c_str(),
                          each.candidate.options.c_str(), each.failure.empty() ? "" : "  # ", each.failure.c_str()));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode PrintOptions(const Candidate &best, bool on_gpu) {
  const std::string load = best.is_slant ? "-dll_append " + LibraryWord() + " " : "";
  const char *const type = best.matrix_type.c_str();
  return PetscPrintf(PETSC_COMM_WORLD, "fastest:\n%s-mat_type %s -dm_mat_type %s%s %s%s\n", load.c_str(), type, type,
                     on_gpu && best.matrix_type != MATAIJ ? " -vec_type cuda -dm_vec_type cuda" : "",
                     best.options.c_str(), kTrueResidual);
}

} // namespace

PetscErrorCode CompareSolvers(const char *name, Mat A, Vec b, Vec x) {
  PetscReal tolerance = 1e-8, limit = 20;
  OwnedMat plain;
  std::vector<Candidate> candidates;
  std::vector<Result> results;
  bool on_gpu;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsGetReal(nullptr, nullptr, "-ksp_rtol", &tolerance, nullptr));
  PetscCall(PetscOptionsGetReal(nullptr, nullptr, "-compare_limit", &limit, nullptr));
  PetscCheck(limit > 0, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "-compare_limit must be positive, not %g",
             double(limit));
  PetscCheck(tolerance > 0 && tolerance < 1, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "-ksp_rtol must be between 0 and 1, not %g", double(tolerance));
  PetscCall(RefuseUnreadOptions());
  PetscCall(MatConvert(A, MATAIJ, MAT_INITIAL_MATRIX, plain.address()));
  PetscCall(CopyNullSpaces(A, plain));
  PetscCall(ListCandidates(plain, limit, &candidates, &on_gpu));
  PetscCall(
      PetscPrintf(PETSC_COMM_WORLD, "trying %zu solvers on the %s\n", candidates.size(), on_gpu ? "GPU" : "host"));
  for (const Candidate &candidate : candidates) {
    Result result{candidate, {}, 0, {}, {}};
    PetscCall(Try({plain, b, tolerance}, limit, &result));
    if (result.failure.empty()) limit = std::min(limit, PetscReal(kPatience * result.seconds));
    if (result.failure.empty() && (results.empty() || result < results.front())) PetscCall(VecCopy(result.x, x));
    result.x = {};
    results.insert(std::upper_bound(results.begin(), results.end(), result), std::move(result));
  }
  PetscCall(PrintRanking(results));
  const bool time_ran_out =
      std::any_of(results.begin(), results.end(), [](const Result &each) { return each.failure == kStopped; });
  PetscCheck(
      results.front().failure.empty(), PETSC_COMM_WORLD, PETSC_ERR_NOT_CONVERGED,
      "%s: no solver converged%s; if the matrix has blocks, give -mat_block_size, and if it is singular, -null_space",
      name, time_ran_out ? " within -compare_limit seconds" : "");
  if (results.front().solved.corrections > 0)
    PetscCall(PetscPrintf(
        PETSC_COMM_WORLD,
        "the fastest needed iterative refinement, so another program needs a tighter tolerance or scaled rows\n"));
  PetscCall(PrintOptions(results.front().candidate, on_gpu));
  PetscFunctionReturn(kSuccess);
}
