#include "mat/aij/workarounds/repairs.hpp"

#include "mat/aij/stock.hpp"
#include "mat/aij/workarounds/guard.hpp"

namespace slant {
namespace {

constexpr char kRetrieveValues[] = "MatRetrieveValues_C";

PetscErrorCode (*stock_retrieve_values)(Mat);

// Stock PETSc copies into the host array without telling the GPU or, before 3.26, the matrix's state.
PetscErrorCode RetrieveValues(Mat A) {
  PetscScalar *values;

  PetscFunctionBegin;
  PetscCall(MatSeqAIJGetArrayWrite(A, &values));
  PetscCall(stock_retrieve_values(A));
  PetscCall(MatSeqAIJRestoreArrayWrite(A, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PETSc builds a sequential transpose on the host and converts it, which no constructor sees.
PetscErrorCode Transpose(Mat A, MatReuse reuse, Mat *result) {
  Decoration *decoration;

  PetscFunctionBegin;
  PetscCall(GetDecoration(A, &decoration));
  PetscCall(decoration->stock.transpose(A, reuse, result));
  if (reuse == MAT_INITIAL_MATRIX) PetscCall(Guard(*result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Colouring works on the host, in vectors that it takes from the matrix. With a parallel program's CUDA vectors, CUDA
// ones give it a wrong Jacobian, as they do with stock AIJCUSPARSE.
PetscErrorCode SetUpColouring(Mat A, ISColoring colours, MatFDColoring colouring) {
  Decoration *decoration;

  PetscFunctionBegin;
  PetscCall(GetDecoration(A, &decoration));
  PetscCall(decoration->stock.fdcoloringsetup(A, colours, colouring));
  for (Vec *work : {&colouring->w1, &colouring->w2}) {
    PetscCall(VecDestroy(work));
    PetscCall(VecCreate(PetscObjectComm(AsObject(A)), work));
    PetscCall(VecSetLayout(*work, A->rmap));
    PetscCall(VecSetType(*work, VECSTANDARD));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

PetscErrorCode WrapRetrieveValues(Mat A) {
  PetscErrorCode (*current)(Mat);

  PetscFunctionBegin;
  PetscCall(PetscObjectQueryFunction(AsObject(A), kRetrieveValues, &current));
  if (!current || current == RetrieveValues) PetscFunctionReturn(PETSC_SUCCESS);
  stock_retrieve_values = current;
  PetscCall(PetscObjectComposeFunction(AsObject(A), kRetrieveValues, RetrieveValues));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// AIJCUSPARSE has no parallel product with AIJ, though AIJ's own serves both.
PetscErrorCode ComposeMixedProducts(Mat A) {
  const _MatOps *on_host;
  ProductName name;

  PetscFunctionBegin;
  PetscCall(GetStockOperations(MATMPIAIJ, &on_host));
  for (const auto &[left, right] :
       {std::pair<MatType, MatType>{MATMPIAIJCUSPARSE, MATMPIAIJ}, {MATMPIAIJ, MATMPIAIJCUSPARSE}}) {
    PetscCall(NameProduct(left, right, &name));
    PetscCall(PetscObjectComposeFunction(AsObject(A), name.data(), on_host->productsetfromoptions));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

void WrapHostDetours(Mat A, Decoration &decoration) {
  Wrap<&_MatOps::transpose>(A, decoration, Transpose);
  Wrap<&_MatOps::fdcoloringsetup>(A, decoration, SetUpColouring);
}

} // namespace slant
