// The states of a perfect gas. The free stream's density and speed of sound are the units.
#pragma once

#include "point.hpp"

#include <array>

inline constexpr int kFields = 4;
inline constexpr PetscReal kGamma = 1.4;

using Conserved = std::array<PetscReal, kFields>; // density, momentum and total energy
using Primitive = std::array<PetscReal, kFields>; // density, velocity and pressure
enum { kDensity = 0, kPressure = 3 };

constexpr Point Velocity(const Primitive &w) { return {w[1], w[2]}; }
constexpr PetscReal SoundSpeedSquared(const Primitive &w) { return kGamma * w[kPressure] / w[kDensity]; }
constexpr PetscReal TotalEnthalpy(const Primitive &w) {
  return SoundSpeedSquared(w) / (kGamma - 1) + Dot(Velocity(w), Velocity(w)) / 2;
}

// False for NaN too.
constexpr bool IsPhysical(const Primitive &w) { return w[kDensity] > 0 && w[kPressure] > 0; }

constexpr Conserved ToConserved(const Primitive &w) {
  const Point momentum = Velocity(w) * w[kDensity];
  return {w[kDensity], momentum.x, momentum.y, w[kPressure] / (kGamma - 1) + Dot(momentum, Velocity(w)) / 2};
}

constexpr Primitive ToPrimitive(const Conserved &u) {
  const Point momentum{u[1], u[2]}, velocity = momentum * (1 / u[0]);
  return {u[0], velocity.x, velocity.y, (kGamma - 1) * (u[3] - Dot(momentum, velocity) / 2)};
}

// By the conserved variables.
constexpr Conserved PressureDerivative(Point velocity) {
  constexpr PetscReal kFactor = kGamma - 1;
  return {kFactor * Dot(velocity, velocity) / 2, -kFactor * velocity.x, -kFactor * velocity.y, kFactor};
}

// The values of one node in a vector's array.
constexpr std::array<PetscReal, kFields> Load(const PetscScalar *array, PetscInt node) {
  const PetscScalar *at = array + kFields * node;
  return {at[0], at[1], at[2], at[3]};
}

constexpr void Store(const std::array<PetscReal, kFields> &values, PetscScalar *array, PetscInt node) {
  for (int k = 0; k < kFields; ++k) array[kFields * node + k] = values[k];
}
