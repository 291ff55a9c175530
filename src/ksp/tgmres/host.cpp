#include "core/dispatch.hpp"
#include "core/simd.hpp"
#include "ksp/tgmres/kernels.hpp"

#include <algorithm>
#include <array>

namespace slant::host {
namespace {

constexpr Count kCachedRows = 8192; // the vectors that every column meets stay in the L2 cache
constexpr int kStreams = 4;         // columns that are read side by side
constexpr int kPrefetchBytes = 1024;

struct Rows {
  Count begin, end;
};

// Calls body(load, store) for each pack of rows. The last pack may be partial: it loads zeros and stores nothing past
// the end.
template <class Body>
void for_each_pack(Rows rows, const Body &body) {
  Count i = rows.begin;
  const auto load_whole = [&](const auto *from) {
    __builtin_prefetch(reinterpret_cast<const char *>(from + i) + kPrefetchBytes);
    return load_pack(from + i);
  };
  for (; i + kPackSize <= rows.end; i += kPackSize)
    body(load_whole, [&](auto *to, Pack pack) { store_pack(to + i, pack); });
  if (i == rows.end) return;

  const auto load_part = [&](const auto *from) {
    return make_pack([&](int k) { return i + k < rows.end ? Scalar(from[i + k]) : Scalar(0); });
  };
  body(load_part, [&](auto *to, Pack pack) {
    std::array<std::remove_reference_t<decltype(*to)>, kPackSize> values;
    store_pack(values.data(), pack);
    std::copy_n(values.begin(), rows.end - i, to + i);
  });
}

// Calls body(j, width) for groups of columns, with a compile-time width.
template <class Body>
void for_each_group(int count, const Body &body) {
  int j = 0;
  for (; j + kStreams <= count; j += kStreams) body(j, std::integral_constant<int, kStreams>{});
  if (count - j == 3) body(j, std::integral_constant<int, 3>{});
  if (count - j == 2) body(j, std::integral_constant<int, 2>{});
  if (count - j == 1) body(j, std::integral_constant<int, 1>{});
}

template <class Stored>
void project_columns(const BasisView &basis, int count, const Scalar *w, Scalar *sums) {
  std::fill_n(sums, 2 * count + 1, Scalar(0));
  for (Count begin = 0; begin < basis.rows; begin += kCachedRows)
    for_each_group(count, [&](int first, auto width) {
      Pack with_w[width()] = {}, with_last[width()] = {}, norm = {};
      for_each_pack({begin, std::min(begin + kCachedRows, basis.rows)}, [&](auto load, auto) {
        const Pack operand = load(w), last = load(basis.column<Stored>(count - 1));
        for (int j = 0; j < width(); ++j) {
          const Pack conjugated = conjugate(load(basis.column<Stored>(first + j)));
          with_w[j] += conjugated * operand;
          with_last[j] += conjugated * last;
        }
        norm += conjugate(operand) * operand;
      });
      for (int j = 0; j < width(); ++j) {
        sums[first + j] += sum_of(with_w[j]);
        sums[count + first + j] += sum_of(with_last[j]);
      }
      if (first == 0) sums[count + count] += sum_of(norm);
    });
}

// It starts from the last rows, which the projection has just left in the cache.
template <class Stored>
void combine_columns(const BasisView basis, const Combination combination) {
  Scalar *const out = combination.out;
  for (Count end = basis.rows; end > 0; end -= kCachedRows) {
    const Rows rows{std::max<Count>(0, end - kCachedRows), end};
    if (!combination.base) std::fill(out + rows.begin, out + end, Scalar(0));
    const Scalar *base = combination.base ? combination.base : out;
    for_each_group(combination.count, [&](int first, auto width) {
      Pack coefficient[width()];
      for (int j = 0; j < width(); ++j) coefficient[j] = broadcast(combination.coefficient[first + j]);
      for_each_pack(rows, [&](auto load, auto store) {
        Pack sum = load(base);
        for (int j = 0; j < width(); ++j) sum += coefficient[j] * load(basis.column<Stored>(first + j));
        store(out, sum);
      });
      base = out;
    });
    for_each_pack(rows, [&](auto load, auto store) {
      if (combination.column == Combination::kNoColumn) return store(out, load(base) * combination.scale);
      Stored *const column = basis.column<Stored>(combination.column);
      store(column, load(base) * combination.scale);
      store(out, load(column));
    });
  }
}

} // namespace

void project(const BasisView &basis, int count, const Scalar *w, SumsView sums) {
  with_precision(basis.precision, [&](auto stored) {
    run_vectorised([&] { project_columns<decltype(stored)>(basis, count, w, sums.on_executor); });
  });
  std::copy_n(sums.on_executor, sums.count, sums.on_host);
}

void combine(const BasisView &basis, const Combination &combination) {
  with_precision(basis.precision,
                 [&](auto stored) { run_vectorised([&] { combine_columns<decltype(stored)>(basis, combination); }); });
}

} // namespace slant::host
