// What holds at the boundary.
#pragma once

#include "gas.hpp"

#include <cmath>

inline Point Direction(PetscReal degrees) {
  return {std::cos(degrees * PETSC_PI / 180), std::sin(degrees * PETSC_PI / 180)};
}

struct FreeStream {
  Gas gas;
  PetscReal mach = 0.8, alpha = 1.25; // in degrees

  bool IsSupersonic() const { return mach >= 1; }
  Point Downstream() const { return Direction(alpha); }
  Primitive State() const { return {1, mach * Downstream().x, mach * Downstream().y, 1 / gas.gamma}; }
  // Both as multiples of the static value.
  PetscReal TotalTemperature() const { return 1 + (gas.gamma - 1) / 2 * mach * mach; }
  PetscReal TotalPressure() const { return std::pow(TotalTemperature(), gas.gamma / (gas.gamma - 1)); }
};

enum class Kind { Wall, FarField, Inlet, Outlet };

struct KindNames {
  Kind kind;
  const char *name, *in_words; // the name is also the option's
};
inline constexpr std::array<KindNames, 4> kKinds{{{Kind::Wall, "wall", "a wall"},
                                                  {Kind::FarField, "farfield", "a far field"},
                                                  {Kind::Inlet, "inlet", "an inlet"},
                                                  {Kind::Outlet, "outlet", "an outlet"}}};

struct Condition {
  Kind kind = Kind::Wall;
  // An inlet's total values, or an outlet's static pressure, as multiples of the free stream's static ones.
  PetscReal pressure = 1, temperature = 1;
  Point direction; // of the flow through an inlet
};

// Boundary edges that are alike in all respects.
struct Patch {
  Condition condition;
  bool counts_in_forces = false;
};

// Where a far field sees the lift of the bodies that it surrounds.
struct VortexSite {
  Point centre;
  PetscReal radius = 0; // of the bodies; 0 if there is no vortex
};
