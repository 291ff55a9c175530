#include "table.hpp"

#include <array>

namespace slant::bench {
namespace {

// Seconds to bring a Slant matrix's packed copy up to date, less the cost of timing nothing.
PetscErrorCode TimePacking(Mat A, Vec small, double *seconds) {
  SlantMatFormat format;
  double idle;

  PetscFunctionBeginUser;
  PetscCall(Time(
      0, small, [] { return kSuccess; }, &idle));
  PetscCall(Time(
      1, small, [&] { return MatSlantGetFormat(A, &format); }, seconds));
  *seconds -= idle;
  PetscFunctionReturn(kSuccess);
}

// Which product is timed.
struct ProductKind {
  PetscInt vectors = 1;
  PetscBool is_transposed = PETSC_FALSE;
};

struct ProductCase {
  OwnedMat A, X, Y; // the last two only for several vectors
  OwnedVec x, y;
  MatType storage;
  double first_pack, repack;
  Median product;
};

PetscErrorCode MultiplyDense(ProductKind kind, MatReuse reuse, ProductCase &each) {
  return (kind.is_transposed ? MatTransposeMatMult : MatMatMult)(each.A, each.X, reuse, PETSC_DEFAULT,
                                                                 each.Y.address());
}

PetscErrorCode Multiply(ProductKind kind, ProductCase &each) {
  if (each.X) return MultiplyDense(kind, MAT_REUSE_MATRIX, each);
  return (kind.is_transposed ? MatMultTranspose : MatMult)(each.A, each.x, each.y);
}

PetscErrorCode PrepareOperands(const Run &run, ProductKind kind, ProductCase &each) {
  PetscInt length;

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(each.A, each.x.address(), each.y.address()));
  if (kind.is_transposed) std::swap(each.x, each.y);
  PetscCall(VecSetRandom(each.x, nullptr));
  if (kind.vectors == 1) PetscFunctionReturn(kSuccess);
  PetscCall(VecGetLocalSize(each.x, &length));
  PetscCall(
      MatCreateDense(PETSC_COMM_WORLD, length, PETSC_DECIDE, PETSC_DECIDE, kind.vectors, nullptr, each.X.address()));
  PetscCall(MatSetRandom(each.X, nullptr));
  if (run.on_gpu) PetscCall(MatConvert(each.X, MATDENSECUDA, MAT_INPLACE_MATRIX, each.X.address()));
  PetscCall(MultiplyDense(kind, MAT_INITIAL_MATRIX, each));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode TimePacks(ProductCase &each) {
  std::array<double, 6> packs{};
  OwnedVec small;

  PetscFunctionBeginUser;
  PetscCall(MatSlantGetStorageType(each.A, &each.storage));
  if (!each.storage) PetscFunctionReturn(kSuccess);
  PetscCall(MatCreateVecs(each.A, nullptr, small.address()));
  for (double &pack : packs) {
    PetscCall(MatScale(each.A, -1)); // changes the values, and brings them to the device
    PetscCall(TimePacking(each.A, small, &pack));
  }
  std::sort(packs.begin() + 1, packs.end());
  each.first_pack = packs[0];
  each.repack = packs[3];
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode PrintProduct(ProductKind kind, const char *problem, const std::string &name, ProductCase &each,
                            double baseline, double copy_bandwidth) {
  MatInfo info;
  PetscInt rows, cols;
  SlantMatFormat format;

  PetscFunctionBeginUser;
  PetscCall(MatGetInfo(each.A, MAT_GLOBAL_SUM, &info));
  PetscCall(MatGetSize(each.A, &rows, &cols));
  const double bytes = (info.nz_used + double(kind.vectors) * (double(rows) + double(cols))) * sizeof(PetscScalar),
               seconds = each.product.seconds();
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "| %s | %s | %.1f | %.2f | %.0f%% |", problem, name.c_str(), 1e6 * seconds,
                        baseline / seconds, 100 * bytes / seconds / copy_bandwidth));
  if (!each.storage) PetscFunctionReturn(PetscPrintf(PETSC_COMM_WORLD, " | | |\n"));
  PetscCall(MatSlantGetFormat(each.A, &format));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, " %s | %.1f | %.1f |\n", SlantMatFormats[format], each.first_pack / baseline,
                        each.repack / baseline));
  PetscFunctionReturn(kSuccess);
}

// The cases take turns, so that a shared machine's changing load falls on all alike.
PetscErrorCode TimeProducts(const Run &run, ProductKind kind, const char *problem, Mat original,
                            double copy_bandwidth) {
  std::vector<ProductCase> cases(run.cases.size());

  PetscFunctionBeginUser;
  for (std::size_t k = 0; k < cases.size(); ++k) {
    PetscCall(ConvertForCase(run, run.cases[k], original, cases[k].A.address()));
    PetscCall(TimePacks(cases[k]));
    PetscCall(PrepareOperands(run, kind, cases[k]));
  }
  for (int batch = 0; batch < Median::kBatches; ++batch)
    for (ProductCase &each : cases) PetscCall(each.product.AddBatch(each.y, [&] { return Multiply(kind, each); }));
  for (std::size_t k = 0; k < cases.size(); ++k)
    PetscCall(PrintProduct(kind, problem, run.cases[k], cases[k], cases[0].product.seconds(), copy_bandwidth));
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode PrintProducts(const Run &run) {
  double bandwidth;
  std::array<char, 64> remark{};
  ProductKind kind;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsGetInt(nullptr, nullptr, "-vectors", &kind.vectors, nullptr));
  PetscCall(PetscOptionsGetBool(nullptr, nullptr, "-transposed", &kind.is_transposed, nullptr));
  PetscCheck(kind.vectors > 0, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "-vectors must be positive");
  PetscCall(MeasureCopy(run.on_gpu ? VECCUDA : VECSTANDARD, &bandwidth));
  PetscCall(PetscSNPrintf(remark.data(), remark.size(), ", which copies %.1f GB/s", bandwidth / 1e9));
  PetscCall(PrintTable(run, remark.data(),
                       {"product, us", "times faster", "of copy speed", "format", "first pack", "repack"},
                       [&](const char *problem, Mat A) { return TimeProducts(run, kind, problem, A, bandwidth); }));
  PetscFunctionReturn(kSuccess);
}

} // namespace slant::bench
