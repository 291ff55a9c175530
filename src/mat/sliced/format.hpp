// The sliced format, as the product kernels see it: SELL-C-sigma of Kreutzer, Hager, Wellein, Fehske and Bishop, "A
// unified sparse matrix data format for efficient general sparse matrix-vector multiplication on modern processors with
// wide SIMD units", SIAM J. Sci. Comput. 36 (2014), with several lanes for a long row and with columns in 16 bits.
//
// The block rows of each window are sorted by length, and dealt out to slices of 32 lanes. In each step every lane
// takes one block, so a warp reads one contiguous stream. Padding is never read.
#pragma once

#include "core/product.hpp"

namespace slant {

inline constexpr int kSliceLanes = 32, kWindowRows = 256, kMostSteps = 255;
inline constexpr int kLargestSlicedBlock = 5;

// A code names one of its slice's pages, and a block column in that page. Pages begin wherever the slice needs them, so
// they can reach the far-apart groups of unknowns that a refined mesh, or a higher order, gives.
using ColumnCode = std::uint16_t;
inline constexpr int kPageBits = 13, kSlicePages = 1 << (16 - kPageBits);

SLANT_HD inline Index decode(const Index *page_offsets, ColumnCode code) {
  return page_offsets[code >> kPageBits] + code;
}

struct alignas(16) Slice {
  std::uint32_t first_step, first_code; // in runs of kSliceLanes blocks, and codes
  Index first_row;                      // of its window
  std::uint8_t rows, steps;
  std::uint8_t lane_bits; // a row has 2^lane_bits lanes, which take its blocks in turn
  bool has_codes;         // or else whole indices, each in the room of two codes
};

struct alignas(2) SliceLane {
  std::uint8_t row; // in the window
  std::uint8_t steps;
};

struct SlicesView {
  Count count;
  const Slice *slices;
  const SliceLane *lanes;
  const Index *page_offsets; // [slice][page], what to add to a code
  const ColumnCode *codes;

  // These point to lane 0 of step 0.
  SLANT_HD const ColumnCode *codes_of(const Slice &slice) const {
    return codes + Count(slice.first_code) * kSliceLanes;
  }
  SLANT_HD const Index *indices_of(const Slice &slice) const {
    return reinterpret_cast<const Index *>(codes_of(slice));
  }

  SLANT_HD const Index *pages_of(Count s) const { return page_offsets + s * kSlicePages; }

  // `slot` is step * kSliceLanes + lane.
  SLANT_HD Index column(Count s, int slot) const {
    return slices[s].has_codes ? decode(pages_of(s), codes_of(slices[s])[slot]) : indices_of(slices[s])[slot];
  }
};

// The matrix is unit (values + diag(rounding)).
struct SlicedView : SlicesView {
  Index rows;
  int block;
  Precision precision;
  const void *values; // [step][column of the block][row of the block][lane]
  Real unit;
  const SingleScalar *rounding; // what each row's sum lost to single precision, or null

  template <class Stored>
  SLANT_HD const Stored *values_of(const Slice &slice) const {
    return static_cast<const Stored *>(values) + Count(slice.first_step) * (block * block * kSliceLanes);
  }
};

} // namespace slant
