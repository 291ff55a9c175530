#include "ksp/tgmres/basis.hpp"

namespace slant {
namespace {

constexpr Count kAlignedRows = 64;

// Columns start on cache lines, an odd multiple apart: with a power of two they would all fight for one cache set.
Count stride_for(Count rows) { return (ceil_div(rows, kAlignedRows) | 1) * kAlignedRows; }

} // namespace

void Basis::reserve(const Executor &exec, Count rows, int columns, bool is_single) {
  if (exec != exec_) *this = {};
  exec_ = exec;
  const Count stride = stride_for(rows), bytes = stride * columns * Count(is_single ? sizeof(Single) : sizeof(Scalar));
  if (bytes > storage_.size()) {
    storage_ = {}; // first, so that the old and the new never take room together
    storage_ = {exec, bytes};
  }
  view_ = {storage_.data(), is_single, rows, stride, view_.scratch};

  if (columns <= columns_) return;
  sums_ = allocate_pinned<Scalar>(exec, 2 * Count(columns) + 1);
  if constexpr (kHaveDevice)
    if (exec.on_device()) {
      const device::ProjectScratchSize size = device::project_scratch_size(columns);
      partial_sums_ = {exec, size.partial_sums};
      tickets_ = Buffer<unsigned>::zeros(exec, size.tickets);
      view_.scratch = {size.blocks, partial_sums_.data(), tickets_.data()};
    }
  columns_ = columns;
}

Scalar *Basis::project(int count, const Scalar *w) {
  SLANT_RUN(exec_, project, view_, count, w, sums_.get());
  return sums_.get();
}

void Basis::combine(const Combination &combination) { SLANT_RUN(exec_, combine, view_, combination); }

} // namespace slant
