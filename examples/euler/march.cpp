#include "march.hpp"

#include "driver.hpp"
#include "solver.hpp"

#ifdef PETSC_HAVE_CUDA
#include <petscdevice_cuda.h>
#endif

#include <algorithm>
#include <cmath>

namespace {

constexpr PetscReal kLinearTolerance = 0.05; // rougher solves cost more steps than they save iterations
constexpr PetscInt kMostIterations = 300;
constexpr PetscReal kWildChange = 4; // a relative change beyond what a moving shock causes; it halves the CFL number
constexpr PetscReal kCflCut = 0.25;  // after a step that failed
constexpr PetscReal kSmallestCfl = 1e-3; // an explicit step would be stable far above this

// One try at a step.
struct Attempt {
  const char *fault = nullptr; // why it is of no use
  PetscInt iterations = 0;
  PetscReal largest_change = 0, norm = 0;
};

class Marcher {
public:
  Marcher(const MarchOptions &options, Scheme *scheme, Vec state, MarchReport *report)
      : options_(options), scheme_(*scheme), report_(*report), state_(state),
        cfl_(std::min(options.cfl, options.cfl_max)) {}

  PetscErrorCode Run() {
    PetscFunctionBeginUser;
    PetscCall(SetUp());
    PetscCall(DescribeSolver("for the steps", ksp_));
    PetscCall(ComputeResidual(trial_, &report_.first_norm));
    PetscCall(ComputeResidual(state_, &report_.norm));
    PetscCheck(std::isfinite(report_.first_norm + report_.norm), PETSC_COMM_WORLD, PETSC_ERR_FP,
               "the first residual is not finite; check the scale of the mesh");
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%6s %10s %13s %10s\n", "step", "CFL", "residual", "iterations"));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%6d %10s %13.6e\n", 0, "", report_.norm));
    while (!HasConverged() && report_.steps < options_.max_steps) {
      PetscCall(PetscLogStagePush(report_.steps == 0 ? first_stage_ : later_stage_));
      PetscCall(Step());
      PetscCall(PetscLogStagePop());
      if (report_.steps == 1) PetscCall(RefuseUnreadOptions());
    }
    report_.has_converged = HasConverged();
    report_.cfl = cfl_;
    if (report_.steps == 0) PetscCall(scheme_.AssembleJacobian(cfl_)); // it may be viewed
    PetscFunctionReturn(kSuccess);
  }

private:
  PetscErrorCode SetUp() {
    PetscClassId id;

    PetscFunctionBeginUser;
    PetscCall(PetscClassIdRegister("Euler", &id));
    PetscCall(PetscLogEventRegister("EulerResidual", id, &residual_event_));
    PetscCall(PetscLogEventRegister("EulerJacobian", id, &jacobian_event_));
    PetscCall(PetscLogStageRegister("FirstStep", &first_stage_));
    PetscCall(PetscLogStageRegister("LaterSteps", &later_stage_));
    for (OwnedVec *vector : {&residual_, &change_, &last_change_}) PetscCall(VecDuplicate(state_, vector->address()));
    PetscCall(scheme_.CreateState(trial_.address()));
    PetscCall(VecZeroEntries(last_change_));
    PetscCall(KSPCreate(PETSC_COMM_WORLD, ksp_.address()));
    PetscCall(KSPSetOperators(ksp_, scheme_.jacobian(), scheme_.jacobian()));
    PetscCall(KSPSetTolerances(ksp_, kLinearTolerance, PETSC_DEFAULT, PETSC_DEFAULT, kMostIterations));
    PetscCall(KSPSetFromOptions(ksp_));
    PetscCall(PreferTrueResidual(ksp_));
    PetscFunctionReturn(kSuccess);
  }

  bool HasConverged() const {
    return options_.rtol > 0 && report_.norm <= std::max(options_.rtol * report_.first_norm, scheme_.noise());
  }

  // Adds the time that `work` takes, on the GPU too.
  template <class Work>
  PetscErrorCode Timed(double *seconds, const Work &work) const {
    const double start = MPI_Wtime();

    PetscFunctionBeginUser;
    PetscCall(work());
#ifdef PETSC_HAVE_CUDA
    if (scheme_.is_on_gpu()) PetscCallCUDA(cudaDeviceSynchronize());
#endif
    *seconds += MPI_Wtime() - start;
    PetscFunctionReturn(kSuccess);
  }

  PetscErrorCode ComputeResidual(Vec state, PetscReal *norm) {
    PetscFunctionBeginUser;
    PetscCall(PetscLogEventBegin(residual_event_, nullptr, nullptr, nullptr, nullptr));
    PetscCall(Timed(&report_.residual_time, [&] { return scheme_.ComputeResidual(state, residual_, norm); }));
    PetscCall(PetscLogEventEnd(residual_event_, nullptr, nullptr, nullptr, nullptr));
    PetscFunctionReturn(kSuccess);
  }

  // Sets change_ to minus the change of a linearised backward Euler step.
  PetscErrorCode Solve(bool keep_preconditioner, Attempt *attempt) {
    KSPConvergedReason reason;

    PetscFunctionBeginUser;
    PetscCall(PetscLogEventBegin(jacobian_event_, nullptr, nullptr, nullptr, nullptr));
    PetscCall(Timed(&report_.jacobian_time, [&] { return scheme_.AssembleJacobian(cfl_); }));
    PetscCall(PetscLogEventEnd(jacobian_event_, nullptr, nullptr, nullptr, nullptr));
    PetscCall(KSPSetOperators(ksp_, scheme_.jacobian(), scheme_.jacobian())); // or the setup waits for the solve
    PetscCall(KSPSetReusePreconditioner(ksp_, PetscBool(keep_preconditioner)));
    PetscCall(Timed(&report_.pc_setup_time, [&] { return KSPSetUp(ksp_); }));
    PetscCall(Timed(&report_.pc_setup_time, [&] { return KSPSetUpOnBlocks(ksp_); }));
    PetscCall(Timed(&report_.solve_time, [&] { return SolveOrAbandon(ksp_, residual_, change_); }));
    PetscCall(KSPGetIterationNumber(ksp_, &attempt->iterations));
    report_.iterations += attempt->iterations;
    PetscCall(KSPGetConvergedReason(ksp_, &reason));
    if (reason < 0 && reason != KSP_DIVERGED_ITS) attempt->fault = KSPConvergedReasons[reason]; // a rough one will do
    PetscFunctionReturn(kSuccess);
  }

  // The first-order Jacobian takes some short waves for under half as stiff as they are. Full steps overshoot those, to
  // and fro, and half a step removes them. So a change that mostly undoes the last one is halved.
  PetscErrorCode ChooseShare(PetscReal *share) const {
    constexpr PetscReal kOpposed = -0.5; // the cosine between the two
    PetscReal product, length, last_length;

    PetscFunctionBeginUser;
    PetscCall(VecDot(change_, last_change_, &product));
    PetscCall(VecNorm(change_, NORM_2, &length));
    PetscCall(VecNorm(last_change_, NORM_2, &last_length));
    *share = product < kOpposed * length * last_length ? 0.5 : 1;
    PetscFunctionReturn(kSuccess);
  }

  // Sets trial_ to the state after a step, and residual_ to its residual.
  PetscErrorCode Try(bool keep_preconditioner, Attempt *attempt) {
    PetscReal share;

    PetscFunctionBeginUser;
    *attempt = {};
    PetscCall(Solve(keep_preconditioner, attempt));
    if (attempt->fault) PetscFunctionReturn(kSuccess);
    PetscCall(ChooseShare(&share));
    PetscCall(scheme_.Advance(state_, -share, change_, trial_, &attempt->largest_change));
    PetscCall(ComputeResidual(trial_, &attempt->norm));
    if (!std::isfinite(attempt->norm)) attempt->fault = "negative pressure or density";
    PetscFunctionReturn(kSuccess);
  }

  PetscErrorCode Step() {
    const PetscInt step = report_.steps + 1;
    Attempt attempt;

    PetscFunctionBeginUser;
    PetscCall(Try(report_.steps % options_.preconditioner_lag != 0, &attempt));
    while (attempt.fault) {
      PetscCheck(cfl_ > kSmallestCfl, PETSC_COMM_WORLD, PETSC_ERR_NOT_CONVERGED,
                 "step %" PetscInt_FMT " fails even at CFL %.2g: %s", step, cfl_, attempt.fault);
      cfl_ *= kCflCut;
      ++report_.retries;
      PetscCall(PetscPrintf(PETSC_COMM_WORLD, "       %s: retrying at CFL %.4g\n", attempt.fault, cfl_));
      PetscCall(ComputeResidual(state_, &report_.norm));
      PetscCall(Try(false, &attempt));
    }
    PetscCall(VecCopy(trial_, state_));
    std::swap(change_, last_change_);
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%6" PetscInt_FMT " %10.4g %13.6e %10" PetscInt_FMT "\n", step, cfl_,
                          attempt.norm, attempt.iterations));
    report_.steps = step;
    report_.norm = attempt.norm;
    cfl_ = attempt.largest_change > kWildChange ? cfl_ / 2 : std::min(cfl_ * options_.cfl_growth, options_.cfl_max);
    PetscFunctionReturn(kSuccess);
  }

  const MarchOptions &options_;
  Scheme &scheme_;
  MarchReport &report_;
  Vec state_;
  OwnedVec residual_, change_, last_change_, trial_;
  OwnedKSP ksp_;
  PetscReal cfl_;
  PetscLogEvent residual_event_ = 0, jacobian_event_ = 0;
  PetscLogStage first_stage_ = 0, later_stage_ = 0;
};

} // namespace

PetscErrorCode March(const MarchOptions &options, Scheme *scheme, Vec state, MarchReport *report) {
  return Marcher(options, scheme, state, report).Run();
}
