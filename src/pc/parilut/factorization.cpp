#include "pc/parilut/factorization.hpp"

#include "pc/parilut/candidates.hpp"
#include "pc/parilut/default_order.hpp"
#include "pc/parilut/elimination.hpp"
#include "pc/parilut/probe.hpp"
#include "pc/parilut/threshold.hpp"

#include <algorithm>

namespace slant {
namespace {

// The scaled matrix has entries of size one, so fixed-point steps that still change an entry by as much are not
// converging.
constexpr Real kLargestChange = 1;
// Factors are trusted if so many steps of GMRES leave at most this share of a residual.
constexpr int kQuickProbe = 2;
constexpr Real kTrusted = 0.25;
// A pattern is kept until an entry of the scaled matrix has moved by this much.
constexpr Real kLargestDrift = 0.25;

// `fill` times the entries of each of the matrix's triangles, both with the diagonal. L does not store its own.
Tally budget_for(const Executor &exec, const Split &matrix, Real fill) {
  const Tally entries = count_entries(exec, matrix);
  const Count n = matrix.rows;
  const auto times_fill = [&](Count count) { return std::max(n, Count(std::min(double(fill) * double(count), 1e18))); };
  return {{times_fill(entries.of[kLower] + n) - n, times_fill(entries.of[kUpper])}};
}

FactorizationSettings completed(const Executor &exec, const Csr &matrix, FactorizationSettings settings) {
  if (settings.domain_size == 0) settings.domain_size = domain_size_for(exec, matrix);
  if (!settings.stages)
    settings.stages = settings.domain_size < matrix.rows ? stages_for(exec, matrix) : Stages::Natural;
  return settings;
}

const Index *order(const Executor &exec, const Csr &matrix, Index size, Stages stages, Ordering &ordering) {
  ordering = order_points(exec, matrix, 1, size, stages);
  return ordering.position.data();
}

} // namespace

Factorization::Factorization(const Executor &exec, const Csr &matrix, const FactorizationSettings &settings,
                             PhaseLog log)
    : exec_(exec), settings_(completed(exec, matrix, settings)), log_(std::move(log)),
      matrix_(exec, matrix, order(exec, matrix, settings_.domain_size, stages(), ordering)) {
  restrictions_ = restrict_fill(exec, ordering);
}

template <class Work>
auto Factorization::in_phase(Phase phase, const Work &work) const {
  struct Logged {
    const PhaseLog &log;
    Phase phase;
    ~Logged() { log(phase, false); }
  };
  log_(phase, true);
  const Logged logged{log_, phase};
  return work();
}

std::optional<Index> Factorization::update(const Csr &matrix) {
  transposed_triangles.reset();
  const Real drift = in_phase(Phase::Scale, [&] {
    matrix_.load(matrix, settings_.shift, settings_.scales);
    return matrix_.drift();
  });
  kept_pattern_ = triangles && !failed_ && drift <= kLargestDrift && reuse_pattern();
  if (!kept_pattern_) {
    matrix_.remember_sizes();
    if (settings_.ends_exactly) factor_with_safeguards();
    else take_steps(Route::FixedPoint), schedule(), hand_over();
  }
  return failed_ ? std::optional(fetch(exec_, ordering.point.data() + *failed_)) : std::nullopt;
}

bool Factorization::reuse_pattern() {
  if (!settings_.ends_exactly) return false;
  eliminate();
  hand_over();
  return probed(kQuickProbe) <= std::max(kTrusted, Real(1.1) * first_probe_) && !failed_;
}

void Factorization::factor_with_safeguards() {
  const auto complete = [&] {
    schedule();
    eliminate();
    hand_over();
    first_probe_ = probed(kQuickProbe);
    return first_probe_ <= kTrusted;
  };
  if (take_steps(Route::FixedPoint) <= kLargestChange && complete()) return;
  take_steps(Route::ExactSteps);
  if (complete()) return;

  // The basis of this longer probe takes about twice the memory of the factors.
  const auto steps = int(std::clamp<Count>(3 * factor_entries() / std::max(matrix_.view().rows, 1), 8, 30));
  const Real with_fill = probed(steps);
  OwnedSplit filled = std::move(factors_);
  take_steps(Route::Ilu0);
  complete();
  if (probed(steps) <= with_fill && !failed_) return;
  factors_ = std::move(filled);
  route_ = Route::ExactSteps;
  complete();
}

// Returns the largest change in the last fixed-point step.
Real Factorization::take_steps(Route route) {
  const Split matrix = matrix_.view();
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
  in_phase(Phase::Eliminate, [&] { eliminate_exactly(exec_, matrix_.view(), factors_, elimination_order_.data()); });
}

// Gives the values to the sweep engine, unless a pivot has failed.
void Factorization::hand_over() {
  in_phase(Phase::Schedule, [&] {
    failed_ = first_failed_row(exec_, factors_.view());
    if (failed_) return;
    const Buffer<Scalar> values = matrix_.unscaled_triangles(factors_.view());
    const Csr unscaled = factors_.view().with_values(values.data());
    failed_ = triangles->fill(unscaled, unscaled, {});
  });
}

// More than one if the factors have failed.
Real Factorization::probed(int steps) {
  return failed_ ? 2 : in_phase(Phase::Probe, [&] { return probe(exec_, matrix_, ordering, *triangles, steps); });
}

std::optional<Index> Factorization::prepare_transpose(const Csr &) {
  const Buffer<Scalar> values = matrix_.unscaled_triangles(factors_.view());
  const OwnedCsr flipped = transposed(exec_, factors_.view().with_values(values.data()));
  transposed_triangles.emplace(exec_, schedule_sweeps(exec_, flipped.view(), ordering, Coupling::Wait, true), 1,
                               settings_.precision);
  return transposed_triangles->fill(flipped.view(), flipped.view(), {});
}

Real Factorization::residual() const {
  return relative_residual(exec_, matrix_.view(), factors_.view(), restrictions_);
}

} // namespace slant
