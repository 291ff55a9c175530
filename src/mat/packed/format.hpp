// The packed format, as the product kernels see it. It is the same on the host and the device.
//
// Rows are grouped in segments (pattern/layout.hpp), segments in tiles and tiles in strips of 32 block rows. A strip
// holds its diagonals one after the other, 32 values each, so that a warp, or a core, reads one contiguous stream.
// Padding is zero, and a zero never multiplies anything, so an Inf in x reaches only the rows that refer to it.
#pragma once

#include "pattern/survey.hpp"

namespace slant {

inline constexpr int kStripRows = 32;
inline constexpr int kTileStrips = kTileRows / kStripRows;

// How a diagonal's values are stored.
enum class Coding : std::uint8_t {
  Varying,  // one value for each row
  Constant, // one value, and one bit for each row that has it
  Coded,    // one byte for each row, into a dictionary whose first value is zero
  Dropped,  // all zero
};

// One diagonal of one segment.
struct alignas(16) Term {
  Index offset;     // from the first column of the diagonal block
  Index slot;       // its place among the strip's diagonals of the same coding
  Index dictionary; // where its dictionary starts; a constant is the value with code 1
};

// The terms of one phase of one segment: varying in [varying, constant), and so on.
struct alignas(16) TermRanges {
  Index varying, constant, coded, end;
};

struct alignas(16) Segment {
  Index first_tile;
  // Block diagonals whose b * b positions all vary. They have no terms, and fill the first slots column by column.
  Index first_dense, dense_count;
  Index value_slots, mask_slots, code_slots;
  Count first_value, first_mask, first_code;

  // Where slot 0 of a tile or strip is. Both are numbered from the top of the matrix.
  SLANT_HD Count values_of(Count strip) const { return first_value + local(strip) * value_slots * kStripRows; }
  SLANT_HD Count codes_of(Count strip) const { return first_code + local(strip) * code_slots * kStripRows; }
  SLANT_HD Count masks_of(Count tile) const { return first_mask + (tile - first_tile) * mask_slots; }

private:
  SLANT_HD Count local(Count strip) const { return strip - Count(first_tile) * kTileStrips; }
};

struct alignas(16) TileMask {
  std::uint32_t strip[kTileStrips];
};

struct DiagonalsView {
  Index rows, cols;
  int block;
  const Index *tile_segment; // null when there is one segment
  const Segment *segments;
  const TermRanges *ranges; // [segment][phase]
  const Term *terms;
  const Index *dense_offsets;
  const Scalar *values;
  const TileMask *masks;
  const std::uint8_t *codes;
  const Scalar *dictionary;

  SLANT_HD Index segment_of(Count tile) const { return tile_segment ? tile_segment[tile] : 0; }
  // Padding may point outside x. Any column will do for it.
  SLANT_HD Index clamp(std::uint32_t column) const { return Index(column < std::uint32_t(cols) ? column : cols - 1); }
};

// Block CSR over the listed block rows, with column-major blocks.
struct RemainderView {
  Index rows, cols;
  int block;
  Index listed;
  const Index *block_row; // null when all are listed
  const CsrIndex *start;
  const Index *block_column;
  const Scalar *values;

  SLANT_HD Index block_row_of(Count k) const { return block_row ? block_row[k] : Index(k); }
};

enum class Operation { Plain, Transposed, Hermitian };

// y = addend + op(A) x. A null addend is zero; otherwise it may be y. x and y do not overlap.
struct Product {
  const Scalar *x, *addend;
  Scalar *y;
};

SLANT_HD inline Scalar apply(Operation operation, Scalar value) {
  return operation == Operation::Hermitian ? conjugate(value) : value;
}

// value * x, except that a zero value gives zero for any x.
SLANT_HD inline Scalar times(Scalar value, Scalar x) { return value * (is_zero(value) ? Scalar(0) : x); }

} // namespace slant
