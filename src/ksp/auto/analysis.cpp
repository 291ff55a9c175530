#include "ksp/auto/analysis.hpp"

#include "core/reduce.hpp"
#include "core/vectors.hpp"
#include "sparse/blocks.hpp"

namespace slant::automatic {
namespace {

// A row whose sum is this share of its diagonal bounds Jacobi's condition number by about a hundred.
constexpr Real kMassShare = 0.02;
// The arithmetic mean of the rows' sizes over their harmonic one.
constexpr double kUnevenness = 1e6;

// By Weyl's law, with this share a 3D grid of so many points has about ten negative eigenvalues, and a 2D one more.
Real wave_share(Count rows) { return -std::pow(40 / Real(rows), Real(2) / 3); }

enum RowTerm {
  kNotFinite,
  kZero,
  kWithSum,
  kCoupled,
  kNoDiagonal,
  kNegative,
  kMass,
  kNegativeMass,
  kSize,
  kInverseSize,
  kRowTerms
};

Totals<double, kRowTerms> count_rows(const Executor &exec, Count rows, RowMeasuresView row, Real negative_share) {
  return sum_of(
      exec, rows, SLANT_LAMBDA(Count i) {
        Totals<double, kRowTerms> is{};
        is.of[kNotFinite] = !std::isfinite(row.size[i]);
        is.of[kZero] = row.size[i] == 0;
        is.of[kSize] = row.size[i], is.of[kInverseSize] = row.size[i] > 0 ? 1 / row.size[i] : 0;
        is.of[kWithSum] = !row.is_negligible(row.sum[i], i);
        is.of[kCoupled] = row.is_coupled(i);
        is.of[kNoDiagonal] = row.is_coupled(i) && row.lacks_diagonal(i);
        if (!row.is_coupled(i) || row.lacks_diagonal(i)) return is;
        const Real mass = real_part(quotient(row.sum[i], row.diagonal[i]));
        is.of[kNegative] = real_part(row.diagonal[i]) < 0;
        is.of[kMass] = mass >= kMassShare;
        is.of[kNegativeMass] = mass <= negative_share;
        return is;
      });
}

// One for each coupled row whose diagonal has the given sign, and else zero.
Buffer<Scalar> mark_primal_rows(const Executor &exec, Count rows, RowMeasuresView row, bool is_negative) {
  return tabulate<Scalar>(
      exec, rows, SLANT_LAMBDA(Count i) {
        const bool has_sign = !row.lacks_diagonal(i) && (real_part(row.diagonal[i]) < 0) == is_negative;
        return Scalar(Real(row.is_coupled(i) && has_sign));
      });
}

// Returns how many marks are left.
double unmark_rows_with_mass(const Executor &exec, Count rows, RowMeasuresView row, Scalar *mark) {
  for_each(
      exec, rows, SLANT_LAMBDA(Count i) {
        if (!is_zero(mark[i]) && real_part(quotient(row.sum[i], row.diagonal[i])) >= kMassShare) mark[i] = 0;
      });
  return sum_of(
      exec, rows, SLANT_LAMBDA(Count i) { return double(real_part(mark[i])); });
}

// Scaled so that every row weighs about the same in u' A v.
Buffer<Scalar> balanced_noise(const Executor &exec, Count rows, Count seed, const Real *size) {
  Buffer<Scalar> noise(exec, rows);
  Scalar *const value = noise.data();
  fill_with_noise(exec, rows, seed, value);
  for_each(
      exec, rows, SLANT_LAMBDA(Count i) { value[i] = value[i] * (size[i] > 0 ? 1 / std::sqrt(size[i]) : 0); });
  return noise;
}

// Of v' A u and u' A v: the difference of the real parts, the difference and the sum of the imaginary ones, and the sum
// of the squares of their terms.
Totals<double, 4> compare_forms(const Executor &exec, Count rows, const Scalar *u, const Scalar *v, const Scalar *au,
                                const Scalar *av) {
  return sum_of(
      exec, rows, SLANT_LAMBDA(Count i) {
        const Scalar one = v[i] * au[i], other = u[i] * av[i];
        return Totals<double, 4>{{real_part(one - other), imaginary_part(one - other), imaginary_part(one + other),
                                  squared_magnitude(one) + squared_magnitude(other)}};
      });
}

// Another constant between -1 and 1 for each field.
Buffer<Scalar> constants_of_fields(const Executor &exec, Count rows, int fields) {
  return tabulate<Scalar>(
      exec, rows, SLANT_LAMBDA(Count i) { return Scalar(Real(2 * (i % fields)) / Real(fields - 1) - 1); });
}

// Those in which the image of a vector is not small, and far larger than that of the ones.
double count_rows_far_from_null(const Executor &exec, Count rows, RowMeasuresView row, const Scalar *image) {
  constexpr Real kSmallShare = 0.02, kFarLarger = 10;
  return sum_of(
      exec, rows, SLANT_LAMBDA(Count i) {
        return double(magnitude(image[i]) > std::max(kSmallShare * row.size[i], kFarLarger * magnitude(row.sum[i])));
      });
}

} // namespace

Analysis::Analysis(const Executor &exec, Ranks &ranks, const Share &matrix, int block)
    : exec_(exec), ranks_(ranks), share_(matrix) {
  OperatorSettings settings;
  settings.block = block > 1 || matrix.corner.entries == 0 ? block : detect_block_size(exec, ShortRows(matrix.corner));
  settings.propagates_nan = false; // the norms do
  product_.emplace(exec, ranks, matrix, settings);
  traits_.block = block > 1 ? block : confirm_blocks(exec, ranks, matrix, settings.block);
  const auto [rows, entries] = ranks.totals(matrix.corner.rows, matrix.corner.entries + matrix.outside->size());
  traits_.rows = Count(rows), traits_.entries = Count(entries);
  find_traits();
  traits_.fields = block > 1 ? block : count_fields();
}

// The rows of a dense block may also be nodes of one field, as in a discontinuous element. A constant for each of them
// is then far from the null space, although a common one is near it.
int Analysis::count_fields() {
  const Index rows = share_.corner.rows;
  for (int fields = traits_.block; fields > 1; --fields) {
    if (traits_.block % fields != 0) continue;
    const Buffer<Scalar> constants = constants_of_fields(exec_, rows, fields);
    Buffer<Scalar> image(exec_, rows);
    ranks_.check();
    product_->apply({constants.data(), nullptr, image.data()});
    const double far = ranks_.total(count_rows_far_from_null(exec_, rows, measures_.view(), image.data()));
    if (far <= double(traits_.rows) / 2) return fields;
  }
  return 1;
}

void Analysis::update(const Share &matrix) {
  share_ = matrix;
  product_->update(matrix);
  find_traits();
}

// For real u and v, v' A u equals u' A v if A is symmetric, and its conjugate if A is Hermitian.
void Analysis::find_traits() {
  constexpr Count kOtherSeed = Count(1) << 31;
  const Index rows = share_.corner.rows;
  measures_ = measure_rows(exec_, ranks_, share_);
  const Buffer<Scalar> u = balanced_noise(exec_, rows, ranks_.seed(), measures_.size.data());
  const Buffer<Scalar> v = balanced_noise(exec_, rows, ranks_.seed() + kOtherSeed, measures_.size.data());
  Buffer<Scalar> au(exec_, rows), av(exec_, rows);
  ranks_.check();
  product_->apply({u.data(), nullptr, au.data()});
  product_->apply({v.data(), nullptr, av.data()});

  const auto form = compare_forms(exec_, rows, u.data(), v.data(), au.data(), av.data());
  const auto [real_gap, imaginary_gap, imaginary_sum, squares] = ranks_.totals(form[0], form[1], form[2], form[3]);
  const double noise = std::sqrt(std::numeric_limits<Real>::epsilon() * squares);
  traits_.is_symmetric = std::hypot(real_gap, imaginary_gap) <= noise;
  traits_.is_hermitian = std::hypot(real_gap, imaginary_sum) <= noise;

  const auto own = count_rows(exec_, rows, measures_.view(), wave_share(traits_.rows));
  const auto [not_finite, zero, with_sum, coupled] =
      ranks_.totals(own[kNotFinite], own[kZero], own[kWithSum], own[kCoupled]);
  const auto [no_diagonal, negative, mass, negative_mass] =
      ranks_.totals(own[kNoDiagonal], own[kNegative], own[kMass], own[kNegativeMass]);
  const auto [sizes, inverse_sizes] = ranks_.totals(own[kSize], own[kInverseSize]);
  const double positive = coupled - no_diagonal - negative;
  traits_.is_finite = not_finite == 0;
  traits_.has_zero_row = zero > 0;
  traits_.annihilates_constants = with_sum == 0;
  traits_.has_uneven_rows = sizes / double(traits_.rows) * inverse_sizes / double(traits_.rows) > kUnevenness;
  traits_.is_negative = negative > positive;
  traits_.without_diagonal = coupled > 0 ? no_diagonal / coupled : 0;
  traits_.with_opposed_diagonal = coupled > 0 ? std::min(negative, positive) / coupled : 0;
  traits_.with_mass = coupled > 0 ? mass / coupled : 1;
  traits_.with_negative_mass = coupled > 0 ? negative_mass / coupled : 0;
  traits_.has_primal_mass = traits_.is_saddle_point() && has_primal_mass(std::max(negative, positive));
}

// A constant pressure has no gradient, so a primal row's sum is that of the definite block. Most sums must show a mass,
// and the other rows must lean on those, as the corners of quadratic elements do. If they sum to zero among themselves,
// they are a Laplacian beside the elements' bubbles.
bool Analysis::has_primal_mass(double primal_rows) {
  constexpr double kMostWithoutMass = 0.4, kMostInLaplacian = 0.01;
  const Index rows = share_.corner.rows;
  RowMeasuresView row = measures_.view();
  Buffer<Scalar> marks = mark_primal_rows(exec_, rows, row, traits_.is_negative), partial_sums(exec_, rows);
  const auto share_left = [&] {
    return ranks_.total(unmark_rows_with_mass(exec_, rows, row, marks.data())) / primal_rows;
  };
  if (share_left() > kMostWithoutMass) return false;
  product_->apply({marks.data(), nullptr, partial_sums.data()});
  row.sum = partial_sums.data();
  return share_left() <= kMostInLaplacian;
}

} // namespace slant::automatic
