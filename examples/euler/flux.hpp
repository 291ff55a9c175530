// Roe's flux for all speeds, and its linearisation. Normals carry the face's length.
#pragma once

#include "gas.hpp"

#include <algorithm>
#include <cmath>

using Block = std::array<Conserved, kFields>; // by rows

// The form of the flux's Jacobian and of its dissipation: a change dU at a given velocity and enthalpy H makes the flux
//   carried dU + mass (1, velocity, H) + push (0, direction, velocity . direction),
// where mass and push are linear in dp and in the density times the change of the normal velocity.
struct Waves {
  struct Response {
    PetscReal to_pressure, to_velocity;
  };

  Point velocity, direction;
  PetscReal enthalpy;
  PetscReal carried;
  Response mass, push;

  HOST_DEVICE Block Matrix(Gas gas, PetscReal length) const {
    const PetscReal across = Dot(velocity, direction);
    const Conserved by_pressure = gas.PressureDerivative(velocity), by_velocity{-across, direction.x, direction.y, 0};
    const Conserved with_mass{1, velocity.x, velocity.y, enthalpy}, with_push{0, direction.x, direction.y, across};
    Block matrix;
    for (int row = 0; row < kFields; ++row) {
      const PetscReal pressure = length * (with_mass[row] * mass.to_pressure + with_push[row] * push.to_pressure);
      const PetscReal speed = length * (with_mass[row] * mass.to_velocity + with_push[row] * push.to_velocity);
      for (int k = 0; k < kFields; ++k) matrix[row][k] = pressure * by_pressure[k] + speed * by_velocity[k];
      matrix[row][row] += length * carried;
    }
    return matrix;
  }
};

// From 0 in smooth flow and weak shocks to 1 beside a vacuum. There the flux must become Rusanov's, of first order,
// because Roe's and the reconstruction can each drive the pressure or the density below zero.
constexpr PetscReal Severity(Gas gas, const Primitive &a, const Primitive &b) {
  const auto jump = [&](int k) { return Square((a[k] - b[k]) / (a[k] + b[k])); };
  const PetscReal slip = Dot(Velocity(a) - Velocity(b), Velocity(a) - Velocity(b));
  const PetscReal tear = slip / (slip + 4 * std::min(gas.SoundSpeedSquared(a), gas.SoundSpeedSquared(b)));
  return Square(std::max(std::max(jump(kDensity), jump(kPressure)), tear));
}

// The relative jump of pressure along the span from a to b, as far as the gas is compressed there. Below 0 if it
// expands.
HOST_DEVICE inline PetscReal ShockStrength(Gas gas, const Primitive &a, const Primitive &b, Point span) {
  const PetscReal sound = std::sqrt((gas.SoundSpeedSquared(a) + gas.SoundSpeedSquared(b)) / 2);
  const PetscReal closing = Dot(Velocity(a) - Velocity(b), span) / (Length(span) * sound);
  return std::min(std::fabs(a[kPressure] - b[kPressure]) / (a[kPressure] + b[kPressure]), closing);
}

HOST_DEVICE inline Conserved Flux(Gas gas, const Primitive &w, Point normal) {
  const PetscReal mass = w[kDensity] * Dot(Velocity(w), normal);
  const Point momentum = Velocity(w) * mass + normal * w[kPressure];
  return {mass, momentum.x, momentum.y, mass * gas.TotalEnthalpy(w)};
}

HOST_DEVICE inline Block FluxJacobian(Gas gas, const Primitive &w, Point normal) {
  const PetscReal length = Length(normal);
  const Point direction = normal * (1 / length);
  return Waves{Velocity(w), direction, gas.TotalEnthalpy(w), Dot(Velocity(w), direction), {0, 1}, {1, 0}}.Matrix(
      gas, length);
}

// Roe's dissipation |A| grows as 1/Mach against the pressure differences of a slow flow. Weiss and Smith (AIAA Journal
// 33, 1995) use G |inverse(G) A|, whose preconditioner G slows sound down to a reference speed near the flow's own.
struct Roe {
  Gas gas;
  PetscReal least_speed; // of reference; it keeps G regular at stagnation points

  constexpr PetscReal ReferenceSquared(PetscReal speed_squared, PetscReal sound_squared) const {
    return std::min(std::max(speed_squared, Square(least_speed)), sound_squared);
  }

  // Sound travels at drift +- spread.
  struct Sound {
    PetscReal drift, spread;

    HOST_DEVICE Sound(PetscReal across, PetscReal reference_squared, PetscReal sound_squared)
        : drift(across * (1 + reference_squared / sound_squared) / 2),
          spread(std::sqrt(Square(across - drift) + reference_squared)) {}
  };

  HOST_DEVICE PetscReal FastestWave(const Primitive &w, Point direction) const {
    const PetscReal sound_squared = gas.SoundSpeedSquared(w);
    const Sound sound(Dot(Velocity(w), direction), ReferenceSquared(SpeedSquared(w), sound_squared), sound_squared);
    return std::fabs(sound.drift) + sound.spread;
  }

  // G times `factor`.
  HOST_DEVICE Block Preconditioner(const Primitive &w, PetscReal factor) const {
    const PetscReal sound_squared = gas.SoundSpeedSquared(w);
    const PetscReal softening = 1 / ReferenceSquared(SpeedSquared(w), sound_squared) - 1 / sound_squared;
    return Waves{Velocity(w), {}, gas.TotalEnthalpy(w), 1, {softening, 0}, {}}.Matrix(gas, factor);
  }

  // Harten's fix rounds off the speeds of waves below these parts of the sound's.
  struct Floors {
    PetscReal carried, acoustic;
  };

  // At Roe's mean of two states. `shock` is the largest ShockStrength() on any edge of the face's two nodes, and raises
  // the floors: the H-correction of Sanders, Morano and Druguet (J. Comput. Phys. 145, 1998). Without it, faces that
  // lie along the flow hardly couple a normal shock's rows of cells, and it wrinkles.
  HOST_DEVICE Block Dissipation(const Primitive &left, const Primitive &right, Point normal, Floors floors,
                                PetscReal shock) const {
    const PetscReal share = 1 / (1 + std::sqrt(right[kDensity] / left[kDensity])), length = Length(normal);
    const Point velocity = Velocity(left) * share + Velocity(right) * (1 - share), direction = normal * (1 / length);
    const PetscReal enthalpy = gas.TotalEnthalpy(left) * share + gas.TotalEnthalpy(right) * (1 - share);
    const PetscReal across = Dot(velocity, direction);
    const PetscReal sound_squared = (gas.gamma - 1) * (enthalpy - Dot(velocity, velocity) / 2);
    const PetscReal reference_squared =
        ReferenceSquared(std::max(SpeedSquared(left), SpeedSquared(right)), sound_squared);
    const Sound sound(across, reference_squared, sound_squared);

    const PetscReal severity = Severity(gas, left, right);
    const PetscReal fastest = std::max(FastestWave(left, direction), FastestWave(right, direction));
    const auto damping = [=](PetscReal speed, PetscReal floor) {
      const PetscReal low = std::max(floor, 3 * shock) * sound.spread;
      const PetscReal magnitude = std::fabs(speed) < low ? (speed * speed / low + low) / 2 : std::fabs(speed);
      return magnitude + severity * (fastest - magnitude);
    };
    const PetscReal carried = damping(across, floors.carried);
    const PetscReal forward = damping(sound.drift + sound.spread, floors.acoustic);
    const PetscReal backward = damping(sound.drift - sound.spread, floors.acoustic);
    const PetscReal even = (forward + backward) / 2, odd = (forward - backward) / (2 * sound.spread);
    const PetscReal lag = odd * (across - sound.drift);
    const Waves::Response mass{(even - lag) / reference_squared - carried / sound_squared, odd};
    return Waves{velocity, direction, enthalpy, carried, mass, {odd, even + lag - carried}}.Matrix(gas, length);
  }

  HOST_DEVICE Conserved operator()(const Primitive &left, const Primitive &right, Point normal,
                                   PetscReal shock = 0) const {
    const Conserved u_left = gas.ToConserved(left), u_right = gas.ToConserved(right);
    const Conserved f_left = Flux(gas, left, normal), f_right = Flux(gas, right, normal);
    // Errors leave a thin layer of slow gas on a wall, which would separate if the shear wave's floor did not mix it
    // away.
    constexpr Floors kFloors{0.15, 0.05};
    const Block damping = Dissipation(left, right, normal, kFloors, shock);
    Conserved flux;
    for (int row = 0; row < kFields; ++row) {
      PetscReal sum = f_left[row] + f_right[row];
      for (int k = 0; k < kFields; ++k) sum -= damping[row][k] * (u_right[k] - u_left[k]);
      flux[row] = sum / 2;
    }
    return flux;
  }
};
