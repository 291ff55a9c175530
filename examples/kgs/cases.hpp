// The initial data, and the exact solutions where they exist. A new case starts here.
#pragma once

#include "loop.hpp"
#include "settings.hpp"

struct Position {
  PetscReal x, y, z; // zero along an unused axis
};

struct Values {
  PetscReal psi_re, psi_im, phi, phi_t;
};

// One wave fits each side of the box.
HOST_DEVICE inline Values PlaneWave(const Settings &s, Position p, PetscReal t) {
  constexpr PetscReal A = 0.8, B = 0.5;
  const Coefficients &e = s.equation;
  const PetscReal at[] = {p.x, p.y, p.z}, mean = e.lambda * A * A / (e.mu * e.mu), swing = PetscSinReal(e.mu * t);
  PetscReal phase = e.g * (mean * t + B * swing / e.mu);
  for (int axis = 0; axis < s.dim; ++axis) {
    const PetscReal k = 2 * PETSC_PI / (s.upper[axis] - s.lower[axis]);
    phase += k * at[axis] - e.a * k * k * t;
  }
  return {A * PetscCosReal(phase), A * PetscSinReal(phase), mean + B * PetscCosReal(e.mu * t), -B * e.mu * swing};
}

// With the speed q and S = sech^2(k (x - q t)), the equations hold for phi = (6 a k^2 / g) S and
// |psi|^2 = (3 mu^2 / 2 lambda) phi S, if 4 k^2 (c^2 - q^2) = mu^2.
HOST_DEVICE inline Values Soliton(const Settings &s, Position p, PetscReal t) {
  const Coefficients &e = s.equation;
  const PetscReal q = e.c / 2, k = e.mu / (2 * PetscSqrtReal(e.c * e.c - q * q)), crest = 6 * e.a * k * k / e.g;
  const PetscReal scale = s.diagonal ? 1 / PETSC_SQRT2 : 1, period = (s.upper[0] - s.lower[0]) * scale;
  // How far ahead of the nearest periodic image of the crest. That starts in the middle of the period.
  PetscReal ahead = (p.x - s.lower[0] + (s.diagonal ? p.y - s.lower[1] : 0)) * scale - q * t;
  ahead -= period * (PetscFloorReal(ahead / period) + PetscReal(0.5));
  const PetscReal shape = 1 / PetscSqr(PetscCoshReal(k * ahead)), phi = crest * shape;
  const PetscReal modulus = e.mu * PetscSqrtReal(3 * crest / (2 * e.lambda)) * shape;
  const PetscReal phase = q * (ahead + q * t) / (2 * e.a) + (4 * e.a * k * k - q * q / (4 * e.a)) * t;
  return {modulus * PetscCosReal(phase), modulus * PetscSinReal(phase), phi,
          2 * k * q * phi * PetscTanhReal(k * ahead)};
}

// Gaussian packets at x = -3 and 3 that run towards each other.
HOST_DEVICE inline Values Collision(Position p) {
  Values v{};
  for (int sign = -1; sign <= 1; sign += 2) {
    const PetscReal modulus = PetscExpReal(-PetscSqr(p.x + 3 * sign) - p.y * p.y - p.z * p.z);
    v.psi_re += modulus * PetscCosReal(2 * sign * p.x);
    v.psi_im += modulus * PetscSinReal(2 * sign * p.x);
  }
  v.phi = v.psi_re * v.psi_re + v.psi_im * v.psi_im;
  return v;
}

// The collision is known only at t = 0.
HOST_DEVICE inline Values Evaluate(const Settings &s, Position p, PetscReal t) {
  if (s.kind == Case::Plane) return PlaneWave(s, p, t);
  return s.kind == Case::Soliton ? Soliton(s, p, t) : Collision(p);
}
