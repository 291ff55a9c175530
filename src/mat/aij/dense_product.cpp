#include "mat/aij/dense_product.hpp"

#include "glue/log.hpp"
#include "mat/aij/lifecycle.hpp"
#include "mat/aij/products.hpp"
#include "mat/aij/stock.hpp"

namespace slant {
namespace {

using ProductPhase = PetscErrorCode (*)(Mat);

// PETSc looks for these in the sparse matrix, and then in the dense one. Its own are in the dense one for the host, and
// in the sparse one for the GPU.
constexpr char kHostDenseProduct[] = "MatProductSetFromOptions_seqaij_seqdense_C";
constexpr char kDeviceDenseProduct[] = "MatProductSetFromOptions_seqaijcusparse_seqdensecuda_C";
ProductPhase stock_device_dense_product = nullptr;

constexpr char kStockNumeric[] = "SlantStockProductNumeric";
Mat prepared_block = nullptr; // of the parallel product that is running

struct DenseAccessors {
  PetscErrorCode (*get_read)(Mat, const PetscScalar **), (*restore_read)(Mat, const PetscScalar **);
  PetscErrorCode (*get_write)(Mat, PetscScalar **), (*restore_write)(Mat, PetscScalar **);
};

DenseAccessors DenseAccessorsFor([[maybe_unused]] const Executor &exec) {
#ifdef PETSC_HAVE_CUDA
  if (exec.on_device())
    return {MatDenseCUDAGetArrayRead, MatDenseCUDARestoreArrayRead, MatDenseCUDAGetArrayWrite,
            MatDenseCUDARestoreArrayWrite};
#endif
  return {MatDenseGetArrayRead, MatDenseRestoreArrayRead, MatDenseGetArrayWrite, MatDenseRestoreArrayWrite};
}

Operation OperationOfProduct(Mat C) {
  return C->product->type == MATPRODUCT_AtB ? Operation::Transposed : Operation::Plain;
}

// The packed copy that can compute C, or null. A C without a type will get that of the dense factor.
PetscErrorCode GetCacheForProduct(Mat C, const PackedCache **cache) {
  const Mat_Product &product = *C->product;

  PetscFunctionBegin;
  *cache = nullptr;
  if (product.type == MATPRODUCT_AB || product.type == MATPRODUCT_AtB)
    PetscCall(GetPackedCopy(product.A, OperationOfProduct(C), cache));
  for (const Mat dense : {product.B, C}) {
    PetscBool is_there;
    if (!*cache || !AsObject(dense)->type_name) continue;
    const bool on_device = (*cache)->executor().on_device();
    PetscCall(PetscObjectTypeCompare(AsObject(dense), on_device ? MATSEQDENSECUDA : MATSEQDENSE, &is_there));
#ifdef PETSC_HAVE_CUDA
    if (on_device && dense->boundtocpu) is_there = PETSC_FALSE;
#endif
    if (!is_there) *cache = nullptr;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MultiplyAllColumns(Mat A, const PackedCache &cache, Mat X, Mat Y) {
  const Executor &exec = cache.executor();
  const DenseAccessors access = DenseAccessorsFor(exec);
  const PetscScalar *x;
  PetscScalar *y;
  PetscInt x_stride, y_stride;
  PetscStream stream;

  PetscFunctionBegin;
  PetscCall(stream.Borrow(exec));
  PetscCall(MatDenseGetLDA(X, &x_stride));
  PetscCall(MatDenseGetLDA(Y, &y_stride));
  PetscCall(access.get_read(X, &x));
  PetscCall(access.get_write(Y, &y));
  Product product{reinterpret_cast<const Scalar *>(x), nullptr, reinterpret_cast<Scalar *>(y)};
  product.vectors = {int(X->cmap->n), x_stride, y_stride};
  const double flops = 2.0 * double(cache.entries()) * product.vectors.count;
  PetscCall(RunLogged(exec, events.mult, A, flops, [&] { cache.packed()->apply(product); }));
  PetscCall(access.restore_write(Y, &y));
  PetscCall(access.restore_read(X, &x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MultiplyColumnByColumn(Mat A, Operation operation, Mat X, Mat Y) {
  PetscFunctionBegin;
  for (PetscInt j = 0; j < X->cmap->n; ++j) {
    Vec x, y;
    PetscCall(MatDenseGetColumnVecRead(X, j, &x));
    PetscCall(MatDenseGetColumnVecWrite(Y, j, &y));
    PetscCall(operation == Operation::Plain ? MatMult(A, x, y) : MatMultTranspose(A, x, y));
    PetscCall(MatDenseRestoreColumnVecWrite(Y, j, &y));
    PetscCall(MatDenseRestoreColumnVecRead(X, j, &x));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Since the symbolic phase, the factors may have been replaced, moved or left unpacked.
PetscErrorCode DenseProductNumeric(Mat C) {
  const Mat A = C->product->A, B = C->product->B;
  const PackedCache *cache;
  Decoration *decoration;

  PetscFunctionBegin;
  // Only the parallel matrix knows whether it has written to its block.
  PetscCall(GetStorage(A, &decoration));
  if (decoration && decoration->is_diagonal_block && A != prepared_block) decoration->ForgetValues();
  PetscCall(GetCacheForProduct(C, &cache));
  if (cache) PetscCall(MultiplyAllColumns(A, *cache, B, C));
  else PetscCall(MultiplyColumnByColumn(A, OperationOfProduct(C), B, C));
  PetscCall(MatAssemblyBegin(C, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(C, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DenseProductSymbolic(Mat C) {
  const Mat A = C->product->A, B = C->product->B;
  const PetscInt rows = OperationOfProduct(C) == Operation::Plain ? A->rmap->n : A->cmap->n;

  PetscFunctionBegin;
  PetscCall(MatSetSizes(C, rows, B->cmap->n, rows, B->cmap->n));
  if (!AsObject(C)->type_name) {
    if (OperationOfProduct(C) == Operation::Plain) PetscCall(MatSetBlockSizesFromMats(C, A, B));
    PetscCall(MatSetType(C, AsObject(B)->type_name));
    PetscCall(MatSetVecType(C, B->defaultvectype));
  }
  PetscCall(MatSetUp(C));
  C->ops->productsymbolic = DenseProductSymbolic; // MatSetType() clears it
  C->ops->productnumeric = DenseProductNumeric;
  PetscFunctionReturn(PETSC_SUCCESS);
}

template <bool OnDevice>
PetscErrorCode SetUpDenseProduct(Mat C) {
  ProductPhase stock = stock_device_dense_product;
  const PackedCache *cache;

  PetscFunctionBegin;
  PetscCall(GetCacheForProduct(C, &cache));
  if (!OnDevice) PetscCall(PetscObjectQueryFunction(AsObject(C->product->B), kHostDenseProduct, &stock));
  if (cache) C->ops->productsymbolic = DenseProductSymbolic;
  else if (stock) PetscCall(stock(C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ParallelProductNumeric(Mat C) {
  const Mat A = C->product->A;
  ProductPhase *stock;
  Decoration *decoration;

  PetscFunctionBegin;
  PetscCall(Query(AsObject(C), kStockNumeric, &stock));
  PetscCall(GetStorage(A, &decoration));
  if (decoration) PetscCall(PrepareBlocks(A, *decoration));
  if (decoration) PetscCall(MatMPIAIJGetSeqAIJ(A, &prepared_block, nullptr, nullptr));
  const PetscErrorCode status = (*stock)(C);
  prepared_block = nullptr;
  PetscCall(status);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SetUpStockParallelProduct(Mat C) {
  const PetscObject A = AsObject(C->product->A), B = AsObject(C->product->B);
  ProductName name;
  ProductPhase stock;

  PetscFunctionBegin;
  PetscCall(NameProduct(A->type_name, B->type_name, &name));
  PetscCall(PetscObjectQueryFunction(B, name.data(), &stock));
  if (stock) PetscCall(stock(C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ParallelProductSymbolic(Mat C) {
  std::unique_ptr<ProductPhase> stock_numeric;

  PetscFunctionBegin;
  PetscCall(SetUpStockParallelProduct(C));
  PetscCall(C->ops->productsymbolic(C));
  SlantCall(stock_numeric = std::make_unique<ProductPhase>(C->ops->productnumeric));
  PetscCall(Compose(AsObject(C), kStockNumeric, std::move(stock_numeric)));
  C->ops->productsymbolic = ParallelProductSymbolic;
  C->ops->productnumeric = ParallelProductNumeric;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SetUpParallelProduct(Mat C) {
  PetscFunctionBegin;
  PetscCall(SetUpStockParallelProduct(C));
  if (C->ops->productsymbolic) C->ops->productsymbolic = ParallelProductSymbolic;
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

PetscErrorCode ComposeParallelDenseProduct(Mat A) {
  ProductName name;

  PetscFunctionBegin;
  for (const auto &[sparse, dense] :
       {std::pair<MatType, MatType>{MATMPIAIJ, MATMPIDENSE}, {MATMPIAIJCUSPARSE, MATMPIDENSECUDA}}) {
    PetscCall(NameProduct(sparse, dense, &name));
    PetscCall(PetscObjectComposeFunction(AsObject(A), name.data(), SetUpParallelProduct));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ComposeDenseProduct(Mat A) {
  ProductPhase on_device;

  PetscFunctionBegin;
  PetscCall(PetscObjectComposeFunction(AsObject(A), kHostDenseProduct, SetUpDenseProduct<false>));
  PetscCall(PetscObjectQueryFunction(AsObject(A), kDeviceDenseProduct, &on_device));
  if (!on_device || on_device == SetUpDenseProduct<true>) PetscFunctionReturn(PETSC_SUCCESS);
  stock_device_dense_product = on_device;
  PetscCall(PetscObjectComposeFunction(AsObject(A), kDeviceDenseProduct, SetUpDenseProduct<true>));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
