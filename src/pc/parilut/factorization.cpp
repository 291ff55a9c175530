#include "pc/parilut/factorization.hpp"

#include "pc/parilut/candidates.hpp"
#include "pc/parilut/default_order.hpp"
#include "pc/parilut/elimination.hpp"
#include "pc/parilut/probe.hpp"
#include "pc/parilut/threshold.hpp"
#include "sparse/blocks.hpp"
#include "sparse/transpose.hpp"

#include <algorithm>

namespace slant {
namespace {

// The scaled matrix has entries of size one, so fixed-point steps that still change an entry by as much are not
// converging.
constexpr Real kLargestChange = 1;
// Factors are trusted if so many steps of GMRES leave at most this share of a residual.
constexpr int kQuickProbe = 2;
constexpr Real kTrusted = 0.25;
// Stable factors amplify a preconditioned vector by at most this much.
constexpr Real kMostAmplification = 300;
// A pattern is kept until it leaves out this many times more than it did, each time relative to the best.
constexpr Real kMostRegret = 1.5;

// `fill` times the entries of each of the matrix's triangles, both with the diagonal. L does not store its own.
Tally budget_for(const Executor &exec, const Split &matrix, Real fill) {
  const Tally entries = count_entries(exec, matrix);
  const Count n = matrix.rows;
  const auto times_fill = [&](Count count) { return std::max(n, Count(std::min(double(fill) * double(count), 1e18))); };
  return {{times_fill(entries.of[kLower] + n) - n, times_fill(entries.of[kUpper])}};
}

// Away from zero, and with complex numbers also towards the side on which the matrix is damped.
std::vector<Scalar> directions_for([[maybe_unused]] Scalar signed_sum) {
#ifdef PETSC_USE_COMPLEX
  return {Scalar(0, imaginary_part(signed_sum) < 0 ? -1 : 1), 1};
#else
  return {1};
#endif
}

FactorizationSettings completed(const Executor &exec, const Csr &matrix, FactorizationSettings settings) {
  if (settings.domain_size == 0) settings.domain_size = domain_size_for(exec, matrix);
  if (!settings.stages)
    settings.stages = settings.domain_size < matrix.rows ? stages_for(exec, matrix) : Stages::Natural;
  return settings;
}

} // namespace

Factorization::Factorization(const Executor &exec, const Csr &matrix, const FactorizationSettings &settings,
                             PhaseLog<Phase> log)
    : SweepPlan(exec), given_(settings), log_(std::move(log)) {
  analyse(matrix);
}

void Factorization::analyse(const Csr &matrix) {
  triangles.reset();
  settings_ = completed(exec_, matrix, given_);
  ordering = order_points(exec_, matrix, 1, settings_.domain_size, stages());
  matrix_.emplace(exec_, matrix, ordering.position.data());
  restrictions_ = restrict_fill(exec_, ordering);
}

// Where pivots fail within blocks, it factors the matrix divided by its diagonal blocks, whose own diagonal is all
// ones.
std::optional<Index> Factorization::update(const Csr &matrix) {
  transposed_triangles.reset();
  if (blocks_) {
    if (const auto failed = blocks_->update(matrix)) return failed;
    return factor(blocks_->triangles->divided_matrix(Operation::Plain).view());
  }
  const std::optional<Index> failed = factor(matrix);
  if (!failed || !settings_.ends_exactly) return failed;

  GaussSeidelSettings pivots;
  pivots.block = settings_.fallback_block;
  pivots.repairs = false;
  if (pivots.block == GaussSeidelSettings::kDetectBlock) pivots.block = detect_block_size(exec_, ShortRows(matrix));
  if (pivots.block == 1 || matrix.rows % pivots.block != 0) return failed;
  GaussSeidel blocks(exec_, matrix, pivots);
  if (blocks.update(matrix)) return failed;
  const OwnedCsr divided = blocks_.emplace(std::move(blocks)).triangles->divided_matrix(Operation::Plain);
  analyse(divided.view());
  return factor(divided.view());
}

std::optional<Index> Factorization::factor(const Csr &matrix) {
  const bool was_symmetric = is_symmetric_;
  in_phase(Phase::Scale, [&] {
    matrix_->load(matrix, settings_.shift, settings_.scales);
    is_symmetric_ = settings_.ends_exactly && matrix_->is_symmetric();
  });
  kept_pattern_ = triangles && !failed_ && (was_symmetric || !is_symmetric_) && reuse_pattern();
  if (!kept_pattern_) {
    displacement_ = 0;
    if (settings_.ends_exactly) factor_with_safeguards();
    else take_steps(Route::FixedPoint), schedule(), hand_over();
  }
  return failed_ ? std::optional(fetch(exec_, ordering.point.data() + *failed_)) : std::nullopt;
}

// A last resort is not kept, since the new matrix may not need one.
bool Factorization::reuse_pattern() {
  if (!settings_.ends_exactly || route_ == Route::Ilu0 || !is_zero(displacement_)) return false;
  eliminate();
  hand_over();
  return !failed_ && regret_of_pattern() <= kMostRegret * std::max<Real>(1, first_regret_) &&
         probed(kQuickProbe) <= std::max(kTrusted, Real(1.1) * first_probe_) && is_stable();
}

// Waves reflect where a block was cut, which no probe of the block shows. Half their mass term damps them.
Scalar Factorization::damping_of_cut_waves() const {
  constexpr Real kLeastAbsorption = 1e-6; // of the mass term; less is the rounding of a Hermitian matrix's sum
  constexpr Real kMostMass = 2;           // of the diagonal; more comes from an uneven scaling
  if (std::is_same_v<Scalar, Real> || !settings_.is_cut || !is_symmetric_) return 0;
  const Scalar sum = matrix_->signed_sum();
  const Real mass = -real_part(sum), rows = Real(matrix_->view().rows);
  if (!(mass > 0 && mass < kMostMass * rows && std::abs(imaginary_part(sum)) > kLeastAbsorption * mass)) return 0;
  return directions_for(sum).front() * (mass / (2 * rows));
}

void Factorization::factor_with_safeguards() {
  const Scalar damping = damping_of_cut_waves();
  const auto take_damped_steps = [&](Route route) {
    if (!is_zero(damping)) matrix_->displace_diagonal(displacement_ = damping);
    return take_steps(route);
  };
  const auto is_trusted = [&] {
    complete();
    return (first_probe_ = probed(kQuickProbe)) <= kTrusted && is_stable();
  };
  if (!(take_damped_steps(Route::FixedPoint) <= kLargestChange && is_trusted()) &&
      !(take_damped_steps(Route::ExactSteps), is_trusted()))
    choose_among_last_resorts();
  if (!failed_) first_regret_ = regret_of_pattern();
}

// Starts from the factors of exact steps. Among stable ones, the best in a longer probe wins. A displaced diagonal is
// the remedy of Manteuffel, Math. Comp. 34(150), 1980, and an imaginary displacement damps waves, as in Erlangga, Vuik
// and Oosterlee, Appl. Numer. Math. 50, 2004.
void Factorization::choose_among_last_resorts() {
  constexpr Real kHandicap = 2, kUnusable = 3, kGood = 0.02;
  // The basis of this longer probe takes about twice the memory of the factors.
  const auto steps = int(std::clamp<Count>(3 * factor_entries() / std::max(matrix_->view().rows, 1), 8, 30));
  struct {
    Real score = kUnusable;
    Route route = Route::ExactSteps;
    Scalar displacement = 0;
    OwnedSplit factors;
  } best;
  const auto compete = [&] {
    // A random residual has little of the smooth error that a displacement leaves, so that must win clearly.
    const Real score = is_stable() ? probed(steps) * (is_zero(displacement_) ? 1 : kHandicap) : kUnusable;
    if (score < best.score) best = {score, route_, displacement_, std::move(factors_)};
    return score;
  };
  const auto attempt = [&](Route route, Scalar displacement) {
    matrix_->displace_diagonal(displacement_ = displacement);
    take_steps(route);
    complete();
    return compete();
  };

  const bool has_failed = failed_.has_value();
  const Real first_amount = std::max(Real(0.005), 3 * magnitude(displacement_));
  compete();
  attempt(Route::Ilu0, 0);
  if (has_failed && failed_) return; // a missing pivot is the matrix's fault, and a displacement would hide it
  for (const Scalar direction : directions_for(matrix_->signed_sum())) {
    Real last = kUnusable;
    for (Real amount = first_amount; amount < (best.score < kUnusable ? 10 : 1e6) && best.score > kGood; amount *= 3) {
      const Real score = attempt(Route::ExactSteps, direction * amount);
      if (score >= last && last < kUnusable) break;
      last = score;
    }
  }
  if (best.score == kUnusable) return; // even dominant factors have failed, so a value is not finite
  factors_ = std::move(best.factors);
  route_ = best.route;
  matrix_->displace_diagonal(displacement_ = best.displacement);
  complete();
  first_probe_ = probed(kQuickProbe);
}

// Gives the pattern its exact values. A symmetric pattern makes them symmetric if the matrix is, as CG needs.
void Factorization::complete() {
  if (is_symmetric_) in_phase(Phase::Filter, [&] { factors_ = mirrored(exec_, factors_.view()); });
  schedule();
  eliminate();
  if (!is_zero(displacement_)) matrix_->displace_diagonal(0); // probes are of the true matrix
  hand_over();
}

// Returns the largest change in the last fixed-point step.
Real Factorization::take_steps(Route route) {
  const Split matrix = matrix_->view();
  const Tally budget = budget_for(exec_, matrix, settings_.fill);
  Real change = 0;
  route_ = route;
  triangles.reset();
  factors_ = {};
  factors_ = in_phase(Phase::FixedPoint, [&] { return initial_factors(exec_, matrix); });
  if (settings_.fill < 1) keep_best(budget);
  for (int step = 0; step < settings_.steps && route != Route::Ilu0; ++step) {
    if (route == Route::ExactSteps) {
      if (exec_.on_device()) schedule();
      eliminate();
      triangles.reset();
    }
    in_phase(Phase::Candidates,
             [&] { factors_ = find_candidates(exec_, matrix, factors_.view(), restrictions_, budget); });
    keep_best(budget);
    if (route == Route::FixedPoint)
      in_phase(Phase::FixedPoint, [&] { change = iterate_fixed_point(exec_, matrix, factors_); });
  }
  return change;
}

void Factorization::keep_best(Tally budget) {
  const Cutoffs cutoffs = in_phase(Phase::Select, [&] { return Ranking(exec_, factors_.view()).cutoffs_for(budget); });
  in_phase(Phase::Filter, [&] { factors_ = filtered(exec_, factors_.view(), cutoffs); });
}

void Factorization::schedule() {
  in_phase(Phase::Schedule, [&] {
    triangles.reset();
    triangles.emplace(exec_, schedule_sweeps(exec_, factors_.view(), ordering, Coupling::Wait, true), 1,
                      settings_.precision);
    if (exec_.on_device()) elimination_order_ = triangles->schedule().points_by_depth(exec_);
  });
}

void Factorization::eliminate() {
  in_phase(Phase::Eliminate, [&] { eliminate_exactly(exec_, matrix_->view(), factors_, elimination_order_.data()); });
}

// Gives the values to the sweep engine, unless a pivot has failed.
void Factorization::hand_over() {
  in_phase(Phase::Schedule, [&] {
    failed_ = first_failed_row(exec_, factors_.view());
    if (failed_) return;
    const Buffer<Scalar> values = matrix_->unscaled_triangles(factors_.view());
    const Csr unscaled = factors_.view().with_values(values.data());
    failed_ = triangles->fill(unscaled, unscaled, {});
  });
}

// More than one if the factors have failed.
Real Factorization::probed(int steps) {
  return failed_ ? 2 : in_phase(Phase::Probe, [&] { return probe(exec_, *matrix_, ordering, *triangles, steps); });
}

bool Factorization::is_stable() {
  return !failed_ && in_phase(Phase::Probe, [&] { return amplification(exec_, *matrix_, ordering, *triangles); }) <=
                         kMostAmplification;
}

Real Factorization::regret_of_pattern() {
  const Split matrix = matrix_->view();
  return in_phase(Phase::Probe, [&] {
    return regret(exec_, matrix, factors_.view(), restrictions_, budget_for(exec_, matrix, settings_.fill));
  });
}

void Factorization::apply(Operation operation, const Scalar *r, Scalar *z) {
  if (!blocks_) return SweepPlan::apply(operation, r, z);
  if (z != r) exec_.copy(z, r, triangles->rows() * sizeof(Scalar));
  if (operation == Operation::Plain) blocks_->triangles->divide_by_pivots(operation, z);
  SweepPlan::apply(operation, z, z);
  if (operation != Operation::Plain) blocks_->triangles->divide_by_pivots(operation, z);
}

void Factorization::prepare_transpose() {
  const Buffer<Scalar> values = matrix_->unscaled_triangles(factors_.view());
  const Transpose transpose(exec_, factors_.view());
  const Buffer<Scalar> flipped_values = transpose.values_of(factors_.view().with_values(values.data()));
  const Csr flipped = transpose.pattern().with_values(flipped_values.data());
  transposed_triangles.emplace(exec_, schedule_sweeps(exec_, flipped, ordering, Coupling::Wait, true), 1,
                               settings_.precision);
  transposed_triangles->fill(flipped, flipped, {});
}

Real Factorization::residual() const {
  return relative_residual(exec_, matrix_->view(), factors_.view(), restrictions_);
}

} // namespace slant
