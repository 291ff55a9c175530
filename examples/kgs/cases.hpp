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

HOST_DEVICE inline Values PlaneWave(const Settings &s, Position p, PetscReal t) {
  constexpr PetscReal A = 0.8, B = 0.5; // the wave vector is (1, ..., 1)
  const PetscReal phase = p.x + p.y + p.z - (kDispersion * s.dim - A * A) * t + B * PetscSinReal(t);
  return {A * PetscCosReal(phase), A * PetscSinReal(phase), A * A + B * PetscCosReal(t), -B * PetscSinReal(t)};
}

HOST_DEVICE inline Values Soliton(const Settings &s, Position p, PetscReal t) {
  constexpr PetscReal a = kDispersion, speed = 0.5, g = 1 - speed * speed;
  const PetscReal scale = s.diagonal ? 1 / PETSC_SQRT2 : 1, period = s.side * scale;
  // How far ahead of the nearest periodic image of the crest. That starts in the middle of the period.
  PetscReal ahead = (s.diagonal ? p.x + p.y : p.x) * scale - speed * t;
  ahead -= period * (PetscFloorReal(ahead / period) + PetscReal(0.5));
  const PetscReal xi = ahead / (2 * PetscSqrtReal(g)), shape = 1 / PetscSqr(PetscCoshReal(xi));
  const PetscReal modulus = 3 * PetscSqrtReal(a / g) / 2 * shape, phi = 3 * a / (2 * g) * shape;
  const PetscReal phase = speed * (ahead + speed * t) / (2 * a) + (a / g - speed * speed / (4 * a)) * t;
  return {modulus * PetscCosReal(phase), modulus * PetscSinReal(phase), phi,
          speed / PetscSqrtReal(g) * phi * PetscTanhReal(xi)};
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
