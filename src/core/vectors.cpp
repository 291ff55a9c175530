#include "core/vectors.hpp"

#include "core/reduce.hpp"
#include "core/summing_loop.hpp"

namespace slant {

void multiply_by_identity(const Executor &exec, Count n, const Product &product) {
  if (!exec.on_device() && product.dots.sums.count == 0) {
    const Product p = product; // which no store can change
    for (Count i = 0; i < n; ++i) RowEnding::finish(p, i, RowEnding::load(p, i), p.x[i], nullptr);
    return;
  }
  run_pass<Dots::kAll>(
      exec, {n, Direction::Backward, product.dots.sums}, SLANT_LAMBDA(SummingLoop<Dots::kAll> loop) {
        loop([=](Count i, Scalar *terms) {
          FusedEnding::finish(product, i, FusedEnding::load(product, i), product.x[i], terms);
        });
      });
}

void take_dots(const Executor &exec, Count n, const Scalar *y, const Dots &dots) {
  if (dots.sums.count == 0) return;
  run_pass<Dots::kAll>(
      exec, {n, Direction::Backward, dots.sums}, SLANT_LAMBDA(SummingLoop<Dots::kAll> loop) {
        loop([=](Count i, Scalar *terms) {
          FusedEnding::add_terms(dots, y[i], dots.u ? dots.u[i] : Scalar(0), dots.w ? dots.w[i] : Scalar(0), terms);
        });
      });
}

void finish_in_second_pass(const Executor &exec, Count n, const Product &product) {
  if (!product.changes_rows()) take_dots(exec, n, product.y, product.dots);
  else multiply_by_identity(exec, n, {product.y, nullptr, product.y, 1, product.weights, product.dots, product.base});
}

Real largest_magnitude(const Executor &exec, Count n, const Scalar *x) {
  return largest_of(
      exec, n, SLANT_LAMBDA(Count i) { return magnitude(x[i]); });
}

void fill_with_noise(const Executor &exec, Count n, Count first, Scalar *x) {
  for_each(
      exec, n, SLANT_LAMBDA(Count i) { x[i] = Real(scramble(std::uint32_t(first + i) + 1)) * Real(0x1p-31) - 1; });
}

std::optional<Scalar> invert_diagonal(const Executor &exec, Count n, Scalar *values, bool takes_magnitudes,
                                      Real for_zero) {
  for_each(
      exec, n, SLANT_LAMBDA(Count i) {
        values[i] = is_zero(values[i]) ? for_zero : reciprocal(takes_magnitudes ? magnitude(values[i]) : values[i]);
      });
  const int varies = largest_of(
      exec, n, SLANT_LAMBDA(Count i) { return int(values[i] != values[0]); });
  return n == 0 || varies ? std::nullopt : std::optional(fetch(exec, values));
}

} // namespace slant
