#include "mat/aij/workarounds/guard.hpp"

#include "glue/constructors.hpp"
#include "mat/aij/lifecycle.hpp"

#include <petsc/private/pcimpl.h>

namespace slant {
namespace {

constexpr char kSeqCuda[] = MATSEQAIJCUSPARSE, kMpiCuda[] = MATMPIAIJCUSPARSE;
constexpr char kPbJacobi[] = PCPBJACOBI, kVpbJacobi[] = PCVPBJACOBI;

// Reads the switch, and says so if the object is to be guarded.
PetscErrorCode MayGuard(PetscObject object, PetscBool *may) {
  PetscFunctionBegin;
  *may = PETSC_TRUE;
  PetscCall(PetscOptionsGetBool(object->options, nullptr, "-slant_guard", may, nullptr));
  if (*may)
    PetscCall(PetscInfo(object, "Slant mirrors host vectors for this %s; -slant_guard false stops that\n",
                        object->type_name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A product knows its operands. Any other matrix inherits only the name of a type, as GAMG's prolongators do, so it may
// derive from any decorated matrix that exists.
bool MayDeriveFromSlant(Mat A) {
  if (!A->product) return Decoration::any_exists();
  for (const Mat operand : {A->product->A, A->product->B, A->product->C})
    if (operand && IsDecorated(operand)) return true;
  return false;
}

PetscErrorCode GuardIfDerived(Mat A) { return MayDeriveFromSlant(A) ? Guard(A) : PETSC_SUCCESS; }

PetscErrorCode (*stock_get_factor[MAT_FACTOR_NUM_TYPES])(Mat, MatFactorType, Mat *);

PetscErrorCode GetFactor(Mat A, MatFactorType kind, Mat *factor) {
  PetscFunctionBegin;
  PetscCall(stock_get_factor[kind](A, kind, factor));
  PetscCall(GuardIfDerived(*factor)); // again, now that it has its operations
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
  PetscBool is_cuda, may;

  PetscFunctionBegin;
  PetscCall(Query(AsObject(pc), kPcKey, &guard));
  PetscCall(guard->stock.setup(pc));
  PetscCall(PetscObjectTypeCompareAny(AsObject(pc->pmat), &is_cuda, kSeqCuda, kMpiCuda, ""));
  if (!is_cuda || !Decoration::any_exists() || pc->ops->apply == ApplyPc<&_PCOps::apply>)
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MayGuard(AsObject(pc), &may));
  if (!may) PetscFunctionReturn(PETSC_SUCCESS);
  guard->stock.apply = std::exchange(pc->ops->apply, ApplyPc<&_PCOps::apply>);
  if (pc->ops->applytranspose && pc->ops->applytranspose != ApplyPc<&_PCOps::applytranspose>)
    guard->stock.applytranspose = std::exchange(pc->ops->applytranspose, ApplyPc<&_PCOps::applytranspose>);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode WatchSetUp(PC pc) {
  std::unique_ptr<PcGuard> guard;

  PetscFunctionBegin;
  SlantCall(guard = std::make_unique<PcGuard>());
  guard->stock.setup = std::exchange(pc->ops->setup, SetUpPc);
  PetscCall(Compose(AsObject(pc), kPcKey, std::move(guard)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

PetscErrorCode Guard(Mat A) {
  Decoration *slant;
  PetscBool is_cuda, may;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny(AsObject(A), &is_cuda, kSeqCuda, kMpiCuda, ""));
  PetscCall(GetStorage(A, &slant));
  if (!is_cuda || slant) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MayGuard(AsObject(A), &may));
  if (may) PetscCall(Decorate(A, Storage{}));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode InstallGuard() {
  PetscFunctionBegin;
  PetscCall(PCInitializePackage());
  PetscCall((ExtendConstructor<kSeqCuda, GuardIfDerived, Mat>(&MatList)));
  PetscCall((ExtendConstructor<kMpiCuda, GuardIfDerived, Mat>(&MatList)));
  PetscCall((ExtendConstructor<kPbJacobi, WatchSetUp, PC>(&PCList)));
  PetscCall((ExtendConstructor<kVpbJacobi, WatchSetUp, PC>(&PCList)));
  for (const MatFactorType kind : {MAT_FACTOR_LU, MAT_FACTOR_ILU, MAT_FACTOR_CHOLESKY, MAT_FACTOR_ICC}) {
    PetscCall(MatSolverTypeGet(MATSOLVERCUSPARSE, kSeqCuda, kind, nullptr, nullptr, &stock_get_factor[kind]));
    if (stock_get_factor[kind]) PetscCall(MatSolverTypeRegister(MATSOLVERCUSPARSE, kSeqCuda, kind, GetFactor));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
