// slant-solve: solves a linear system from a file.
#include "accuracy.hpp"
#include "compare.hpp"
#include "driver.hpp"
#include "files.hpp"
#include "owned.hpp"
#include "solver.hpp"

namespace {

constexpr char kHelp[] =
    "Solves A x = b, with -ksp_type slant unless the options name a solver or a preconditioner.\n"
    "  -f FILE         the matrix: Matrix Market, Harwell-Boeing, SciPy's .npz or PETSc binary\n"
    "  -rhs FILE       a column for each b, also as plain text; by default the matrix's own, or ones\n"
    "  -null_space constant|FILE  a singular matrix's null space\n"
    "  -coordinates FILE  the points of an elastic body, for multigrid\n"
    "  -solution FILE  where to write x: Matrix Market (.mtx) or PETSc binary (.bin)\n"
    "  -compare        rank stock and Slant solvers by time, and print the best options\n"
    "  -compare_limit S  the most seconds for each of them; 20 by default\n"
    "Any PETSc option applies too.\n";

PetscErrorCode Describe(Mat A) {
  MatInfo info;
  PetscInt rows;
  MatType storage, type;
  SlantMatFormat format;

  PetscFunctionBeginUser;
  PetscCall(MatGetSize(A, &rows, nullptr));
  PetscCall(MatGetInfo(A, MAT_GLOBAL_SUM, &info));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "rows %" PetscInt_FMT " nnz %.0f\n", rows, info.nz_used));
  PetscCall(MatGetType(A, &type));
  PetscCall(MatSlantGetStorageType(A, &storage));
  if (!storage) PetscFunctionReturn(PetscPrintf(PETSC_COMM_WORLD, "storage %s\n", type));
  const double start = MPI_Wtime();
  PetscCall(MatSlantGetFormat(A, &format));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "storage %s, format %s, on %s\npack time %.4f s\n", storage,
                        SlantMatFormats[format], type, MPI_Wtime() - start));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode CreateSolver(Mat A, KSP *ksp) {
  PetscBool names_solver, names_preconditioner;

  PetscFunctionBeginUser;
  PetscCall(KSPCreate(PETSC_COMM_WORLD, ksp));
  PetscCall(PetscOptionsHasName(nullptr, nullptr, "-ksp_type", &names_solver));
  PetscCall(PetscOptionsHasName(nullptr, nullptr, "-pc_type", &names_preconditioner));
  PetscCall(KSPSetType(*ksp, names_solver || names_preconditioner ? KSPTGMRES : KSPSLANT));
  PetscCall(KSPSetOperators(*ksp, A, A));
  PetscCall(KSPSetTolerances(*ksp, 1e-8, 0, PETSC_DEFAULT, PETSC_DEFAULT));
  PetscCall(KSPSetFromOptions(*ksp));
  PetscCall(PreferTrueResidual(*ksp));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode SetUpSolver(const char *name, KSP ksp, double *seconds) {
  const double start = MPI_Wtime();
  std::string error;

  PetscFunctionBeginUser;
  PetscCall(Attempt([&] { return KSPSetUp(ksp); }, &error));
  if (error.empty()) PetscCall(Attempt([&] { return KSPSetUpOnBlocks(ksp); }, &error));
  PetscCheck(error.empty(), PETSC_COMM_WORLD, PETSC_ERR_USER, "%s: the setup failed: %s; -compare tries other solvers",
             name, error.c_str());
  *seconds = MPI_Wtime() - start;
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode ReportChoice(KSP ksp) {
  KSPSlantLocation location;
  KSPSlantMethod method;
  KSPSlantPreconditioner preconditioner;

  PetscFunctionBeginUser;
  PetscCall(KSPSlantGetChoice(ksp, &location, &method, &preconditioner));
  if (method != KSP_SLANT_METHOD_AUTO)
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "choice %s with %s on the %s\n", KSPSlantMethods[method],
                          KSPSlantPreconditioners[preconditioner], KSPSlantLocations[location]));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Report(KSP ksp, double setup_seconds, const Solved &solved) {
  PC pc;
  KSPType method;
  PCType preconditioner;

  PetscFunctionBeginUser;
  PetscCall(KSPGetType(ksp, &method));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCGetType(pc, &preconditioner));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "solver %s with %s\nsetup time %.4f s\nsolve time %.4f s\niterations %" PetscInt_FMT "\n",
                        method, preconditioner, setup_seconds, solved.seconds, solved.iterations));
  if (method == std::string(KSPSLANT)) PetscCall(ReportChoice(ksp));
  if (solved.corrections > 0)
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "corrections %" PetscInt_FMT "\n", solved.corrections));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "true residual %.3e\n", double(solved.residual)));
  if (solved.is_at_rounding_floor)
    PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                          "accepted at the rounding floor: what exceeds the tolerance is backward error\n"));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode SolveOne(const char *name, KSP ksp, double setup_seconds, Vec b, Vec x) {
  Solved solved;

  PetscFunctionBeginUser;
  PetscCall(SolveAccurately(ksp, b, x, &solved));
  PetscCall(Report(ksp, setup_seconds, solved));
  if (solved.is_accurate) PetscFunctionReturn(kSuccess);
  PetscCheck(solved.reason > 0 && !PetscIsInfOrNanReal(solved.residual), PETSC_COMM_WORLD, PETSC_ERR_NOT_CONVERGED,
             "%s: the solve did not converge (%s)", name,
             solved.reason > 0 ? "the residual is not finite" : KSPConvergedReasons[solved.reason]);
  SETERRQ(PETSC_COMM_WORLD, PETSC_ERR_NOT_CONVERGED,
          "%s: the solve missed its tolerance: the true residual is %.1e, and %.1e with all rows scaled to one size",
          name, double(solved.residual), double(solved.scaled_residual));
}

PetscErrorCode Solve(const char *name, Mat A, const Vectors &b, const Vectors &x) {
  OwnedKSP ksp;
  double setup_seconds;

  PetscFunctionBeginUser;
  PetscCall(CreateSolver(A, ksp.address()));
  PetscCall(SetUpSolver(name, ksp, &setup_seconds));
  PetscCall(ReadInnerOptions(ksp));
  PetscCall(RefuseUnreadOptions());
  for (std::size_t k = 0; k < b.size(); ++k) {
    if (b.size() > 1) PetscCall(PetscPrintf(PETSC_COMM_WORLD, "right-hand side %zu of %zu\n", k + 1, b.size()));
    PetscCall(SolveOne(name, ksp, k == 0 ? setup_seconds : 0, b[k], x[k]));
  }
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Run() {
  SystemPaths paths;
  const std::string &matrix = paths.matrix;
  PetscBool compares = PETSC_FALSE;
  OwnedMat A;
  Vectors x, b;

  PetscFunctionBeginUser;
  PetscCall(paths.SetFromOptions());
  PetscCall(PetscOptionsGetBool(nullptr, nullptr, "-compare", &compares, nullptr));
  PetscCall(RefuseForeignOptions());
  if (WantsHelp() && matrix.empty()) PetscFunctionReturn(kSuccess);
  PetscCheck(!matrix.empty(), PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "name a matrix with -f FILE; -help lists the options");

  const double start = MPI_Wtime();
  PetscCall(MatCreate(PETSC_COMM_WORLD, A.address()));
  PetscCall(LoadSystem(paths, A, &b));
  PetscCheck(!compares || b.size() == 1 || paths.solution.empty(), PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "-compare solves only the first of the %zu right-hand sides, so it cannot write -solution", b.size());
  while (x.size() < b.size()) PetscCall(MatCreateVecs(A, x.emplace_back().address(), nullptr));
  const double loaded = MPI_Wtime();
  PetscCall(Describe(A));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "load time %.4f s\n", loaded - start));
  PetscCall(compares ? CompareSolvers(matrix.c_str(), A, b.front(), x.front()) : Solve(matrix.c_str(), A, b, x));
  if (!paths.solution.empty()) PetscCall(SaveVectors(paths.solution, x));
  PetscFunctionReturn(kSuccess);
}

} // namespace

int main(int argc, char **argv) { return RunDriver(argc, argv, "slant-solve", kHelp, Run); }
