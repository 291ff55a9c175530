// What a run solves:  i psi_t + a lap(psi) + phi psi = 0,  phi_tt - lap(phi) + phi = |psi|^2,  in a cube.
#pragma once

#include <petscsys.h>

inline constexpr PetscReal kDispersion = 0.5; // a

enum class Case { Plane, Soliton, Collision };

// Plain data, so that loops on the GPU can capture it.
struct Settings {
  Case kind = Case::Collision;
  bool periodic = true; // or else zero on the walls
  bool diagonal = true; // whether the soliton runs along (1, 1, 0), or else along x
  PetscInt dim = 2;
  PetscInt n = 128; // points along each axis, without those on walls
  PetscInt steps = 0;
  PetscInt history = 6; // earlier solutions that a guess is extrapolated from
  PetscReal dt = 0.02;
  PetscReal side = 0, first = 0, h = 0; // the cube's side, the first point's coordinate, and the spacing
};

PetscErrorCode ReadSettings(Settings *settings);

PetscErrorCode DescribeSettings(const Settings &settings);
