#include "estimator.hpp"

namespace {

constexpr double kLeastShare = 0.01; // of its scale, that a value counts as

double RelativeChange(double before, double after, double scale) {
  return std::abs(after - before) / std::max(after, kLeastShare * scale);
}

double LargestChange(const Powers &before, const Powers &after) {
  double change = 0;
  for (std::size_t i = 0; i < after.size(); ++i)
    change = std::max(change, RelativeChange(before[i].value_or(0), after[i].value_or(0), 1));
  return change;
}

double LargestFluxChange(const Reals &before, const Reals &after, int groups) {
  Reals peaks(groups);
  double change = 0;
  for (std::size_t i = 0; i < after.size(); ++i) peaks[i % groups] = std::max(peaks[i % groups], after[i]);
  for (std::size_t i = 0; i < after.size(); ++i)
    if (peaks[i % groups] > 0) change = std::max(change, RelativeChange(before[i], after[i], peaks[i % groups]));
  return change;
}

// Changes that shrink by a ratio q leave q / (1 - q) of the last one. Near a corner q still rises, hence the margins.
double Remainder(double change_before, double change) {
  constexpr double kMargin = 3, kLeast = 1.5, kMost = 4;
  return change *
         (change < change_before ? std::clamp(kMargin * change / (change_before - change), kLeast, kMost) : kMost);
}

} // namespace

PetscErrorCode Estimator::Add(const Solution &solution) {
  Tally tally;

  PetscFunctionBeginUser;
  PetscCall(TallyUp(solution, &tally));
  if (!is_empty_) {
    Errors change;
    if (solution.problem == Problem::Mode) change.k = std::abs(solution.k - k_) / std::min(solution.k, 1.0);
    change.power =
        std::max({LargestChange(tally_.assemblies, tally.assemblies), LargestChange(tally_.layers, tally.layers),
                  RelativeChange(tally_.axial_peak, tally.axial_peak, 1)});
    change.peak = RelativeChange(tally_.local_peak, tally.local_peak, 1);
    if (solution.problem == Problem::Source)
      change.flux = LargestFluxChange(tally_.region_fluxes, tally.region_fluxes, solution.mesh.deck->groups);
    for (const auto part : {&Errors::k, &Errors::power, &Errors::peak, &Errors::flux})
      errors_.*part = Remainder(change_.*part, change.*part);
    change_ = change;
  }
  is_empty_ = false;
  k_ = solution.k;
  tally_ = std::move(tally);
  PetscFunctionReturn(kSuccess);
}

double Estimator::LowestPower() const {
  double lowest = 1;
  for (const Powers *powers : {&tally_.assemblies, &tally_.layers})
    for (const std::optional<double> &power : *powers) lowest = std::min(lowest, power.value_or(1));
  return std::max(lowest, kLeastShare);
}
