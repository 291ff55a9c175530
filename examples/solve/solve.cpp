// slant-solve: solves a linear system from a file.
#include "compare.hpp"
#include "driver.hpp"
#include "files.hpp"
#include "owned.hpp"
#include "solver.hpp"

namespace {

constexpr char kHelp[] = "Solves A x = b, with Slant's types unless the options name others.\n"
                         "  -f FILE         the matrix: Matrix Market, also gzipped, or PETSc binary\n"
                         "  -rhs FILE       b, in the same formats; all ones by default\n"
                         "  -solution FILE  where to write x: Matrix Market if it ends in .mtx, else PETSc binary\n"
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
  PetscFunctionBeginUser;
  PetscCall(KSPCreate(PETSC_COMM_WORLD, ksp));
  PetscCall(KSPSetType(*ksp, KSPTGMRES));
  PetscCall(KSPSetOperators(*ksp, A, A));
  PetscCall(KSPSetTolerances(*ksp, 1e-8, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
  PetscCall(KSPSetFromOptions(*ksp));
  PetscCall(PreferTrueResidual(*ksp));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Solve(const char *name, Mat A, Vec b, Vec x) {
  OwnedKSP ksp;
  PC pc;
  Vec r;
  KSPType method;
  PCType preconditioner;
  KSPConvergedReason reason;
  PetscInt iterations;
  PetscReal residual, norm;
  std::string error;

  PetscFunctionBeginUser;
  PetscCall(CreateSolver(A, ksp.address()));
  const double start = MPI_Wtime();
  PetscCall(Attempt([&] { return KSPSetUp(ksp); }, &error));
  if (error.empty()) PetscCall(Attempt([&] { return KSPSetUpOnBlocks(ksp); }, &error));
  PetscCheck(error.empty(), PETSC_COMM_WORLD, PETSC_ERR_USER, "%s: the setup failed: %s; -compare tries other solvers",
             name, error.c_str());
  PetscCall(VecNorm(b, NORM_2, &norm));
  const double ready = MPI_Wtime();
  PetscCall(SolveOrAbandon(ksp, b, x));
  PetscCall(VecDuplicate(b, &r));
  PetscCall(MatResidual(A, b, x, r));
  PetscCall(VecNorm(r, NORM_2, &residual));
  const double solved = MPI_Wtime();

  PetscCall(KSPGetType(ksp, &method));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCGetType(pc, &preconditioner));
  PetscCall(KSPGetIterationNumber(ksp, &iterations));
  PetscCall(KSPGetConvergedReason(ksp, &reason));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "solver %s with %s\nsetup time %.4f s\nsolve time %.4f s\niterations %" PetscInt_FMT
                        "\ntrue residual %.3e\n",
                        method, preconditioner, ready - start, solved - ready, iterations,
                        double(norm > 0 ? residual / norm : residual)));
  PetscCall(VecDestroy(&r));
  PetscCheck(reason > 0 && !PetscIsInfOrNanReal(residual), PETSC_COMM_WORLD, PETSC_ERR_NOT_CONVERGED,
             "%s: the solve did not converge (%s)", name,
             reason > 0 ? "the residual is not finite" : KSPConvergedReasons[reason]);
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Run() {
  std::string matrix, rhs, solution;
  PetscBool wants_help, compares = PETSC_FALSE;
  Mat A;
  Vec x, b;

  PetscFunctionBeginUser;
  PetscCall(GetPath("-f", &matrix));
  PetscCall(GetPath("-rhs", &rhs));
  PetscCall(GetPath("-solution", &solution));
  PetscCall(PetscOptionsGetBool(nullptr, nullptr, "-compare", &compares, nullptr));
  PetscCall(PetscOptionsHasHelp(nullptr, &wants_help));
  if (wants_help && matrix.empty()) PetscFunctionReturn(kSuccess);
  PetscCheck(!matrix.empty(), PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "name a matrix with -f FILE; -help lists the options");

  const double start = MPI_Wtime();
  PetscCall(MatCreate(PETSC_COMM_WORLD, &A));
  PetscCall(LoadMatrix(matrix.c_str(), A));
  PetscCall(MatCreateVecs(A, &x, &b));
  PetscCall(rhs.empty() ? VecSet(b, 1) : LoadVector(rhs.c_str(), b));
  const double loaded = MPI_Wtime();
  PetscCall(Describe(A));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "load time %.4f s\n", loaded - start));
  PetscCall((compares ? CompareSolvers : Solve)(matrix.c_str(), A, b, x));
  if (!solution.empty()) PetscCall(SaveVector(solution.c_str(), x));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(kSuccess);
}

} // namespace

int main(int argc, char **argv) { return RunDriver(argc, argv, "slant-solve", kHelp, Run); }
