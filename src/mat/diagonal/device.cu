// Device products. A lane is a block row of a strip, so every load of values is one contiguous run.
#include "core/dispatch.hpp"
#include "mat/device_product.hpp"
#include "mat/diagonal/kernels.hpp"

#include <cub/util_ptx.cuh>

namespace slant::device {
namespace {

static_assert(kStripRows == kWarpSize);

// Rows are shared among warps until there are this many threads.
constexpr Count kEnoughThreads = 1 << 16;

// A thread that owns one lane of consecutive strips of one panel.
struct Lane {
  Count strip;
  int lane;
  Index segment_index;
  Segment segment;

  __device__ Lane(const DiagonalsView &matrix, Count first_strip)
      : strip(first_strip), lane(int(threadIdx.x) % kWarpSize), segment_index(matrix.segment_of(strip / kPanelStrips)),
        segment(matrix.segments[segment_index]) {}

  // Unsigned, so that padding may wrap around.
  __device__ std::uint32_t first_row(int block) const { return (std::uint32_t(strip) * kStripRows + lane) * block; }
};

// One of 2^shift equal shares of a row's work.
struct Share {
  int index = 0, shift = 0;

  __device__ Span of(CsrIndex begin, CsrIndex end) const {
    return {begin + ((end - begin) * index >> shift), begin + ((end - begin) * (index + 1) >> shift)};
  }
};

template <int Strips>
struct alignas(4 * Strips) MaskWords {
  std::uint32_t strip[Strips];
};

// Calls visit(s, column, value, present) for each term of a component in each of Strips strips.
template <int Strips, class Visit>
__device__ void visit_terms(const DiagonalsView &matrix, const Lane &at, int block, int component, Share share,
                            Visit visit) {
  const Segment &segment = at.segment;
  const TermRanges ranges = matrix.ranges[at.segment_index * block + component];
  const Span varying = share.of(ranges.varying, ranges.constant), constant = share.of(ranges.constant, ranges.coded);
  const Span coded = share.of(ranges.coded, ranges.end);
  const auto column = [&](int s, const Term &term) {
    return at.first_row(block) + s * kStripRows * block + term.offset;
  };

  const Scalar *const values = matrix.values + segment.values_of(at.strip) + at.lane;
#pragma unroll(Strips > 1 ? 2 : 4)
  for (auto t = Index(varying.begin); t < varying.end; ++t) {
    const Term term = matrix.terms[t];
#pragma unroll
    for (int s = 0; s < Strips; ++s) {
      const Scalar value = load_once(values + (s * segment.value_slots + term.slot) * kStripRows);
      visit(s, column(s, term), value, !is_zero(value));
    }
  }

  const PanelMask *const masks = matrix.masks + segment.masks_of(at.strip / kPanelStrips);
#pragma unroll(Strips > 1 ? 2 : 4)
  for (auto t = Index(constant.begin); t < constant.end; ++t) {
    const Term term = matrix.terms[t];
    const Scalar value = matrix.dictionary[term.dictionary + 1];
    const auto words = reinterpret_cast<const MaskWords<Strips> *>(masks + term.slot)[at.strip % kPanelStrips / Strips];
#pragma unroll
    for (int s = 0; s < Strips; ++s) visit(s, column(s, term), value, (words.strip[s] & 1U << at.lane) != 0);
  }

  const std::uint8_t *const codes = matrix.codes + segment.codes_of(at.strip) + at.lane;
#pragma unroll 2
  for (auto t = Index(coded.begin); t < coded.end; ++t) {
    const Term term = matrix.terms[t];
#pragma unroll
    for (int s = 0; s < Strips; ++s) {
      const int code = codes[(s * segment.code_slots + term.slot) * kStripRows];
      visit(s, column(s, term), matrix.dictionary[term.dictionary + code], code != 0);
    }
  }
}

// The load does not wait to learn whether the entry is present.
template <class Ending>
__device__ void accumulate(const DiagonalsView &matrix, const Product &product, std::uint32_t column, Scalar value,
                           bool present, typename Ending::Sum &sum) {
  const auto operand = Ending::gather(product, matrix.clamp(column));
  if (present) sum += value * operand;
}

// One warp for each panel: four rows a thread share each term, and keep enough loads in flight when most are cached.
struct ScalarRows {
  static constexpr int kThreads = 128, kLeastBlocks = 1;
  DiagonalsView matrix;

  template <class Ending>
  __device__ void sum_rows(Count thread, const Product &product, Scalar *terms) const {
    const Count strip = thread / kWarpSize * kPanelStrips;
    if (strip * kStripRows >= matrix.rows) return;
    const Lane at(matrix, strip);
    const auto row = [&](int s) { return Index(at.first_row(1) + s * kStripRows); };
    Scalar sums[kPanelStrips] = {};
    visit_terms<kPanelStrips>(matrix, at, 1, 0, {}, [&](int s, std::uint32_t column, Scalar value, bool present) {
      accumulate<Ending>(matrix, product, column, value, present, sums[s]);
    });
    typename Ending::Operands operands[kPanelStrips];
#pragma unroll
    for (int s = 0; s < kPanelStrips; ++s) operands[s] = Ending::load(product, min(row(s), matrix.rows - 1));
#pragma unroll
    for (int s = 0; s < kPanelStrips; ++s)
      if (row(s) < matrix.rows) Ending::finish(product, row(s), operands[s], sums[s], terms);
  }
};

// Sums Components rows of a block row, loading each value of x once for all of them, and calls finish(row, sum) for
// each.
template <class Ending, int B, int Components, class Finish>
__device__ void sum_block_row(const DiagonalsView &matrix, const Product &product, std::uint32_t warp, Share share,
                              Finish finish) {
  const int block = B == kAnyBlock ? matrix.block : B;
  const int parts = (block + Components - 1) / Components;
  const Count strip = warp / parts;
  const int first_component = int(warp % parts) * Components;
  if (strip * kStripRows * block >= matrix.rows) return;
  const Lane at(matrix, strip);
  const auto has_component = [&](int p) {
    return p == 0 || (B != kAnyBlock && B % Components == 0) || first_component + p < block;
  };

  typename Ending::Sum sums[Components] = {};
  const Span dense = share.of(0, at.segment.dense_count);
  const Scalar *values = matrix.values + at.segment.values_of(strip) +
                         (dense.begin * block * block + first_component) * kStripRows + at.lane;
#pragma unroll(B == 2 ? 4 : B == 3 ? 2 : 1)
  for (auto d = Index(dense.begin); d < dense.end; ++d) {
    const std::uint32_t first_column = at.first_row(block) + matrix.dense_offsets[at.segment.first_dense + d];
#pragma unroll(B == kAnyBlock ? 8 / Components : B)
    for (int c = 0; c < block; ++c, values += block * kStripRows) {
      const auto operand = Ending::gather(product, matrix.clamp(first_column + c));
#pragma unroll
      for (int p = 0; p < Components; ++p) {
        const Scalar value = has_component(p) ? load_once(values + p * kStripRows) : Scalar(0);
        if (!is_zero(value)) sums[p] += value * operand;
      }
    }
  }
#pragma unroll
  for (int p = 0; p < Components; ++p) {
    if (!has_component(p)) break;
    visit_terms<1>(matrix, at, block, first_component + p, share,
                   [&](int, std::uint32_t column, Scalar value, bool present) {
                     accumulate<Ending>(matrix, product, column, value, present, sums[p]);
                   });
    if (const Count row = Count(at.first_row(block)) + first_component + p; row < matrix.rows) finish(row, sums[p]);
  }
}

// More components save loads of x, fewer give more threads. These were the fastest on Hopper.
template <int B>
constexpr int kComponentsPerThread = B == kAnyBlock ? 4
                                     : B == 1       ? 1
                                                    : 2;

template <int B>
struct BlockRows {
  static constexpr int kThreads = 128, kLeastBlocks = 0;
  DiagonalsView matrix;

  template <class Ending>
  __device__ void sum_rows(Count thread, const Product &product, Scalar *terms) const {
    sum_block_row<Ending, B, kComponentsPerThread<B>>(
        matrix, product, thread / kWarpSize, {},
        [&](Count row, const auto &sum) { finish_row<Ending>(product, row, sum, terms); });
  }
};

// One row of a remainder. The threads of a block row read its blocks column by column.
template <class Ending, int B>
__device__ auto sum_blocks(const RemainderView &matrix, Index listed, int component, Share share,
                           const Product &product) {
  const int block = B == kAnyBlock ? matrix.block : B;
  const Span blocks = share.of(matrix.start[listed], matrix.start[listed + 1]);
  typename Ending::Sum sum{};
#pragma unroll(B == kAnyBlock ? 1 : 4)
  for (CsrIndex j = blocks.begin; j < blocks.end; ++j) {
    const Scalar *const values = matrix.values + Count(j) * block * block + component;
    const Index first_column = matrix.block_column[j] * block;
#pragma unroll(B == kAnyBlock ? 4 : B)
    for (int c = 0; c < block; ++c) {
      const Scalar value = load_early(values + c * block);
      const auto operand = Ending::gather(product, min(first_column + c, matrix.cols - 1));
      if (!is_zero(value)) sum += value * operand;
    }
  }
  return sum;
}

template <int B>
struct RemainderRows {
  static constexpr int kThreads = 128, kLeastBlocks = 0;
  RemainderView matrix;

  template <class Ending>
  __device__ void sum_rows(Count thread, const Product &product, Scalar *terms) const {
    const int block = B == kAnyBlock ? matrix.block : B;
    const auto listed = std::uint32_t(thread) / block;
    const int component = int(std::uint32_t(thread) % block);
    if (listed >= std::uint32_t(matrix.listed)) return;
    const Count row = Count(matrix.block_row_of(listed)) * block + component;
    const auto sum = sum_blocks<Ending, B>(matrix, listed, component, {}, product);
    if (row < matrix.rows) finish_row<Ending>(product, row, sum, terms);
  }
};

// The same with whole block rows in each warp, whose threads load one value of x each and pass it round. Loading all
// of x in every thread would take more cache accesses than the values do.
template <int B>
struct RemainderRowsSharingX {
  static constexpr int kThreads = 128, kLeastBlocks = 0, kRowsPerWarp = kWarpSize / B;
  RemainderView matrix;

  template <class Ending>
  __device__ void sum_rows(Count thread, const Product &product, Scalar *terms) const {
    const int lane = int(threadIdx.x) % kWarpSize, component = lane % B;
    const Count listed = thread / kWarpSize * kRowsPerWarp + lane / B;
    const bool has_row = lane < kRowsPerWarp * B && listed < matrix.listed;
    Span blocks = has_row ? Span{matrix.start[listed], matrix.start[listed + 1]} : Span{0, 0};
    Index column = blocks.size() > 0 ? matrix.block_column[blocks.begin] : 0;
    Scalar sum = 0;
    for (; __any_sync(kFullWarp, blocks.size() > 0); ++blocks.begin) {
      Scalar values[B];
#pragma unroll
      for (int c = 0; c < B; ++c)
        values[c] =
            blocks.size() > 0 ? load_early(matrix.values + (Count(blocks.begin) * B + c) * B + component) : Scalar(0);
      const Scalar x = load_early(product.x + min(column * B + component, matrix.cols - 1));
      if (blocks.size() > 1) column = matrix.block_column[blocks.begin + 1];
#pragma unroll
      for (int c = 0; c < B; ++c)
        sum += times(values[c], cub::ShuffleIndex<kWarpSize>(x, lane - component + c, kFullWarp));
    }
    if (!has_row) return;
    if (const Count row = Count(matrix.block_row_of(listed)) * B + component; row < matrix.rows)
      finish_row<Ending>(product, row, sum, terms);
  }
};

// One launch does everything, since a launch takes longer than the work. 2^shift warps share each strip of each
// component.
struct FewRows {
  static constexpr int kThreads = 256, kLeastBlocks = 0;
  DiagonalsView matrix;
  RemainderView remainder;
  int shift;

  template <class Ending>
  __device__ void sum_rows(Count thread, const Product &product, Scalar *terms) const {
    __shared__ Scalar sums[kThreads];
    const auto warp = std::uint32_t(thread / kWarpSize);
    const Share share{int(warp) & ((1 << shift) - 1), shift};
    Index own_row = -1;
    if (Ending::kSums > 0) __syncthreads(); // the turn before has read `sums`
    sum_block_row<Ending, kAnyBlock, 1>(matrix, product, warp >> shift, share, [&](Index row, Scalar sum) {
      const int block = remainder.block;
      if (block == 1) sum += sum_blocks<Ending, 1>(remainder, row, 0, share, product);
      else if (block > 1) sum += sum_blocks<Ending, kAnyBlock>(remainder, row / block, row % block, share, product);
      sums[threadIdx.x] = sum;
      own_row = row;
    });
    __syncthreads();
    if (own_row < 0 || share.index > 0) return;
    Scalar sum = 0;
    for (int k = 0; k < 1 << shift; ++k) sum += sums[threadIdx.x + k * kWarpSize];
    finish_row<Ending>(product, own_row, sum, terms);
  }
};

Count strip_count(const DiagonalsView &matrix) { return ceil_div(matrix.rows, Count(kStripRows) * matrix.block); }

template <int B>
Count threads_of_block_rows(const DiagonalsView &matrix) {
  return strip_count(matrix) * ceil_div(matrix.block, kComponentsPerThread<B>) * kWarpSize;
}

} // namespace

void multiply(const DiagonalsView &matrix, const RemainderView &remainder, const Product &product) {
  const Count strips = strip_count(matrix);
  if (product.vectors.count == 1 && has_few_rows(matrix.rows)) {
    const Count threads = strips * matrix.block * kWarpSize;
    int shift = 0;
    while (threads << shift < kEnoughThreads && kWarpSize << shift < FewRows::kThreads) ++shift;
    return launch_product(FewRows{matrix, remainder, shift}, threads << shift, product);
  }
  with_block_size(matrix.block, [&](auto b) {
    constexpr int B = decltype(b)::value, kForGroups = B == 1 ? 1 : kAnyBlock;
    if (product.vectors.count > 1)
      launch_group_product(BlockRows<kForGroups>{matrix}, threads_of_block_rows<kForGroups>(matrix), product);
    else if constexpr (B == 1) launch_product(ScalarRows{matrix}, ceil_div(strips, kPanelStrips) * kWarpSize, product);
    else launch_product(BlockRows<B>{matrix}, threads_of_block_rows<B>(matrix), product);
  });
  if (remainder.listed > 0) multiply(remainder, product.accumulating());
}

void multiply(const RemainderView &matrix, const Product &product) {
  with_block_size(matrix.block, [&](auto b) {
    constexpr int B = decltype(b)::value, kForGroups = B == 1 ? 1 : kAnyBlock;
    if (product.vectors.count > 1)
      launch_group_product(RemainderRows<kForGroups>{matrix}, Count(matrix.listed) * matrix.block, product);
    else if constexpr (B >= 3)
      launch_product(RemainderRowsSharingX<B>{matrix}, ceil_div(matrix.listed, kWarpSize / B) * kWarpSize, product);
    else launch_product(RemainderRows<B>{matrix}, Count(matrix.listed) * matrix.block, product);
  });
}

} // namespace slant::device
