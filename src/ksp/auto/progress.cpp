#include "ksp/auto/progress.hpp"

#include <algorithm>

namespace slant::automatic {

void Progress::note(Real norm) { least_.push_back(std::min(least_.back(), norm)); }

double Progress::iterations_per_digit() const {
  const Count half = iterations() / 2;
  const double digits = std::log10(least_[half] / least_.back());
  return digits > 0 ? double(iterations() - half) / digits : kNever;
}

bool Progress::exhausts(const Patience &patience, Real goal) const {
  if (iterations() < patience.grace) return false;
  const double pace = iterations_per_digit();
  return pace > patience.iterations_per_digit && pace * digits_between(least_.back(), goal) > patience.grace;
}

bool Progress::is_relapse(Real norm) const {
  constexpr Real kGain = 1e-4, kRise = 30;
  return least_.back() < kGain * first() && norm > kRise * least_.back();
}

double digits_between(Real norm, Real goal) {
  constexpr double kLeast = 0.1;
  return std::clamp<double>(norm > 0 ? std::log10(norm / goal) : 0, kLeast, std::numeric_limits<Real>::digits10);
}

} // namespace slant::automatic
