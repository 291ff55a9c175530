#include "mat/aij/view.hpp"

#include "mat/aij/exposure.hpp"
#include "mat/aij/lifecycle.hpp"
#include "mat/aij/products.hpp"
#include "mat/aij/storage_type.hpp"

#include <array>
#include <string>

namespace slant {
namespace {

// Sums over the ranks.
enum Total { kEntries, kBytes, kRanks, kPackedRanks, kMirroringRanks, kTotals };

std::string DescribeLayout(const Description &packed, bool has_blocks) {
  std::string text = name_of(packed.format);
  if (packed.format == Format::Csr) return text;
  if (has_blocks && packed.format != Format::Sliced) {
    const std::string size = std::to_string(packed.block) + "x" + std::to_string(packed.block);
    text = packed.format == Format::Indexed ? "indexed " + size + " blocks"
                                            : "IndexBDIA of " + size + " blocks, cut as " + text;
  }
  return text + ", " + packed.contents;
}

PetscErrorCode ViewStorage(Mat A, const StorageType &type, PetscViewer viewer) {
  Decoration *block;
  Mat diagonal;
  PetscInt rows;
  const char *exposure;
  Description packed;
  std::string layout;

  PetscFunctionBegin;
  PetscCall(GetPackedBlock(A, &block));
  PetscCall(MatGetDiagonalBlock(A, &diagonal));
  PetscCall(GetExposure(diagonal, block->storage, &exposure));
  PetscCall(MatGetLocalSize(A, &rows, nullptr));
  const bool is_packed = block->cache.is_packed();
  const auto entries = double(block->cache.entries());
  const double csr_bytes = entries * (sizeof(PetscScalar) + sizeof(PetscInt)) + double(rows) * sizeof(PetscInt);
  std::array<double, kTotals> totals{entries, is_packed ? double(block->cache.packed()->bytes()) : csr_bytes, 1,
                                     double(is_packed), double(block->operands.were_mirrored())};
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, totals.data(), kTotals, MPI_DOUBLE, MPI_SUM, PetscObjectComm(AsObject(A))));
  SlantCall(packed = block->cache.packed()->describe(); layout = DescribeLayout(packed, type.has_blocks));

  PetscCall(PetscViewerASCIIPrintf(viewer, "storage type: %s\n", type.name));
  PetscCall(PetscViewerASCIIPushTab(viewer));
  if (totals[kRanks] > 1)
    PetscCall(PetscViewerASCIIPrintf(viewer, "%.0f of %.0f ranks pack their diagonal block; the layout is rank 0's\n",
                                     totals[kPackedRanks], totals[kRanks]));
  PetscCall(PetscViewerASCIIPrintf(viewer, "layout: %s\n", layout.c_str()));
  PetscCall(PetscViewerASCIIPrintf(viewer, "reason: %s\n", exposure ? exposure : packed.reason.c_str()));
  PetscCall(
      PetscViewerASCIIPrintf(viewer, "bytes per nonzero: %.2f\n", totals[kBytes] / std::max(totals[kEntries], 1.0)));
  PetscCall(
      PetscViewerASCIIPrintf(viewer, "products run on the %s\n", block->cache.executor().on_device() ? "GPU" : "host"));
  if (totals[kMirroringRanks] > 0)
    PetscCall(PetscViewerASCIIPrintf(
        viewer, "vectors are copied to and from the GPU in every product: add -vec_type cuda or -dm_vec_type cuda\n"));
  PetscCall(PetscViewerASCIIPopTab(viewer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode View(Mat A, PetscViewer viewer) {
  Decoration *decoration;
  PetscViewerFormat format;
  PetscBool is_ascii;

  PetscFunctionBegin;
  PetscCall(GetStorage(A, &decoration));
  const bool is_slant = decoration;
  if (!is_slant) PetscCall(FindDecoration(A, &decoration));
  // MatDuplicate() can hand this wrapper to a stock matrix, whose own view is then the native one.
  const auto stock = decoration && decoration->stock.view ? decoration->stock.view : A->ops->viewnative;
  PetscCall(stock(A, viewer));

  PetscCall(PetscObjectTypeCompare(AsObject(viewer), PETSCVIEWERASCII, &is_ascii));
  PetscCall(PetscViewerGetFormat(viewer, &format));
  const bool wants_info = is_ascii && (format == PETSC_VIEWER_ASCII_INFO || format == PETSC_VIEWER_ASCII_INFO_DETAIL);
  if (is_slant && wants_info && A->assembled && !A->structure_only && A->factortype == MAT_FACTOR_NONE)
    PetscCall(ViewStorage(A, *decoration->storage.type, viewer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

void WrapView(Mat A, Decoration &decoration) {
  // MatSetOperation() keeps the view that it replaces as the native one.
  if (A->ops->viewnative == View) A->ops->viewnative = decoration.stock.view;
  Wrap<&_MatOps::view>(A, decoration, View);
}

void InheritView(Mat A, const Decoration &decoration, Mat copy) {
  if (A->ops->view != View) return;
  copy->ops->view = decoration.stock.view;
  copy->ops->viewnative = A->ops->viewnative;
}

} // namespace slant
