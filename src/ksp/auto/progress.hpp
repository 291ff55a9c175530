// How fast an iteration gains digits.
#pragma once

#include "core/types.hpp"

#include <limits>
#include <vector>

namespace slant::automatic {

inline constexpr double kNever = std::numeric_limits<double>::infinity();

// When to give up a method.
struct Patience {
  double iterations_per_digit = kNever;
  int grace = 0; // iterations before the first judgement
};

class Progress {
public:
  void start(Real norm) { least_.assign(1, norm); }
  void note(Real norm);

  Real first() const { return least_.front(); }
  Count iterations() const { return Count(least_.size()) - 1; }
  // Over the later half of the iterations, since the first ones are often quick for any method, or slow for CG.
  double iterations_per_digit() const;
  // Not if the goal is nearer than the grace.
  bool exhausts(const Patience &patience, Real goal) const;
  // Whether this norm lies far above the least, after several digits were gained.
  bool is_relapse(Real norm) const;

private:
  std::vector<Real> least_; // so far, after each iteration
};

// From a norm to the goal, or to the end of the precision.
double digits_between(Real norm, Real goal);

} // namespace slant::automatic
