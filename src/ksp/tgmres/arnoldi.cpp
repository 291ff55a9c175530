#include "ksp/tgmres/arnoldi.hpp"

#include <algorithm>
#include <limits>

namespace slant {
namespace {

constexpr Real kEpsilon = std::numeric_limits<Real>::epsilon();
// A difference of squares below this share has lost a third of its digits.
const Real kCancellation = std::cbrt(kEpsilon);
// A rest below this share of the squared norm is the rounding error of the first pass.
constexpr Real kNoise = 4 * kEpsilon * kEpsilon;

} // namespace

void Arnoldi::reserve(const Executor &exec, Count rows, int columns, Precision precision) {
  basis_.reserve(exec, rows, columns, precision);
  size_ = 0;
}

void Arnoldi::start(Real norm) {
  size_ = 0;
  rest_ = norm;
}

void Arnoldi::extend(const Scalar *w, Scalar *v) {
  basis_.combine({size_, update_.data(), w, 1 / rest_, v, size_});
  ++size_;
  defect_.resize(std::size_t(size_) * (size_ + 1) / 2);
  update_.resize(size_);
}

// One pass over the basis and one reduction. Sets update_ to -h.
Arnoldi::Squares Arnoldi::measure(const Scalar *w, const AddUp &add_up) {
  const int count = size_;
  Scalar *const sums = basis_.project(count, w);
  if (add_up) add_up(sums, 2 * count + 1);

  const Scalar *const c = sums, *const gram_column = sums + count;
  Scalar *const newest = defect_.data() + std::size_t(count - 1) * count / 2;
  std::copy_n(gram_column, count, newest);
  newest[count - 1] = real_part(newest[count - 1]) - 1;

  const Scalar *entry = defect_.data();
  for (int j = 0; j < count; ++j, ++entry) {
    Scalar sum = 0;
    for (int i = 0; i < j; ++i, ++entry) {
      update_[i] += *entry * c[j];
      sum += conjugate(*entry) * c[i];
    }
    update_[j] = sum + *entry * c[j] - c[j];
  }
  Squares squares{real_part(gram_column[count]), real_part(gram_column[count])};
  for (int j = 0; j < count; ++j) squares.rest += real_part(conjugate(c[j]) * update_[j]);
  return squares;
}

void Arnoldi::project(Scalar *w, Scalar h[], const AddUp &add_up) {
  Squares squares = measure(w, add_up);
  for (int j = 0; j < size_; ++j) h[j] = -update_[j];
  if (!std::isfinite(squares.whole)) {
    squares.rest = squares.whole;
  } else if (squares.rest <= kCancellation * squares.whole) {
    const Real noise = kNoise * squares.whole;
    basis_.combine({size_, update_.data(), w, 1, w});
    squares = measure(w, add_up);
    for (int j = 0; j < size_; ++j) h[j] -= update_[j];
    if (squares.rest <= kCancellation * squares.whole || squares.rest <= noise) squares.rest = 0;
    ++second_passes_;
  }
  h[size_] = rest_ = std::sqrt(squares.rest);
}

} // namespace slant
