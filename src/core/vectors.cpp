#include "core/vectors.hpp"

#include "core/summing_loop.hpp"

namespace slant {

void multiply_by_identity(const Executor &exec, Count n, const Product &product) {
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
  if (product.weights.is_identity()) take_dots(exec, n, product.y, product.dots);
  else multiply_by_identity(exec, n, {product.y, nullptr, product.y, 1, product.weights, product.dots});
}

void start_from_addend(const Executor &exec, Count n, const Product &product) {
  if (!product.addend) exec.zero(product.y, n * sizeof(Scalar));
  else if (product.addend != product.y) exec.copy(product.y, product.addend, n * sizeof(Scalar));
}

void fill_with_noise(const Executor &exec, Count n, Count first, Scalar *x) {
  for_each(
      exec, n, SLANT_LAMBDA(Count i) { x[i] = Real(scramble(std::uint32_t(first + i) + 1)) * Real(0x1p-31) - 1; });
}

Weights weights_from(const Executor &exec, Count n, const Scalar *values, Sums &sums) {
  constexpr int kDifferent = 0, kFirst = 1;
  run_pass<2>(
      exec, {n, Direction::Forward, sums.expect(2)}, SLANT_LAMBDA(SummingLoop<2> loop) {
        loop([=](Count i, Scalar *terms) {
          if (values[i] != values[0]) terms[kDifferent] += 1;
          if (i == 0) terms[kFirst] += values[0];
        });
      });
  const Scalar *const found = sums.wait();
  return is_zero(found[kDifferent]) ? Weights{nullptr, found[kFirst]} : Weights{values};
}

} // namespace slant
