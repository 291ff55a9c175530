// Host products. The 32 rows of a strip are a few vector registers.
#include "core/dispatch.hpp"
#include "core/simd.hpp"
#include "mat/diagonal/kernels.hpp"
#include "mat/host_ending.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace slant::host {
namespace {

constexpr int kStripPacks = kStripRows / kPackSize;

// One value for each row of a strip.
struct alignas(sizeof(Pack)) Lanes {
  Pack pack[kStripPacks];

  Scalar *values() { return reinterpret_cast<Scalar *>(pack); }
};

template <class Body>
void for_each_pack(const Body &body) {
#pragma GCC unroll 32
  for (int p = 0; p < kStripPacks; ++p) body(p, p * kPackSize);
}

// The stored data of one strip. Each accessor gives a function from a lane to the pack of values that starts there.
class Strip {
public:
  Strip(const DiagonalsView &matrix, Count strip)
      : matrix_(matrix), strip_(strip), index_(matrix.segment_of(strip / kPanelStrips)),
        segment_(matrix.segments[index_]), values_(matrix.values + segment_.values_of(strip)),
        masks_(matrix.masks + segment_.masks_of(strip / kPanelStrips)) {}

  TermRanges ranges(int component) const { return matrix_.ranges[Count(index_) * matrix_.block + component]; }
  Index dense_count() const { return segment_.dense_count; }
  Index dense_offset(Index d) const { return matrix_.dense_offsets[segment_.first_dense + d]; }
  Scalar constant(const Term &term) const { return matrix_.dictionary[term.dictionary + 1]; }
  std::uint32_t mask(const Term &term) const { return masks_[term.slot].strip[strip_ % kPanelStrips]; }

  auto varying(Count slot) const {
    const Scalar *const values = values_ + slot * kStripRows;
    prefetch(values, kStripRows);
    return [=](int l) { return load_pack(values + l); };
  }
  auto coded(const Term &term) const {
    const std::uint8_t *const codes = matrix_.codes + segment_.codes_of(strip_) + Count(term.slot) * kStripRows;
    const Scalar *const dictionary = matrix_.dictionary + term.dictionary;
    return [=](int l) { return make_pack([&](int k) { return dictionary[codes[l + k]]; }); };
  }

private:
  const DiagonalsView &matrix_;
  Count strip_;
  Index index_;
  const Segment &segment_;
  const Scalar *values_;
  const PanelMask *masks_;
};

bool is_inside(Count first, Count stride, Count size) { return first >= 0 && first + (kStripRows - 1) * stride < size; }

// x[first + l * stride] for each lane l, or zero outside x. It points into x where it can, and else into scratch.
const Scalar *window(const Scalar *x, Count size, Count first, Count stride, Lanes &scratch) {
  if (is_inside(first, stride, size)) {
    if (stride == 1) return x + first;
    for_each_pack(
        [&](int p, int l) { scratch.pack[p] = make_pack([&](int k) { return x[first + (l + k) * stride]; }); });
  } else {
    scratch = {};
    const Count end = std::min<Count>(kStripRows, floor_div(size - 1 - first, stride) + 1);
    for (Count l = std::max<Count>(0, -floor_div(first, stride)); l < end; ++l)
      scratch.values()[l] = x[first + l * stride];
  }
  return scratch.values();
}

template <class Values>
void accumulate(const Values &values, const Scalar *x, Lanes &sum) {
  for_each_pack([&](int p, int l) {
    const Pack value = values(l);
    sum.pack[p] += value * keep_where_nonzero(value, load_pack(x + l));
  });
}

// window_at(offset) gives the part of x that a diagonal multiplies.
template <class Window>
Lanes add_terms(const DiagonalsView &matrix, const Strip &strip, int component, const Window &window_at, Lanes sum) {
  const TermRanges ranges = strip.ranges(component);
  const Term *term = matrix.terms + ranges.varying;
  for (; term < matrix.terms + ranges.constant; ++term)
    accumulate(strip.varying(term->slot), window_at(term->offset), sum);
  for (; term < matrix.terms + ranges.coded; ++term) {
    const Scalar *const x = window_at(term->offset);
    const Pack value = broadcast(strip.constant(*term));
    const std::uint32_t bits = strip.mask(*term);
    if (~bits == 0) for_each_pack([&](int p, int l) { sum.pack[p] += value * load_pack(x + l); });
    else for_each_pack([&](int p, int l) { sum.pack[p] += keep_where_set(bits, l, value * load_pack(x + l)); });
  }
  for (; term < matrix.terms + ranges.end; ++term) accumulate(strip.coded(*term), window_at(term->offset), sum);
  return sum;
}

void multiply_strip(const DiagonalsView &matrix, Count first, const Product &product) {
  Lanes scratch;
  const auto window_at = [&](Index offset) { return window(product.x, matrix.cols, first + offset, 1, scratch); };
  const Lanes sum = add_terms(matrix, Strip(matrix, first / kStripRows), 0, window_at, {});
  if (first + kStripRows > matrix.rows) {
    scratch = sum;
    for (Count i = first; i < matrix.rows; ++i) store_row(product, i, scratch.values()[i - first]);
  } else if (product.addend) {
    for_each_pack([&](int p, int l) {
      store_pack(product.y + first + l, load_pack(product.addend + first + l) + sum.pack[p] * product.scale);
    });
  } else {
    for_each_pack([&](int p, int l) { store_pack(product.y + first + l, sum.pack[p] * product.scale); });
  }
}

void multiply_rows(const DiagonalsView matrix, const Product product, Ending &ending) {
  for (Count first = 0; first < matrix.rows; first += kStripRows) {
    ending.reach(first);
    for_each_vector(product, [&](const Product &one) { multiply_strip(matrix, first, one); });
  }
}

// One T for each component: on the stack for a tuned block size.
template <int B, class T>
auto one_for_each_component([[maybe_unused]] int block) {
  if constexpr (B == kAnyBlock) return std::vector<T>(block);
  else return std::array<T, B>{};
}

// Each strided window of x serves every component of a dense block.
template <int B>
void multiply_block_rows(const DiagonalsView matrix, const Product product, Ending &ending) {
  const int block = B == kAnyBlock ? matrix.block : B;
  auto sums = one_for_each_component<B, Lanes>(block);
  Lanes scratch;
  for (Count s = 0, first = 0; first < matrix.rows; ++s, first += Count(kStripRows) * block) {
    const Strip strip(matrix, s);
    ending.reach(first);
    for_each_vector(product, [&](const Product &one) {
      const auto window_at = [&](Index offset) { return window(one.x, matrix.cols, first + offset, block, scratch); };
      std::fill(sums.begin(), sums.end(), Lanes{});
      Count slot = 0;
      for (Index d = 0; d < strip.dense_count(); ++d)
        for (int c = 0; c < block; ++c) {
          const Scalar *const x = window_at(strip.dense_offset(d) + c);
          for (Lanes &sum : sums) accumulate(strip.varying(slot++), x, sum);
        }
      for (int component = 0; component < block; ++component)
        sums[component] = add_terms(matrix, strip, component, window_at, sums[component]);
      for (Count l = 0, i = first; l < kStripRows; ++l)
        for (int component = 0; component < block && i < matrix.rows; ++component)
          store_row(one, i++, sums[component].values()[l]);
    });
  }
}

template <int B>
void multiply_blocks(const RemainderView &matrix, const Product &product, Ending &ending) {
  const int block = B == kAnyBlock ? matrix.block : B;
  auto sums = one_for_each_component<B, Scalar>(block);
  for (Index k = 0; k < matrix.listed; ++k) {
    const Count first_row = Count(matrix.block_row_of(k)) * block;
    ending.reach(first_row);
    for_each_vector(product, [&](const Product &one) {
      const auto sum_row = [&](auto multiply) {
        std::fill(sums.begin(), sums.end(), Scalar(0));
        const Scalar *value = matrix.values + Count(matrix.start[k]) * block * block;
        for (CsrIndex j = matrix.start[k]; j < matrix.start[k + 1]; ++j) {
          const Count first = Count(matrix.block_column[j]) * block;
          if (B != 1) prefetch(value, block * block);
          for (int c = 0; c < block; ++c) {
            const Scalar x = B == 1 || first + c < matrix.cols ? one.x[first + c] : Scalar(0);
            for (Scalar &sum : sums) sum += multiply(*value++, x);
          }
        }
      };
      // A hole that meets an Inf gives NaN, so only a row with a NaN needs the slower product that skips zeros.
      sum_row([](Scalar value, Scalar x) { return value * x; });
      if (std::any_of(sums.begin(), sums.end(), [](Scalar sum) { return std::isnan(real_part(sum)); })) sum_row(times);
      for (Count r = 0; r < block && first_row + r < matrix.rows; ++r) store_row(one, first_row + r, sums[r]);
    });
  }
}

} // namespace

void multiply(const DiagonalsView &matrix, const RemainderView &remainder, const Product &product) {
  Ending ending(product);
  with_block_size(matrix.block, [&](auto b) {
    constexpr int B = decltype(b)::value;
    if constexpr (B == 1) run_vectorised([&] { multiply_rows(matrix, product, ending); });
    else run_vectorised([&] { multiply_block_rows<B>(matrix, product, ending); });
  });
  ending.complete(matrix.rows);
  if (remainder.listed > 0) multiply(remainder, product.accumulating());
}

void multiply(const RemainderView &matrix, const Product &product) {
  Ending ending(product);
  with_block_size(matrix.block, [&](auto b) {
    run_vectorised([&] { multiply_blocks<decltype(b)::value>(matrix, product, ending); });
  });
  ending.complete(matrix.rows);
}

} // namespace slant::host
