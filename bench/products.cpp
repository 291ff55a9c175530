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

struct ProductCase {
  Mat A;
  Vec x, y;
  MatType storage;
  double first_pack, repack;
  Median product;
};

PetscErrorCode Prepare(ProductCase &each) {
  std::array<double, 6> packs{};

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(each.A, &each.x, &each.y));
  PetscCall(VecSetRandom(each.x, nullptr));
  PetscCall(MatSlantGetStorageType(each.A, &each.storage));
  if (!each.storage) PetscFunctionReturn(kSuccess);
  for (double &pack : packs) {
    PetscCall(MatScale(each.A, -1)); // changes the values, and brings them to the device
    PetscCall(TimePacking(each.A, each.y, &pack));
  }
  std::sort(packs.begin() + 1, packs.end());
  each.first_pack = packs[0];
  each.repack = packs[3];
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode PrintProduct(const char *problem, const std::string &name, ProductCase &each, double baseline,
                            double copy_bandwidth) {
  MatInfo info;
  PetscInt rows, cols;
  SlantMatFormat format;

  PetscFunctionBeginUser;
  PetscCall(MatGetInfo(each.A, MAT_GLOBAL_SUM, &info));
  PetscCall(MatGetSize(each.A, &rows, &cols));
  const double bytes = (info.nz_used + double(rows) + double(cols)) * sizeof(PetscScalar),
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
PetscErrorCode TimeProducts(const Run &run, const char *problem, Mat original, double copy_bandwidth) {
  std::vector<ProductCase> cases(run.cases.size());

  PetscFunctionBeginUser;
  for (std::size_t k = 0; k < cases.size(); ++k) {
    PetscCall(ConvertForCase(run, run.cases[k], original, &cases[k].A));
    PetscCall(Prepare(cases[k]));
  }
  for (int batch = 0; batch < Median::kBatches; ++batch)
    for (ProductCase &each : cases)
      PetscCall(each.product.AddBatch(each.y, [&] { return MatMult(each.A, each.x, each.y); }));
  for (std::size_t k = 0; k < cases.size(); ++k) {
    PetscCall(PrintProduct(problem, run.cases[k], cases[k], cases[0].product.seconds(), copy_bandwidth));
    PetscCall(VecDestroy(&cases[k].x));
    PetscCall(VecDestroy(&cases[k].y));
    PetscCall(MatDestroy(&cases[k].A));
  }
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode PrintProducts(const Run &run) {
  double bandwidth;
  std::array<char, 64> remark{};

  PetscFunctionBeginUser;
  PetscCall(MeasureCopy(run.on_gpu ? VECCUDA : VECSTANDARD, &bandwidth));
  PetscCall(PetscSNPrintf(remark.data(), remark.size(), ", which copies %.1f GB/s", bandwidth / 1e9));
  PetscCall(PrintTable(run, remark.data(),
                       {"product, us", "times faster", "of copy speed", "format", "first pack", "repack"},
                       [&](const char *problem, Mat A) { return TimeProducts(run, problem, A, bandwidth); }));
  PetscFunctionReturn(kSuccess);
}

} // namespace slant::bench
