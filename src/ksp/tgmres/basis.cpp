#include "ksp/tgmres/basis.hpp"

#include <algorithm>

namespace slant {
namespace {

constexpr Count kAlignedRows = 64;

// Columns start on cache lines, an odd multiple apart: with a power of two they would all fight for one cache set.
Count stride_for(Count rows) { return (ceil_div(rows, kAlignedRows) | 1) * kAlignedRows; }

} // namespace

void Basis::reserve(const Executor &exec, Count rows, int columns, Precision precision) {
  constexpr int kFirstColumns = 32;
  if (exec != exec_) *this = {};
  exec_ = exec;
  view_ = {storage_.data(), precision, rows, stride_for(rows)};
  most_columns_ = columns;
  make_room(std::min(columns, kFirstColumns), 0);
}

void Basis::grow(int kept) { make_room(int(std::min<Count>(2 * Count(kept), most_columns_)), kept); }

void Basis::make_room(int columns, int kept) {
  const auto entry_bytes = Count(view_.precision == Precision::Single ? sizeof(SingleScalar) : sizeof(Scalar));
  const Count column_bytes = view_.stride * entry_bytes;
  if (columns * column_bytes > storage_.size()) {
    if (kept == 0) storage_ = {}; // first, so that the old and the new do not take room together
    Buffer<char> larger(exec_, columns * column_bytes);
    for (Count at = 0; at < kept * column_bytes; at += column_bytes) // without the padding, which is never set
      exec_.copy(larger.data() + at, storage_.data() + at, view_.rows * entry_bytes);
    storage_ = std::move(larger);
  }
  view_.data = storage_.data();
  room_ = columns;
  if (!sums_ || sums_->capacity() <= 2 * columns) sums_ = std::make_unique<Sums>(exec_, 2 * columns + 1);
}

Scalar *Basis::project(int count, const Scalar *w) {
  SLANT_RUN(exec_, project, view_, count, w, sums_->expect(2 * count + 1));
  return sums_->wait();
}

void Basis::combine(const Combination &combination) {
  if (combination.column >= room_) grow(room_);
  SLANT_RUN(exec_, combine, view_, combination);
}

} // namespace slant
