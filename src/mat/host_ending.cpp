#include "mat/host_ending.hpp"

#include "core/simd.hpp"

namespace slant::host {
namespace {

Scalar dot(const Scalar *a, const Scalar *b, Count begin, Count end, bool conjugates) {
  constexpr int kPacks = 4; // so that one addition need not wait for the other
  Pack partial[kPacks] = {};
  Count i = begin;
  if (!a || !b) return 0;
  for (; i + kPacks * kPackSize <= end; i += kPacks * kPackSize)
    for (int p = 0; p < kPacks; ++p) {
      const Pack left = load_pack(a + i + p * kPackSize);
      partial[p] += (conjugates ? conjugate(left) : left) * load_pack(b + i + p * kPackSize);
    }
  Scalar sum = sum_of((partial[0] + partial[1]) + (partial[2] + partial[3]));
  for (; i < end; ++i) sum += (conjugates ? conjugate(a[i]) : a[i]) * b[i];
  return sum;
}

} // namespace

void Ending::finish_rows(Count end) {
  const Count begin = std::exchange(done_, end);
  const Weights weights = product_.weights;
  const Dots dots = product_.dots;
  const Scalar *const base = product_.base;
  Scalar *const y = product_.y;
  run_vectorised([&] {
    for (Count i = begin; !weights.is_identity() && i < end; ++i) y[i] = weights[i] * y[i];
    for (Count i = begin; base && i < end; ++i) y[i] += base[i];
    const Scalar *const pairs[Dots::kAll][2] = {{dots.u, y}, {y, y}, {dots.u, dots.u}, {dots.w, y}, {dots.w, dots.u}};
    for (int k = 0; k < dots.sums.count; ++k)
      sums_[k] += dot(pairs[k][0], pairs[k][1], begin, end, dots.conjugates || k == Dots::kYY || k == Dots::kUU);
  });
}

void Ending::complete(Count rows) {
  if (is_fused_) finish_rows(rows);
  for (int k = 0; k < product_.dots.sums.count; ++k) product_.dots.sums.set(k, sums_[k]);
}

} // namespace slant::host
