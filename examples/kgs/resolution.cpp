#include "resolution.hpp"

#include "fields.hpp"

#include <algorithm>
#include <cmath>

namespace {

constexpr PetscReal kErrorShare = 0.005; // of space, and of time
constexpr PetscInt kHighestOrder = 8;

// k with k^4 = |L^2 u| / |u|, over the two fields u that `fill` gives. Higher powers of L would foretell the errors
// more closely, but would take the rounding in a user's fields for short waves.
template <class Fill>
PetscErrorCode MeasureWaveNumber(Mat laplacian, Vec u, Vec work, const Fill &fill, PetscReal *wave_number) {
  PetscReal size = 0, curvature = 0, norm;

  PetscFunctionBeginUser;
  for (const bool is_first : {true, false}) {
    PetscCall(fill(is_first));
    PetscCall(VecNorm(u, NORM_2, &norm));
    size = std::hypot(size, norm);
    PetscCall(MatMult(laplacian, u, work));
    PetscCall(MatMult(laplacian, work, u));
    PetscCall(VecNorm(u, NORM_2, &norm));
    curvature = std::hypot(curvature, norm);
  }
  *wave_number = size > 0 ? std::pow(curvature / size, 0.25) : 0;
  PetscFunctionReturn(kSuccess);
}

// A difference of order p takes k^2 too small by the share C (kh)^p. In a packet, the waves beyond k about double that
// for each order past the second.
PetscReal ErrorInSpace(const Settings &s, const Scales &scales, PetscInt order, PetscReal h) {
  constexpr PetscReal kC[] = {1. / 12, 1. / 90, 1. / 560, 1. / 3150};
  const PetscReal k = scales.wave_number;
  const PetscReal share = kC[order / 2 - 1] * std::pow(2 * k * k * h * h, order / 2) / 2;
  const PetscReal slope = std::max(std::abs(s.equation.a), PetscSqr(s.equation.c) / (2 * scales.phi_frequency));
  return s.end * slope * k * k * share; // the slope is the frequency's by k^2
}

PetscReal ErrorInSpace(const Settings &s, const Scales &scales, PetscInt order) {
  return ErrorInSpace(s, scales, order, *std::max_element(s.h.begin(), s.h.end()));
}

PetscReal PhiFrequency(const Settings &s, PetscReal wave_number) {
  return std::max(std::hypot(s.equation.mu, s.equation.c * wave_number), 1 / s.end);
}

// A step takes a frequency w too small by w^3 dt^2 / 12 in psi, and by 5/2 of that in phi.
PetscReal LeadingFrequency(const Scales &scales) {
  return std::max(scales.psi_frequency, std::cbrt(2.5) * scales.phi_frequency);
}

// The faster waves in a packet about triple the loss.
PetscReal ErrorInTime(const Settings &s, const Scales &scales, PetscReal dt) {
  return s.end * std::pow(LeadingFrequency(scales), 3) * dt * dt / 4;
}

} // namespace

PetscErrorCode MeasureScales(const State &state, Mat laplacian, PetscReal interval, Scales *scales) {
  const Coefficients &e = state.settings.equation;
  OwnedVec u, work;
  const auto fill_psi = [&](bool is_first) { return ExtractPsi(state, is_first ? Part::Real : Part::Imaginary, u); };
  const auto fill_phi = [&](bool is_first) {
    return is_first ? VecCopy(state.phi, u) : VecAXPBY(u, 1 / interval, 0, state.rise);
  };
  PetscReal psi_number, phi_number, density, phi, rise;

  PetscFunctionBeginUser;
  PetscCall(VecDuplicate(state.phi, u.address()));
  PetscCall(VecDuplicate(state.phi, work.address()));
  PetscCall(MeasureWaveNumber(laplacian, u, work, fill_psi, &psi_number));
  PetscCall(MeasureWaveNumber(laplacian, u, work, fill_phi, &phi_number));
  PetscCall(ExtractPsi(state, Part::Density, u));
  PetscCall(VecNorm(u, NORM_INFINITY, &density));
  PetscCall(VecNorm(state.phi, NORM_INFINITY, &phi));
  PetscCall(VecNorm(state.rise, NORM_INFINITY, &rise));
  PetscCheck(std::isfinite(psi_number + phi_number + density), PETSC_COMM_WORLD, PETSC_ERR_FP,
             "the fields or their differences overflow; rescale them or the box");

  // Each field takes on the other's waves, and phi grows as its rate and its source drive it.
  const PetscReal k = std::max(psi_number, phi_number);
  const PetscReal w = PhiFrequency(state.settings, k);
  const PetscReal potential = std::max({phi, rise / (interval * w), 8 * std::abs(e.lambda) * density / (w * w)});
  *scales = {k, std::abs(e.a) * k * k + std::abs(e.g) * potential, w};
  PetscFunctionReturn(kSuccess);
}

PetscReal ChooseSpacing(const Settings &s, PetscReal wave_number) {
  const Scales scales{wave_number, 0, PhiFrequency(s, wave_number)};
  return std::pow(kErrorShare / ErrorInSpace(s, scales, kHighestOrder, 1), 1. / kHighestOrder);
}

PetscInt ChooseOrder(const Settings &s, const Scales &scales) {
  PetscInt order = kLowestChosenOrder;
  while (order < kHighestOrder && ErrorInSpace(s, scales, order) > kErrorShare) order += 2;
  return order;
}

PetscReal ChooseStep(const Settings &s, const Scales &scales) {
  constexpr PetscReal kLongest = 0.02, kLeastPhase = 0.01; // shorter steps would make a long run endless
  const PetscReal fitting = std::sqrt(kErrorShare / ErrorInTime(s, scales, 1));
  const PetscReal dt = std::min(kLongest, std::max(fitting, kLeastPhase / LeadingFrequency(scales)));
  const PetscReal decade = std::pow(10., std::floor(std::log10(dt)));
  for (const PetscReal digits : {8., 5., 4., 2.5, 2., 1.25}) // these divide a power of ten
    if (digits * decade <= dt) return digits * decade;
  return decade;
}

EstimatedError EstimateError(const Settings &s, const Scales &scales) {
  return {ErrorInSpace(s, scales, s.order), ErrorInTime(s, scales, s.dt)};
}
