#include "mat/aij/workarounds/guard.hpp"

#include "mat/aij/lifecycle.hpp"

#include <petsc/private/pcimpl.h>

namespace slant {
namespace {

PetscErrorCode (*stock_create_mat[2])(Mat), (*stock_create_pc[2])(PC);
PetscErrorCode (*stock_get_factor[MAT_FACTOR_NUM_TYPES])(Mat, MatFactorType, Mat *);

template <int Type>
PetscErrorCode CreateMat(Mat A) {
  PetscFunctionBegin;
  PetscCall(stock_create_mat[Type](A));
  PetscCall(Decorate(A, Storage{}));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GetFactor(Mat A, MatFactorType kind, Mat *factor) {
  PetscFunctionBegin;
  PetscCall(stock_get_factor[kind](A, kind, factor));
  PetscCall(Decorate(*factor, Storage{}));
  PetscFunctionReturn(PETSC_SUCCESS);
}

constexpr char kPcKey[] = "SlantGuard";

struct PcGuard {
  _PCOps stock;
  Operands operands;
};

template <auto Op>
PetscErrorCode ApplyPc(PC pc, Vec x, Vec y) {
  PcGuard *guard;

  PetscFunctionBegin;
  PetscCall(Query(AsObject(pc), kPcKey, &guard));
  PetscCall(guard->operands.WithVecs(true, x, nullptr, y,
                                     [&](Vec in, Vec, Vec out) { return (guard->stock.*Op)(pc, in, out); }));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Block Jacobi picks its CUDA code in each setup, by the type of the matrix.
PetscErrorCode SetUpPc(PC pc) {
  PcGuard *guard;
  PetscBool is_cuda;

  PetscFunctionBegin;
  PetscCall(Query(AsObject(pc), kPcKey, &guard));
  PetscCall(guard->stock.setup(pc));
  PetscCall(PetscObjectTypeCompareAny(AsObject(pc->pmat), &is_cuda, MATSEQAIJCUSPARSE, MATMPIAIJCUSPARSE, ""));
  if (!is_cuda || pc->ops->apply == ApplyPc<&_PCOps::apply>) PetscFunctionReturn(PETSC_SUCCESS);
  guard->stock.apply = std::exchange(pc->ops->apply, ApplyPc<&_PCOps::apply>);
  if (pc->ops->applytranspose)
    guard->stock.applytranspose = std::exchange(pc->ops->applytranspose, ApplyPc<&_PCOps::applytranspose>);
  PetscFunctionReturn(PETSC_SUCCESS);
}

template <int Type>
PetscErrorCode CreatePc(PC pc) {
  std::unique_ptr<PcGuard> guard;

  PetscFunctionBegin;
  PetscCall(stock_create_pc[Type](pc));
  SlantCall(guard = std::make_unique<PcGuard>());
  guard->stock.setup = std::exchange(pc->ops->setup, SetUpPc);
  PetscCall(Compose(AsObject(pc), kPcKey, std::move(guard)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Registers `create` in place of a type's constructor, which it keeps in `stock`.
template <class Create>
PetscErrorCode Replace(PetscFunctionList *list, const char *type, Create create, Create *stock) {
  Create current;

  PetscFunctionBegin;
  PetscCall(PetscFunctionListFind(*list, type, &current));
  if (!current || current == create) PetscFunctionReturn(PETSC_SUCCESS);
  *stock = current;
  PetscCall(PetscFunctionListAdd(list, type, create));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

PetscErrorCode GuardStockTypes() {
  PetscFunctionBegin;
  PetscCall(PCInitializePackage());
  PetscCall(Replace(&MatList, MATSEQAIJCUSPARSE, CreateMat<0>, &stock_create_mat[0]));
  PetscCall(Replace(&MatList, MATMPIAIJCUSPARSE, CreateMat<1>, &stock_create_mat[1]));
  PetscCall(Replace(&PCList, PCPBJACOBI, CreatePc<0>, &stock_create_pc[0]));
  PetscCall(Replace(&PCList, PCVPBJACOBI, CreatePc<1>, &stock_create_pc[1]));
  for (const MatFactorType kind : {MAT_FACTOR_LU, MAT_FACTOR_ILU, MAT_FACTOR_CHOLESKY, MAT_FACTOR_ICC}) {
    PetscErrorCode (*current)(Mat, MatFactorType, Mat *);
    PetscCall(MatSolverTypeGet(MATSOLVERCUSPARSE, MATSEQAIJCUSPARSE, kind, nullptr, nullptr, &current));
    if (!current || current == GetFactor) continue;
    stock_get_factor[kind] = current;
    PetscCall(MatSolverTypeRegister(MATSOLVERCUSPARSE, MATSEQAIJCUSPARSE, kind, GetFactor));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
