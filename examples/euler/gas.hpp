// The states of a perfect gas. The free stream's density and speed of sound are the units.
#pragma once

#include "point.hpp"

#include <array>

inline constexpr int kFields = 4;

using Conserved = std::array<PetscReal, kFields>; // density, momentum and total energy
using Primitive = std::array<PetscReal, kFields>; // density, velocity and pressure
enum { kDensity = 0, kPressure = 3 };

constexpr PetscReal Square(PetscReal x) { return x * x; }
constexpr Point Velocity(const Primitive &w) { return {w[1], w[2]}; }
constexpr PetscReal SpeedSquared(const Primitive &w) { return Dot(Velocity(w), Velocity(w)); }

// False for NaN too.
constexpr bool IsPhysical(const Primitive &w) { return w[kDensity] > 0 && w[kPressure] > 0; }

struct Gas {
  PetscReal gamma = 1.4; // the ratio of specific heats

  constexpr PetscReal SoundSpeedSquared(const Primitive &w) const { return gamma * w[kPressure] / w[kDensity]; }
  constexpr PetscReal TotalEnthalpy(const Primitive &w) const {
    return gamma * w[kPressure] / ((gamma - 1) * w[kDensity]) + SpeedSquared(w) / 2;
  }

  constexpr Conserved ToConserved(const Primitive &w) const {
    const Point momentum = Velocity(w) * w[kDensity];
    return {w[kDensity], momentum.x, momentum.y, w[kPressure] / (gamma - 1) + Dot(momentum, Velocity(w)) / 2};
  }

  constexpr Primitive ToPrimitive(const Conserved &u) const {
    const Point momentum{u[1], u[2]}, velocity = momentum * (1 / u[0]);
    return {u[0], velocity.x, velocity.y, (gamma - 1) * (u[3] - Dot(momentum, velocity) / 2)};
  }

  // By the conserved variables.
  constexpr Conserved PressureDerivative(Point velocity) const {
    const PetscReal factor = gamma - 1;
    return {factor * Dot(velocity, velocity) / 2, -factor * velocity.x, -factor * velocity.y, factor};
  }
};

// The values of one node in a vector's array.
constexpr std::array<PetscReal, kFields> Load(const PetscScalar *array, PetscInt node) {
  const PetscScalar *at = array + kFields * node;
  return {at[0], at[1], at[2], at[3]};
}

constexpr void Store(const std::array<PetscReal, kFields> &values, PetscScalar *array, PetscInt node) {
  for (int k = 0; k < kFields; ++k) array[kFields * node + k] = values[k];
}
