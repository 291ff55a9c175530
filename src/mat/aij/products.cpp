#include "mat/aij/products.hpp"

#include "glue/log.hpp"
#include "mat/aij/dense_product.hpp"
#include "mat/aij/exposure.hpp"
#include "mat/aij/lifecycle.hpp"
#include "mat/aij/stock.hpp"
#include "mat/aij/storage_type.hpp"
#include "mat/aij/workarounds/repairs.hpp"

namespace slant {
namespace {

PetscErrorCode IsParallel(Mat A, PetscBool *parallel) {
  return PetscObjectBaseTypeCompare(AsObject(A), MATMPIAIJ, parallel);
}

// The user's settings, with the matrix's own block size where they leave it open.
PetscErrorCode EffectiveSettings(Mat A, const Storage &storage, OperatorSettings *settings) {
  PetscInt block;

  PetscFunctionBegin;
  PetscCall(MatGetBlockSize(A, &block));
  *settings = storage.settings;
  if (settings->block == OperatorSettings::kDetectBlock && block > 1 && block <= OperatorSettings::kLargestBlock)
    settings->block = int(block);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode UpdateCache(Mat A, Decoration &decoration, Operation operation = Operation::Plain) {
  OperatorSettings settings;
  const char *exposure;

  PetscFunctionBegin;
  PetscCall(WatchValues(A, decoration));
  PetscCall(EffectiveSettings(A, decoration.storage, &settings));
  PetscCall(GetExposure(A, decoration.storage, &exposure));
  if (exposure) settings.format = Format::Csr;
  PetscCall(decoration.cache.Update(A, settings));
  if (operation != Operation::Plain && decoration.cache.is_packed())
    PetscCall(decoration.cache_for(operation).Update(A, settings));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MultiplyPacked(Mat A, Decoration &decoration, Operation operation, Vec x, Vec addend, Vec y) {
  const PackedCache &cache = decoration.cache_for(operation);
  const Executor &exec = cache.executor();
  PetscStream stream;
  PetscInt length;

  PetscFunctionBegin;
  PetscCall(VecGetLocalSize(y, &length));
  const auto flops = double(cache.entries() + std::max<Count>(cache.entries() - (addend ? 0 : length), 0));
  PetscCall(stream.Borrow(exec));
  PetscCall(decoration.operands.WithArrays(exec, x, addend, y, [&](auto... arrays) {
    return RunLogged(exec, events.mult, A, flops, [&] { cache.packed()->apply({arrays...}); });
  }));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Calls operation(decoration, first, second, result) with vectors where the matrix is; see Operands.
template <class Body>
PetscErrorCode Mirrored(Mat A, Vec first, Vec second, Vec result, const Body &operation) {
  Decoration *decoration;
  bool on_device;

  PetscFunctionBegin;
  PetscCall(GetDecoration(A, &decoration));
  PetscCall(IsOnDevice(A, &on_device));
  PetscCall(decoration->operands.WithVecs(on_device, first, second, result,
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
PetscErrorCode MultiplyAdd(Mat A, Vec x, Vec addend, Vec y) {
  Decoration *decoration;

  PetscFunctionBegin;
  PetscCall(GetDecoration(A, &decoration));
  PetscCall(DistrustDeviceCopy(A, decoration->storage));
  if (decoration->storage.type) PetscCall(UpdateCache(A, *decoration, Which));
  if (decoration->storage.type && decoration->cache.is_packed())
    PetscFunctionReturn(MultiplyPacked(A, *decoration, Which, x, addend, y));
  PetscCall(Mirrored(A, x, addend, y,
                     [A](Decoration &own, auto... vecs) { return MultiplyCsr<Op, Which>(A, own.stock, vecs...); }));
  PetscFunctionReturn(PETSC_SUCCESS);
}

template <auto Op, Operation Which>
PetscErrorCode Multiply(Mat A, Vec x, Vec y) {
  return MultiplyAdd<Op, Which>(A, x, nullptr, y);
}

template <auto Op>
PetscErrorCode Solve(Mat A, Vec b, Vec x) {
  return Mirrored(A, b, nullptr, x,
                  [A](Decoration &decoration, Vec in, Vec, Vec out) { return (decoration.stock.*Op)(A, in, out); });
}

PetscErrorCode GetDiagonal(Mat A, Vec diagonal) {
  return Mirrored(A, nullptr, nullptr, diagonal,
                  [A](Decoration &decoration, Vec, Vec, Vec out) { return decoration.stock.getdiagonal(A, out); });
}

PetscErrorCode DiagonalScale(Mat A, Vec left, Vec right) {
  return Mirrored(A, left, right, nullptr,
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

// Whether these operations of A hold PETSc's own, and not one from MatSetOperation().
template <auto Op>
PetscErrorCode IsStock(Mat A, const _MatOps &operations, bool *is_stock) {
  const _MatOps *on_host, *on_device;
  PetscBool parallel, is_cuda;

  PetscFunctionBegin;
  PetscCall(IsParallel(A, &parallel));
  const MatType host_type = parallel ? MATMPIAIJ : MATSEQAIJ,
                cuda_type = parallel ? MATMPIAIJCUSPARSE : MATSEQAIJCUSPARSE;
  PetscCall(PetscObjectBaseTypeCompare(AsObject(A), cuda_type, &is_cuda));
  PetscCall(GetStockOperations(host_type, &on_host));
  PetscCall(GetStockOperations(is_cuda ? cuda_type : host_type, &on_device));
  *is_stock = operations.*Op == on_host->*Op || operations.*Op == on_device->*Op;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The packed copy stands in for PETSc's own products only.
template <auto Op, auto AddOp, Operation Which>
PetscErrorCode WrapProducts(Mat A, Decoration &decoration, bool parallel) {
  bool is_stock;

  PetscFunctionBegin;
  if (parallel) {
    Wrap<Op>(A, decoration, ThroughBlocks<Op, Vec, Vec>);
    Wrap<AddOp>(A, decoration, ThroughBlocks<AddOp, Vec, Vec, Vec>);
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(IsStock<Op>(A, A->ops[0], &is_stock));
  if (is_stock) Wrap<Op>(A, decoration, Multiply<Op, Which>);
  PetscCall(IsStock<AddOp>(A, A->ops[0], &is_stock));
  if (is_stock) Wrap<AddOp>(A, decoration, MultiplyAdd<AddOp, Which>);
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

PetscErrorCode MultipliesByItsEntries(Mat A, bool *does) {
  PetscBool is_aij;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny(AsObject(A), &is_aij, MATSEQAIJ, MATSEQAIJCUSPARSE, ""));
  *does = is_aij && A->assembled && !A->structure_only && A->factortype == MAT_FACTOR_NONE;
  if (*does && A->ops->mult != Multiply<&_MatOps::mult, Operation::Plain>)
    PetscCall(IsStock<&_MatOps::mult>(A, A->ops[0], does));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MultipliesByItsBlocks(Mat A, bool *does) {
  PetscBool is_aij;
  Decoration *decoration = nullptr;
  Mat diagonal;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny(AsObject(A), &is_aij, MATMPIAIJ, MATMPIAIJCUSPARSE, ""));
  *does = is_aij && A->assembled;
  if (!*does) PetscFunctionReturn(PETSC_SUCCESS);
  if (A->ops->mult == ThroughBlocks<&_MatOps::mult, Vec, Vec>) PetscCall(GetDecoration(A, &decoration));
  PetscCall(IsStock<&_MatOps::mult>(A, decoration ? decoration->stock : A->ops[0], does));
  PetscCall(MatGetDiagonalBlock(A, &diagonal));
  if (*does) PetscCall(MultipliesByItsEntries(diagonal, does));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode WatchValues(Mat A, Decoration &decoration) {
  PetscBool parallel;

  PetscFunctionBegin;
  PetscCall(IsParallel(A, &parallel));
  if (parallel) PetscFunctionReturn(PETSC_SUCCESS);
  if (decoration.storage.type) PetscCall(WatchLoans(A));
  // MatHeaderMerge() gives a matrix the id and the composed functions of a stock one.
  if (std::exchange(decoration.watched_id, AsObject(A)->id) != AsObject(A)->id) PetscCall(WrapRetrieveValues(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode WrapVectorOperations(Mat A, Decoration &decoration) {
  PetscBool parallel;

  PetscFunctionBegin;
  PetscCall(IsParallel(A, &parallel));
  for (const auto wrap :
       {WrapProducts<&_MatOps::mult, &_MatOps::multadd, Operation::Plain>,
        WrapProducts<&_MatOps::multtranspose, &_MatOps::multtransposeadd, Operation::Transposed>,
        WrapProducts<&_MatOps::multhermitiantranspose, &_MatOps::multhermitiantransposeadd, Operation::Hermitian>})
    PetscCall(wrap(A, decoration, parallel));
  if (decoration.storage.type) PetscCall(parallel ? ComposeParallelDenseProduct(A) : ComposeDenseProduct(A));
  if (kPetscHasCuda && parallel) PetscCall(ComposeMixedProducts(A));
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
  Decoration *block;

  PetscFunctionBegin;
  PetscCall(IsParallel(A, &parallel));
  if (!parallel) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatMPIAIJGetSeqAIJ(A, &diagonal, &off_diagonal, nullptr));
  PetscCall(EffectiveSettings(A, decoration.storage, &storage.settings));
  // AIJCUSPARSE leaves its diagonal block without a block size, which breaks point-block Jacobi.
  if (diagonal->rmap->bs < A->rmap->bs) PetscCall(MatSetBlockSizesFromMats(diagonal, A, A));
  PetscCall(Decorate(diagonal, storage));
  storage.type = nullptr;
  if (kPetscHasCuda) PetscCall(Decorate(off_diagonal, storage));

  // Some parallel operations write to the blocks behind their backs.
  PetscCall(PetscObjectStateGet(AsObject(A), &state));
  PetscCall(GetDecoration(diagonal, &block));
  block->is_diagonal_block = true;
  if (std::exchange(decoration.blocks_state, state) != state) block->ForgetValues();
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GetPackedCopy(Mat A, Operation operation, const PackedCache **cache) {
  Decoration *decoration;
  bool is_usable;

  PetscFunctionBegin;
  *cache = nullptr;
  PetscCall(MultipliesByItsEntries(A, &is_usable));
  PetscCall(GetStorage(A, &decoration));
  if (!is_usable || !decoration) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(DistrustDeviceCopy(A, decoration->storage));
  PetscCall(UpdateCache(A, *decoration, operation));
  if (decoration->cache.is_packed()) *cache = &decoration->cache_for(operation);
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
  PetscCall(DistrustDeviceCopy(diagonal, (*block)->storage));
  PetscCall(UpdateCache(diagonal, **block));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
