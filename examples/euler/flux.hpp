// Roe's flux, its linearisation and the reconstruction that makes it second order. Normals carry the face's length.
#pragma once

#include "gas.hpp"
#include "loop.hpp"

#include <algorithm>
#include <cmath>

using Block = std::array<Conserved, kFields>; // by rows

// A matrix with the eigenvectors of the flux's Jacobian, and any speeds for its waves.
struct Waves {
  Point velocity, direction;
  PetscReal enthalpy, sound, length;
  PetscReal carried, forward, backward; // entropy and shear move with the gas, sound with and against `direction`

  // With the true speeds: the flux's Jacobian.
  HOST_DEVICE Waves(Point velocity_, PetscReal enthalpy_, Point normal) : velocity(velocity_), enthalpy(enthalpy_) {
    length = std::sqrt(Dot(normal, normal));
    direction = normal * (1 / length);
    sound = std::sqrt((kGamma - 1) * (enthalpy - Dot(velocity, velocity) / 2));
    carried = Dot(velocity, direction);
    forward = carried + sound;
    backward = carried - sound;
  }
  HOST_DEVICE Waves(const Primitive &w, Point normal) : Waves(Velocity(w), TotalEnthalpy(w), normal) {}

  // It is a multiple of the identity, plus two terms of rank one for the sound waves.
  HOST_DEVICE Block Matrix() const {
    const PetscReal slowness = 1 / sound, across = Dot(velocity, direction);
    const PetscReal even = length * ((forward + backward) / 2 - carried), odd = length * (forward - backward) / 2;
    const Conserved by_pressure = PressureDerivative(velocity), by_momentum{-across, direction.x, direction.y, 0};
    const Conserved with_mass{1, velocity.x, velocity.y, enthalpy}, with_push{0, direction.x, direction.y, across};
    Block matrix;
    for (int row = 0; row < kFields; ++row) {
      const PetscReal mass = with_mass[row] * slowness, push = with_push[row];
      const PetscReal pressure = (even * mass + odd * push) * slowness, momentum = odd * mass + even * push;
      for (int k = 0; k < kFields; ++k) matrix[row][k] = pressure * by_pressure[k] + momentum * by_momentum[k];
      matrix[row][row] += length * carried;
    }
    return matrix;
  }
};

constexpr PetscReal Square(PetscReal x) { return x * x; }

// From 0 in smooth flow and weak shocks to 1 beside a vacuum. There the flux must become Rusanov's, of first order,
// because Roe's and the reconstruction can each drive the pressure or the density below zero.
constexpr PetscReal Severity(const Primitive &a, const Primitive &b) {
  const auto jump = [&](int k) { return Square((a[k] - b[k]) / (a[k] + b[k])); };
  const PetscReal slip = Dot(Velocity(a) - Velocity(b), Velocity(a) - Velocity(b));
  const PetscReal tear = slip / (slip + 4 * std::min(SoundSpeedSquared(a), SoundSpeedSquared(b)));
  return Square(std::max(std::max(jump(kDensity), jump(kPressure)), tear));
}

HOST_DEVICE inline PetscReal FastestWave(const Primitive &w, Point direction) {
  return std::fabs(Dot(Velocity(w), direction)) + std::sqrt(SoundSpeedSquared(w));
}

// |A| at Roe's mean of two states. Harten's fix rounds off speeds below `floor` times the speed of sound.
HOST_DEVICE inline Block Dissipation(const Primitive &left, const Primitive &right, Point normal, PetscReal floor) {
  const PetscReal share = 1 / (1 + std::sqrt(right[kDensity] / left[kDensity]));
  Waves waves(Velocity(left) * share + Velocity(right) * (1 - share),
              TotalEnthalpy(left) * share + TotalEnthalpy(right) * (1 - share), normal);
  const PetscReal low = floor * waves.sound, severity = Severity(left, right);
  const PetscReal fastest = std::max(FastestWave(left, waves.direction), FastestWave(right, waves.direction));
  const auto damping = [=](PetscReal speed) {
    const PetscReal magnitude = std::fabs(speed) < low ? (speed * speed / low + low) / 2 : std::fabs(speed);
    return magnitude + severity * (fastest - magnitude);
  };
  waves.carried = damping(waves.carried);
  waves.forward = damping(waves.forward);
  waves.backward = damping(waves.backward);
  return waves.Matrix();
}

HOST_DEVICE inline Conserved Flux(const Primitive &w, Point normal) {
  const PetscReal mass = w[kDensity] * Dot(Velocity(w), normal);
  const Point momentum = Velocity(w) * mass + normal * w[kPressure];
  return {mass, momentum.x, momentum.y, mass * TotalEnthalpy(w)};
}

HOST_DEVICE inline Conserved RoeFlux(const Primitive &left, const Primitive &right, Point normal, PetscReal floor) {
  const Conserved u_left = ToConserved(left), u_right = ToConserved(right);
  const Conserved f_left = Flux(left, normal), f_right = Flux(right, normal);
  const Block damping = Dissipation(left, right, normal, floor);
  Conserved flux;
  for (int row = 0; row < kFields; ++row) {
    PetscReal sum = f_left[row] + f_right[row];
    for (int k = 0; k < kFields; ++k) sum -= damping[row][k] * (u_right[k] - u_left[k]);
    flux[row] = sum / 2;
  }
  return flux;
}

// The state halfway to a neighbour: MUSCL with van Albada's limiter, which is smooth and so lets the residual converge.
// `slope` is the gradient times the span to the neighbour.
HOST_DEVICE inline Primitive Reconstruct(const Primitive &w, const Primitive &neighbour, const Primitive &slope) {
  constexpr PetscReal kKappa = 1.0 / 3;
  constexpr PetscReal kSmall = 0.05; // differences well below this part of the local scale pass unlimited
  const PetscReal sound_squared = SoundSpeedSquared(w);
  const Primitive scale_squared{Square(w[kDensity]), sound_squared, sound_squared, Square(kGamma * w[kPressure])};
  const PetscReal trust = 1 - Severity(w, neighbour);
  Primitive face;
  for (int k = 0; k < kFields; ++k) {
    const PetscReal ahead = neighbour[k] - w[k], behind = 2 * slope[k] - ahead;
    const PetscReal small = kSmall * kSmall * scale_squared[k];
    const PetscReal limiter = (2 * ahead * behind + small) / (ahead * ahead + behind * behind + small);
    face[k] = w[k] + trust * limiter / 4 * ((1 - kKappa * limiter) * behind + (1 + kKappa * limiter) * ahead);
  }
  return IsPhysical(face) ? face : w;
}
