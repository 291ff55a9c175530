// Calls every function that the manual of 0.1 shows. Later releases must build and run it as it is.
#include <slant.h>

#include <string.h>

#define CHECK(condition) PetscCheck(condition, PETSC_COMM_SELF, PETSC_ERR_PLIB, "not so: " #condition)

enum { kRows = 400 };

// -u'' = 1 on a line. Its largest value is 1/8.
static PetscErrorCode CreateMatrix(MatType type, Mat *A) {
  PetscInt first, end;
  PetscMPIInt ranks;
  MatType storage;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  PetscCall(MatCreate(PETSC_COMM_WORLD, A));
  PetscCall(MatSetSizes(*A, kRows / ranks, kRows / ranks, kRows, kRows));
  PetscCall(MatSetType(*A, type));
  PetscCall(MatSetUp(*A));
  PetscCall(MatGetOwnershipRange(*A, &first, &end));
  for (PetscInt i = first; i < end; ++i)
    for (PetscInt j = PetscMax(i - 1, 0); j <= PetscMin(i + 1, kRows - 1); ++j)
      PetscCall(MatSetValue(*A, i, j, (i == j ? 2.0 : -1.0) * (kRows + 1) * (kRows + 1), INSERT_VALUES));
  PetscCall(MatAssemblyBegin(*A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatSlantGetStorageType(*A, &storage));
  CHECK(storage && !strcmp(storage, type));
  PetscFunctionReturn(0);
}

static PetscErrorCode UseFormat(Mat A, SlantMatFormat format, const char *name) {
  SlantMatFormat taken;
  PetscInt64 bytes;
  PetscBool is_named;

  PetscFunctionBeginUser;
  PetscCall(MatSlantSetFormat(A, format));
  PetscCall(MatSlantGetFormat(A, &taken));
  PetscCall(MatSlantGetPackedBytes(A, &bytes));
  PetscCall(PetscStrcasecmp(SlantMatFormats[taken], name, &is_named));
  CHECK(taken == format && is_named && (bytes == 0) == (format == SLANT_MAT_FORMAT_CSR));
  PetscFunctionReturn(0);
}

static PetscErrorCode SetLusgs(PC pc) {
  PetscFunctionBeginUser;
  PetscCall(PCSetType(pc, PCLUSGS));
  PetscCall(PCLUSGSSetType(pc, PC_LUSGS_DELAY));
  PetscCall(PCLUSGSSetDelaySteps(pc, 2));
  PetscCall(PCLUSGSSetOrdering(pc, PC_SLANT_ORDERING_NATURAL));
  PetscCall(PCLUSGSSetSweeps(pc, 2));
  PetscCall(PCLUSGSSetOmega(pc, 1.5));
  PetscCall(PCLUSGSSetDiagonalShift(pc, 1e-3));
  PetscCall(PCLUSGSSetDomainSize(pc, 64));
  PetscCall(PCLUSGSSetBlockSize(pc, 2));
  PetscFunctionReturn(0);
}

static PetscErrorCode SetParilut(PC pc) {
  PetscFunctionBeginUser;
  PetscCall(PCSetType(pc, PCPARILUT));
  PetscCall(PCParILUTSetFill(pc, 3));
  PetscCall(PCParILUTSetSteps(pc, 4));
  PetscCall(PCParILUTSetExactValues(pc, PETSC_TRUE));
  PetscCall(PCParILUTSetScale(pc, PETSC_FALSE));
  PetscCall(PCParILUTSetDiagonalShift(pc, 1e-3));
  PetscCall(PCParILUTSetOrdering(pc, PC_SLANT_ORDERING_COLOURED));
  PetscCall(PCParILUTSetDomainSize(pc, PETSC_DECIDE));
  PetscFunctionReturn(0);
}

static PetscErrorCode Solve(Mat A, PetscErrorCode (*set_preconditioner)(PC)) {
  PetscInt failed_row, rows, ordered;
  PetscReal largest;
  Vec u, b;
  KSP ksp;
  PC pc;
  IS order;

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(A, &u, &b));
  PetscCall(VecSet(b, 1));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetOperators(ksp, A, A));
  PetscCall(KSPSetType(ksp, KSPTGMRES));
  PetscCall(KSPGMRESSetRestart(ksp, 100));
  PetscCall(KSPTGMRESSetBasisType(ksp, KSP_TGMRES_BASIS_SINGLE));
  PetscCall(KSPTGMRESSetFlexible(ksp, PETSC_TRUE));
  PetscCall(KSPTGMRESSetVerify(ksp, PETSC_TRUE));
  PetscCall(KSPSetTolerances(ksp, 1e-8, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(set_preconditioner(pc));
  PetscCall(KSPSolve(ksp, b, u));

  PetscCall(VecNorm(u, NORM_INFINITY, &largest));
  PetscCall(PCSlantGetFailedRow(pc, &failed_row));
  PetscCall(PCSlantGetRowOrder(pc, &order));
  PetscCall(ISGetLocalSize(order, &ordered));
  PetscCall(VecGetLocalSize(u, &rows));
  CHECK(PetscAbsReal(largest - 0.125) < 1e-5 && failed_row == -1 && ordered == rows);
  PetscCall(ISDestroy(&order));
  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&u));
  PetscCall(VecDestroy(&b));
  PetscFunctionReturn(0);
}

int main(int argc, char **argv) {
  Mat A;
  PetscInt block_size;

  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(SlantRegisterAll());

  PetscCall(CreateMatrix(MATDIAADAPTIVE, &A));
  PetscCall(MatSlantSetCompression(A, PETSC_FALSE));
  PetscCall(UseFormat(A, SLANT_MAT_FORMAT_CSR, "csr"));
  PetscCall(UseFormat(A, SLANT_MAT_FORMAT_BRCSD1, "brcsd1"));
  PetscCall(UseFormat(A, SLANT_MAT_FORMAT_BRCSD2, "brcsd2"));
  PetscCall(UseFormat(A, SLANT_MAT_FORMAT_DIA, "dia"));
  PetscCall(Solve(A, SetLusgs));
  PetscCall(MatDestroy(&A));

  PetscCall(CreateMatrix(MATBDIA, &A));
  PetscCall(MatBDIASetBlockSize(A, 2));
  PetscCall(UseFormat(A, SLANT_MAT_FORMAT_INDEXED, "indexed"));
  PetscCall(MatBDIAGetBlockSize(A, &block_size));
  CHECK(block_size == 2);
  PetscCall(Solve(A, SetParilut));
  PetscCall(MatDestroy(&A));
  PetscCall(PetscFinalize());
  return 0;
}
