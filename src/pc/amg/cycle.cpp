// The cycle of a Hierarchy, and the probe that guards it.
#include "core/vectors.hpp"
#include "pc/amg/hierarchy.hpp"

#include <algorithm>

namespace slant::amg {
namespace {

// From this level on, launches take longer than the kernels do.
constexpr std::size_t kFirstReplayed = 2;

} // namespace

void Hierarchy::cycle(Operation operation, std::size_t depth, const Scalar *b, Scalar *x, bool from_zero) {
  Level &level = levels_[depth];
  if (level.inverse) return level.inverse->apply(operation, b, x);

  smooth_level(operation, depth, b, x, from_zero);
  if (level.coarsening) {
    Level &next = levels_[depth + 1];
    level.matrix->apply(operation, {x, b, level.scratch.data(), -1});
    level.coarsening->restrict(operation, level.scratch.data(), next.b.data());
    if (depth + 1 == first_small_ && operation == Operation::Plain && small_levels_) small_levels_->run();
    else solve_coarse(operation, depth + 1);
    level.coarsening->prolong(operation, next.x.data(), x);
  }
  smooth_level(operation, depth, b, x, false);
}

// Frozen ghosts halve the exchanges of a visit, so two visits cost the messages of one. That is safe on a stencil that
// has boxes, since it is diagonally dominant and its shares are compact.
void Hierarchy::smooth_level(Operation operation, std::size_t depth, const Scalar *b, Scalar *x, bool from_zero) {
  Level &level = levels_[depth];
  if (level.sweeps) return level.sweeps->smooth(operation, *level.matrix, b, x, from_zero, level.scratch.data());
  const bool freezes_ghosts = depth > 0 && visits(1) > 1 && level.is_scalar_stencil();
  level.smoother->smooth(operation, *level.matrix, b, x, from_zero, level.scratch.data(), freezes_ghosts);
}

void Hierarchy::solve_coarse(Operation operation, std::size_t depth) {
  Level &level = levels_[depth];
  for (int visit = 0; visit < visits(depth); ++visit)
    cycle(operation, depth, level.b.data(), level.x.data(), visit == 0);
}

int Hierarchy::visits(std::size_t depth) const {
  if (depth == 0 || levels_[depth].inverse) return 1;
  return context_.settings.cycle == Cycle::W || (depth == 1 && visits_twice_) ? 2 : 1;
}

void Hierarchy::apply(Operation operation, const Scalar *r, Scalar *z) {
  Level &finest = levels_.front();
  Weights before = Scaling::weights(scaling_.left), after = Scaling::weights(scaling_.right);
  if (operation != Operation::Plain) std::swap(before, after);
  if (r == z || !before.is_identity()) {
    multiply_by_identity(context_.exec, finest.rows, {r, nullptr, finest.b.data(), 1, before});
    r = finest.b.data();
  }
  cycle(operation, 0, r, z, true);
  if (!after.is_identity()) multiply_by_identity(context_.exec, finest.rows, {z, nullptr, z, 1, after});
}

// A graph cannot hold messages.
void Hierarchy::replay_small_levels() {
  for (first_small_ = kFirstReplayed; first_small_ + 1 < levels_.size(); ++first_small_)
    if (levels_[first_small_].size.ranks == 1)
      return void(small_levels_.emplace(context_.exec, [this] { solve_coarse(Operation::Plain, first_small_); }));
}

// Boxes interpolate poorly, but their coarse level is cheap, so a second visit to it pays. With a single step of
// Jacobi, the first visit over-corrects too far for that.
void Hierarchy::choose_cycle() {
  const Settings &settings = context_.settings;
  const bool smooths_enough = settings.smoothing_steps > 1 || settings.smoothing == Smoothing::Lusgs;
  visits_twice_ =
      settings.cycle == Cycle::Auto && smooths_enough && levels_[0].is_scalar_stencil() && !levels_[1].inverse;

  // A scalar stencil that has only boxes is diagonally dominant on every level.
  const auto is_safe = [](const Level &level) { return !level.coarsening || level.is_scalar_stencil(); };
  for (dropped_levels_ = 0; !std::all_of(levels_.begin(), levels_.end(), is_safe) && amplifies(); ++dropped_levels_) {
    small_levels_.reset();
    levels_.pop_back();
    levels_.back().coarsening.reset();
  }
}

// Whether a cycle multiplies some error many times over. A solver that watches the preconditioned residual could then
// stop far from the solution. The first cycle may do so just because the unknowns differ in their units.
bool Hierarchy::amplifies() {
  constexpr Real kMostGrowth = 30;
  const Executor &exec = context_.exec;
  const Index rows = levels_[0].rows;
  const auto zero = Buffer<Scalar>::zeros(exec, rows);
  Scalar *const error = levels_[0].b.data();
  const auto size_after_cycle = [&] {
    cycle(Operation::Plain, 0, zero.data(), error, false);
    return norm_of(0, error);
  };
  fill_with_noise(exec, rows, context_.ranks.seed(), error);
  context_.ranks.check();
  const Real first = size_after_cycle();
  return !(first <= 1 || size_after_cycle() <= kMostGrowth * first);
}

// The mean over the ranks of their largest magnitudes.
Real Hierarchy::norm_of(std::size_t depth, const Scalar *x) const {
  const Level &level = levels_[depth];
  return context_.ranks.total(largest_magnitude(context_.exec, level.rows, x)) / Real(level.size.ranks);
}

double Hierarchy::flops() const {
  double total = 0, times = 1;
  for (std::size_t depth = 0; depth < levels_.size(); ++depth) {
    const Level &level = levels_[depth];
    const int steps = 2 * context_.settings.smoothing_steps;
    times *= visits(depth);
    total += 2 * times *
             double(level.inverse ? Count(level.rows) * level.rows
                                  : steps * (level.entries + Count(level.rows) * level.block));
    if (level.coarsening) total += 2 * times * double(level.coarsening->entries());
  }
  return total;
}

} // namespace slant::amg
