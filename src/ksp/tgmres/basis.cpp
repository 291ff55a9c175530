#include "ksp/tgmres/basis.hpp"

namespace slant {
namespace {

constexpr Count kAlignedRows = 64;

// Columns start on cache lines, an odd multiple apart: with a power of two they would all fight for one cache set.
Count stride_for(Count rows) { return (ceil_div(rows, kAlignedRows) | 1) * kAlignedRows; }

} // namespace

void Basis::reserve(const Executor &exec, Count rows, int columns, Precision precision) {
  if (exec != exec_) *this = {};
  exec_ = exec;
  const Count stride = stride_for(rows),
              bytes = stride * columns * Count(precision == Precision::Single ? sizeof(SingleScalar) : sizeof(Scalar));
  if (bytes > storage_.size()) {
    storage_ = {}; // first, so that the old and the new never take room together
    storage_ = {exec, bytes};
  }
  view_ = {storage_.data(), precision, rows, stride};
  if (!sums_ || sums_->capacity() <= 2 * columns) sums_ = std::make_unique<Sums>(exec, 2 * columns + 1);
}

Scalar *Basis::project(int count, const Scalar *w) {
  SLANT_RUN(exec_, project, view_, count, w, sums_->expect(2 * count + 1));
  return sums_->wait();
}

void Basis::combine(const Combination &combination) { SLANT_RUN(exec_, combine, view_, combination); }

} // namespace slant
