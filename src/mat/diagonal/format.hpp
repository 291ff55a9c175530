// The packed format, as the product kernels see it. It is the same on the host and the device.
//
// Rows are grouped in segments (sparse/layout.hpp), segments in panels and panels in strips of 32 block rows. A strip
// holds its diagonals one after the other, 32 values each, so that a warp, or a core, reads one contiguous stream.
// Padding is zero, and a zero never multiplies anything, so an Inf in x reaches only the rows that refer to it.
#pragma once

#include "core/product.hpp"
#include "sparse/diagonal_search.hpp"

namespace slant {

inline constexpr int kStripRows = 32;
inline constexpr int kPanelStrips = kPanelRows / kStripRows;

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
  Index slot;       // its number among the strip's diagonals of the same coding
  Index dictionary; // where its dictionary starts; a constant is the value with code 1
};

// The terms of one component of one segment: varying in [varying, constant), and so on.
struct alignas(16) TermRanges {
  Index varying, constant, coded, end;
};

struct alignas(16) Segment {
  Index first_panel;
  // Block diagonals whose b * b positions all vary. They have no terms, and fill the first slots column by column.
  Index first_dense, dense_count;
  Index value_slots, mask_slots, code_slots;
  Count first_value, first_mask, first_code;

  // Where slot 0 of a panel or strip is. Both are numbered from the top of the matrix.
  SLANT_HD Count values_of(Count strip) const { return first_value + local(strip) * value_slots * kStripRows; }
  SLANT_HD Count codes_of(Count strip) const { return first_code + local(strip) * code_slots * kStripRows; }
  SLANT_HD Count masks_of(Count panel) const { return first_mask + (panel - first_panel) * mask_slots; }

private:
  SLANT_HD Count local(Count strip) const { return strip - Count(first_panel) * kPanelStrips; }
};

struct alignas(16) PanelMask {
  std::uint32_t strip[kPanelStrips];
};

struct DiagonalsView {
  Index rows, cols;
  int block;
  const Index *panel_segment; // null when there is one segment
  const Segment *segments;
  const TermRanges *ranges; // [segment][component]
  const Term *terms;
  const Index *dense_offsets;
  const Scalar *values;
  const PanelMask *masks;
  const std::uint8_t *codes;
  const Scalar *dictionary;

  SLANT_HD Index segment_of(Count panel) const { return panel_segment ? panel_segment[panel] : 0; }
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

} // namespace slant
