#include "mat/aij/products.hpp"

#include "glue/log.hpp"
#include "mat/aij/lifecycle.hpp"
#include "mat/aij/storage_type.hpp"

namespace slant {
namespace {

PetscErrorCode IsParallel(Mat A, PetscBool *parallel) {
  return PetscObjectBaseTypeCompare(AsObject(A), MATMPIAIJ, parallel);
}

// The user's settings, with the matrix's own block size where they leave it open.
PetscErrorCode EffectiveSettings(Mat A, const Storage &storage, PackSettings *settings) {
  PetscInt block;

  PetscFunctionBegin;
  PetscCall(MatGetBlockSize(A, &block));
  *settings = storage.settings;
  if (settings->block == PackSettings::kDetectBlock && block > 1 && block <= PackSettings::kLargestBlock)
    settings->block = int(block);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode UpdateCache(Mat A, Decoration &decoration) {
  PackSettings settings;

  PetscFunctionBegin;
  PetscCall(EffectiveSettings(A, decoration.storage, &settings));
  PetscCall(decoration.cache.Update(A, settings));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MultiplyPacked(Mat A, PackedCache &cache, Operation operation, Vec x, Vec addend, Vec y) {
  const Executor &exec = cache.executor();
  VecArray x_array, addend_array, y_array;
  PetscInt length;

  PetscFunctionBegin;
  PetscCall(VecGetLocalSize(y, &length));
  PetscCall(x_array.Get(exec, x, Access::Read));
  PetscCall(addend_array.Get(exec, addend == y ? nullptr : addend, Access::Read));
  PetscCall(y_array.Get(exec, y, addend == y ? Access::Update : Access::Write));
  const Product product{x_array.data(), addend == y ? y_array.data() : addend_array.data(), y_array.data()};
  const Count additions = std::max<Count>(cache.entries() - (addend ? 0 : length), 0);
  PetscCall(PetscLogEventBegin(events.mult, A, x, y, 0));
  PetscCall(RunLogged(exec, double(cache.entries() + additions), [&] { cache.packed().multiply(operation, product); }));
  PetscCall(PetscLogEventEnd(events.mult, A, x, y, 0));
  PetscCall(y_array.Restore());
  PetscCall(addend_array.Restore());
  PetscCall(x_array.Restore());
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Calls operation(decoration, first, second, result) with vectors where the matrix is; see Staging::Run().
template <class Body>
PetscErrorCode Staged(Mat A, Vec first, Vec second, Vec result, const Body &operation) {
  Decoration *decoration;
  bool on_device;

  PetscFunctionBegin;
  PetscCall(GetDecoration(A, &decoration));
  PetscCall(IsOnDevice(A, &on_device));
  PetscCall(decoration->staging.Run(on_device, first, second, result,
                                    [&](auto... vecs) { return operation(*decoration, vecs...); }));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Stock's own begins with VecSet() on the host. That is collective, and ranks whose blocks are packed never call it.
PetscErrorCode MultiplyTransposedCsr(Mat A, const _MatOps &stock, Vec x, Vec y) {
  PetscScalar *values;
  bool on_device;

  PetscFunctionBegin;
  PetscCall(IsOnDevice(A, &on_device));
  if (on_device) {
    PetscCall(stock.multtranspose(A, x, y));
  } else {
    PetscCall(VecGetArrayWrite(y, &values));
    PetscCall(PetscArrayzero(values, A->cmap->n));
    PetscCall(VecRestoreArrayWrite(y, &values));
    PetscCall(stock.multtransposeadd(A, x, y, y));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Op is the stock operation, with or without an addend.
template <auto Op, Operation Which>
PetscErrorCode MultiplyCsr(Mat A, const _MatOps &stock, Vec x, [[maybe_unused]] Vec addend, Vec y) {
  PetscFunctionBegin;
  if constexpr (std::is_invocable_v<decltype(stock.*Op), Mat, Vec, Vec>) {
    if (Which == Operation::Transposed) PetscCall(MultiplyTransposedCsr(A, stock, x, y));
    else PetscCall((stock.*Op)(A, x, y));
  } else if (Which == Operation::Plain || addend == y) {
    PetscCall((stock.*Op)(A, x, addend, y));
  } else { // AIJCUSPARSE adds the old contents of y to a transposed product as well
    PetscCall(CopyLocal(addend, y));
    PetscCall((stock.*Op)(A, x, y, y));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// y = addend + op(A) x for a sequential matrix.
template <auto Op, Operation Which>
PetscErrorCode MultiplyAdd(Mat A, Vec user_x, Vec user_addend, Vec user_y) {
  return Staged(A, user_x, user_addend, user_y,
                [A](Decoration &decoration, Vec x, Vec addend, Vec y) -> PetscErrorCode {
                  if (decoration.storage.type) {
                    PetscCall(UpdateCache(A, decoration));
                    if (decoration.cache.packed().format() != Format::Csr)
                      return MultiplyPacked(A, decoration.cache, Which, x, addend, y);
                  }
                  return MultiplyCsr<Op, Which>(A, decoration.stock, x, addend, y);
                });
}

template <auto Op, Operation Which>
PetscErrorCode Multiply(Mat A, Vec x, Vec y) {
  return MultiplyAdd<Op, Which>(A, x, nullptr, y);
}

template <auto Op>
PetscErrorCode Solve(Mat A, Vec b, Vec x) {
  return Staged(A, b, nullptr, x,
                [A](Decoration &decoration, Vec in, Vec, Vec out) { return (decoration.stock.*Op)(A, in, out); });
}

PetscErrorCode GetDiagonal(Mat A, Vec diagonal) {
  return Staged(A, nullptr, nullptr, diagonal,
                [A](Decoration &decoration, Vec, Vec, Vec out) { return decoration.stock.getdiagonal(A, out); });
}

PetscErrorCode DiagonalScale(Mat A, Vec left, Vec right) {
  return Staged(A, left, right, nullptr,
                [A](Decoration &decoration, Vec l, Vec r, Vec) { return decoration.stock.diagonalscale(A, l, r); });
}

// A parallel product is PETSc's own halo exchange around the products of the two blocks.
template <auto Op, class... Vecs>
PetscErrorCode ThroughBlocks(Mat A, Vecs... vecs) {
  Decoration *decoration;

  PetscFunctionBegin;
  PetscCall(GetDecoration(A, &decoration));
  PetscCall(PrepareBlocks(A, *decoration));
  PetscCall((decoration->stock.*Op)(A, vecs...));
  PetscFunctionReturn(PETSC_SUCCESS);
}

template <auto Op, auto AddOp, Operation Which>
void WrapProducts(Mat A, Decoration &decoration, bool parallel) {
  if (parallel) {
    Wrap<Op>(A, decoration, ThroughBlocks<Op, Vec, Vec>);
    Wrap<AddOp>(A, decoration, ThroughBlocks<AddOp, Vec, Vec, Vec>);
  } else {
    Wrap<Op>(A, decoration, Multiply<Op, Which>);
    Wrap<AddOp>(A, decoration, MultiplyAdd<AddOp, Which>);
  }
}

} // namespace

PetscErrorCode WrapVectorOperations(Mat A, Decoration &decoration) {
  PetscBool parallel;

  PetscFunctionBegin;
  PetscCall(IsParallel(A, &parallel));
  WrapProducts<&_MatOps::mult, &_MatOps::multadd, Operation::Plain>(A, decoration, parallel);
  WrapProducts<&_MatOps::multtranspose, &_MatOps::multtransposeadd, Operation::Transposed>(A, decoration, parallel);
  WrapProducts<&_MatOps::multhermitiantranspose, &_MatOps::multhermitiantransposeadd, Operation::Hermitian>(
      A, decoration, parallel);
  if (kPetscHasCuda && !parallel) {
    Wrap<&_MatOps::getdiagonal>(A, decoration, GetDiagonal);
    Wrap<&_MatOps::diagonalscale>(A, decoration, DiagonalScale);
    Wrap<&_MatOps::solve>(A, decoration, Solve<&_MatOps::solve>);
    Wrap<&_MatOps::solvetranspose>(A, decoration, Solve<&_MatOps::solvetranspose>);
  }
  PetscCall(BackUpDecoration(A, decoration));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PrepareBlocks(Mat A, Decoration &decoration) {
  PetscBool parallel;
  Mat diagonal, off_diagonal;
  Storage storage = decoration.storage;
  PetscObjectState state;

  PetscFunctionBegin;
  PetscCall(IsParallel(A, &parallel));
  if (!parallel) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatMPIAIJGetSeqAIJ(A, &diagonal, &off_diagonal, nullptr));
  PetscCall(EffectiveSettings(A, decoration.storage, &storage.settings));
  // AIJCUSPARSE leaves its diagonal block without a block size, which breaks point-block Jacobi.
  if (diagonal->rmap->bs < A->rmap->bs) PetscCall(MatSetBlockSizesFromMats(diagonal, A, A));
  PetscCall(Decorate(diagonal, storage));
  if (kPetscHasCuda) PetscCall(Decorate(off_diagonal, Storage{}));

  // Some parallel operations write to the blocks behind their backs.
  PetscCall(PetscObjectStateGet(AsObject(A), &state));
  if (std::exchange(decoration.blocks_state, state) != state) {
    Decoration *block;
    PetscCall(GetDecoration(diagonal, &block));
    block->cache.ForgetValues();
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GetPackedBlock(Mat A, Decoration **block) {
  Decoration *decoration;
  Mat diagonal;

  PetscFunctionBegin;
  PetscCall(GetDecoration(A, &decoration));
  PetscCall(PrepareBlocks(A, *decoration));
  PetscCall(MatGetDiagonalBlock(A, &diagonal));
  PetscCall(GetDecoration(diagonal, block));
  PetscCall(UpdateCache(diagonal, **block));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
