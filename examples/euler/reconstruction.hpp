// The reconstruction that makes the flux second order.
#pragma once

#include "flux.hpp"

// From 0 to 1 as the fastest of three states in a row nears the speed of sound. A steady shock needs supersonic flow,
// and elsewhere a limiter only clips smooth peaks, which makes entropy and so false drag.
constexpr PetscReal ShockRisk(Gas gas, const Primitive &before, const Primitive &w, const Primitive &after) {
  constexpr PetscReal kFrom = 0.8; // the Mach number
  const PetscReal sound_squared = gas.SoundSpeedSquared(w);
  const PetscReal mach_squared =
      std::max(std::max(SpeedSquared(before), SpeedSquared(w)), SpeedSquared(after)) / sound_squared;
  const PetscReal x = std::min(std::max((mach_squared - Square(kFrom)) / (1 - Square(kFrom)), 0.0), 1.0);
  return x * x * (3 - 2 * x);
}

// The share of a face's offset that a duct can use. Where gas is far slower than the flux's reference speed, as before
// a narrow throat, the whole offset makes the velocity along a wall unstable.
constexpr PetscReal OffsetShare(const Roe &roe, const Primitive &w) {
  return std::min(SpeedSquared(w) / roe.ReferenceSquared(SpeedSquared(w), roe.gas.SoundSpeedSquared(w)), 1.0);
}

// The state on the face to a neighbour: MUSCL with van Albada's limiter, which is smooth and so lets the residual
// converge. `slope` is the gradient times the span to the neighbour, and `shift` the gradient times the face's offset.
// In a supersonic stream all is limited, as the slow gas behind a bow shock may be only a cell or two deep.
// `shock` is as for the flux, and flattens the slopes, which would overshoot beside a strong one.
HOST_DEVICE inline Primitive Reconstruct(Gas gas, const Primitive &w, const Primitive &neighbour,
                                         const Primitive &slope, const Primitive &shift, PetscReal shock,
                                         bool is_supersonic) {
  constexpr PetscReal kKappa = 0.5;  // exact for a parabola through values at points
  constexpr PetscReal kSmall = 0.05; // differences well below this part of the local scale pass unlimited
  constexpr PetscReal kShock = 0.1;  // the strength that halves the slopes
  const PetscReal sound_squared = gas.SoundSpeedSquared(w);
  const Primitive scale_squared{Square(w[kDensity]), sound_squared, sound_squared, Square(gas.gamma * w[kPressure])};
  Primitive opposite, face;
  for (int k = 0; k < kFields; ++k) opposite[k] = neighbour[k] - 2 * slope[k];
  const PetscReal trust = (1 - Severity(gas, w, neighbour)) / (1 + Square(shock / kShock)),
                  risk = is_supersonic ? 1 : ShockRisk(gas, opposite, w, neighbour);
  for (int k = 0; k < kFields; ++k) {
    const PetscReal ahead = neighbour[k] - w[k], behind = w[k] - opposite[k];
    const PetscReal small = kSmall * kSmall * scale_squared[k];
    const PetscReal limiter = 1 - risk * Square(ahead - behind) / (ahead * ahead + behind * behind + small);
    const PetscReal rise = ((1 - kKappa * limiter) * behind + (1 + kKappa * limiter) * ahead) / 4 + shift[k];
    face[k] = w[k] + trust * limiter * rise;
  }
  return IsPhysical(face) ? face : w;
}
