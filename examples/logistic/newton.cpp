#include "newton.hpp"

#include "objects.hpp"

namespace {

constexpr PetscReal kRounding = 1e-13; // of the objective, relatively
constexpr PetscInt kPatience = 20;     // in iterations since the last milestone

// H >= I, so f(w) - min f <= |g|^2 / 2.
PetscReal GapOf(PetscReal gradient_norm) { return gradient_norm * gradient_norm / 2; }

PetscErrorCode MultiplyHessian(Mat hessian, Vec p, Vec product) {
  Objective *objective;

  PetscFunctionBeginUser;
  PetscCall(MatShellGetContext(hessian, &objective));
  PetscCall(objective->MultiplyHessian(p, product));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Precondition(PC pc, Vec r, Vec result) {
  Objective *objective;

  PetscFunctionBeginUser;
  PetscCall(PCShellGetContext(pc, &objective));
  PetscCall(objective->Precondition(r, result));
  PetscFunctionReturn(kSuccess);
}

// As in LIBLINEAR, CG gains one digit, and the preconditioner gives the norms of both the residual and the region. That
// leaves CG two dot products an iteration. TAO's limits on the radius and on rounding are absolute, so they are lifted
// or scaled.
PetscErrorCode SetDefaultsOfTao(PetscReal scale) {
  std::array<char, 32> rounding{};

  PetscFunctionBeginUser;
  PetscCall(PetscSNPrintf(rounding.data(), rounding.size(), "%.1e", double(kRounding * scale)));
  PetscCall(SetDefaultOptions({{"-tao_gatol", "0"},
                               {"-tao_grtol", "0"},
                               {"-tao_steptol", "1e-100"},
                               {"-tao_max_it", "1000"},
                               {"-tao_ntr_init_type", "direction"},
                               {"-tao_ntr_min_radius", "0"},
                               {"-tao_ntr_max_radius", "1e100"},
                               {"-tao_ntr_epsilon", rounding.data()},
                               {"-tao_ntr_ksp_rtol", "0.1"},
                               {"-tao_ntr_ksp_atol", "0"},
                               {"-tao_ntr_ksp_norm_type", "natural"},
                               {"-tao_ntr_ksp_cg_dtype", "preconditioned"}}));
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode Newton::SetCallbacks(Vec w) {
  const auto value = [](Tao, Vec x, PetscReal *f, void *self) {
    return static_cast<Objective *>(self)->GetValue(x, f);
  };
  const auto gradient = [](Tao, Vec x, Vec g, void *self) { return static_cast<Objective *>(self)->GetGradient(x, g); };
  const auto hessian = [](Tao, Vec x, Mat, Mat, void *self) {
    return static_cast<Objective *>(self)->UpdateHessian(x);
  };
  const auto test = [](Tao, void *self) { return static_cast<Newton *>(self)->TestConvergence(); };
  PetscInt own_features;
  VecType vec_type;
  KSP ksp;
  PC pc;

  PetscFunctionBeginUser;
  PetscCall(VecGetLocalSize(w, &own_features));
  PetscCall(VecGetType(w, &vec_type));
  PetscCall(CreateShell(own_features, vec_type, &objective_, hessian_.address()));
  PetscCall(SetOperation(hessian_, MATOP_MULT, MultiplyHessian));

  PetscCall(TaoSetObjective(tao_, value, &objective_));
  PetscCall(TaoSetGradient(tao_, nullptr, gradient, &objective_));
  PetscCall(TaoSetHessian(tao_, hessian_, hessian_, hessian, &objective_));
  PetscCall(TaoSetConvergenceTest(tao_, test, this));

  PetscCall(TaoGetKSP(tao_, &ksp));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCSetType(pc, PCSHELL));
  PetscCall(PCShellSetName(pc, "0.99 I + 0.01 diag(H)"));
  PetscCall(PCShellSetContext(pc, &objective_));
  PetscCall(PCShellSetApply(pc, Precondition));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Newton::SetUp(Vec w, PetscReal scale) {
  PetscFunctionBeginUser;
  PetscCall(TaoCreate(PETSC_COMM_WORLD, tao_.address()));
  PetscCall(TaoSetType(tao_, TAONTR));
  PetscCall(TaoSetSolution(tao_, w));
  PetscCall(SetCallbacks(w));
  PetscCall(SetDefaultsOfTao(scale));
  PetscCall(TaoSetFromOptions(tao_));
  PetscCall(TaoSetUp(tao_));
  PetscFunctionReturn(kSuccess);
}

// With large features, the gradient must go on falling after the objective has reached its rounding errors.
PetscErrorCode Newton::TestConvergence() {
  PetscInt iteration;
  PetscReal f, norm;
  TaoConvergedReason reason;

  PetscFunctionBeginUser;
  PetscCall(TaoDefaultConvergenceTest(tao_, nullptr));
  PetscCall(TaoGetSolutionStatus(tao_, &iteration, &f, &norm, nullptr, nullptr, &reason));
  if (f < milestone_.objective * (1 - kRounding) || norm < milestone_.gradient_norm / 2)
    milestone_ = {iteration, PetscMin(f, milestone_.objective), PetscMin(norm, milestone_.gradient_norm)};
  if (iteration == 0) first_gap_ = GapOf(norm);

  const bool is_proved = Minimum{f, GapOf(norm)}.relative_error() <= rtol_;
  const bool has_stalled = reason == TAO_CONVERGED_STEPTOL || iteration > milestone_.iteration + kPatience;
  // With a small C or small features, even w = 0 has the objective to rtol, but classifies nothing.
  const bool has_moved = GapOf(norm) <= rtol_ * first_gap_;
  if (is_proved && (has_moved || has_stalled)) reason = TAO_CONVERGED_USER;
  else if (has_stalled) reason = TAO_DIVERGED_USER;
  PetscCall(TaoSetConvergedReason(tao_, reason));
  if (progress_.IsDue())
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "iteration %" PetscInt_FMT ": objective %.10g, at most %.1e too high\n",
                          iteration, double(f), double(PetscMin(GapOf(norm), f))));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Newton::Minimise(const std::string &subject, Minimum *minimum) {
  Vec w;
  PetscInt newton_iterations, cg_iterations;
  PetscReal f, norm;
  TaoConvergedReason reason;

  PetscFunctionBeginUser;
  milestone_ = {};
  PetscCall(TaoGetSolution(tao_, &w));
  PetscCall(VecZeroEntries(w));
  PetscCall(TaoSolve(tao_));
  PetscCall(TaoGetSolutionStatus(tao_, &newton_iterations, &f, &norm, nullptr, nullptr, &reason));
  PetscCall(TaoGetLinearSolveIterations(tao_, &cg_iterations));
  PetscCheck(reason != TAO_DIVERGED_USER, PETSC_COMM_WORLD, PETSC_ERR_NOT_CONVERGED,
             "%s stalled at the objective %.10g, as rounding leaves a gradient of %.1e; scale the features down, "
             "lower -c or raise -rtol",
             subject.c_str(), double(f), double(norm));
  PetscCheck(reason > 0, PETSC_COMM_WORLD, PETSC_ERR_NOT_CONVERGED,
             "%s did not converge (%s after %" PetscInt_FMT " iterations)", subject.c_str(),
             TaoConvergedReasons[reason], newton_iterations);
  *minimum = {f, GapOf(norm), newton_iterations, cg_iterations};
  PetscFunctionReturn(kSuccess);
}
