// The user's initial fields, as NumPy arrays that are indexed [x, y, z]. All calls are collective.
#pragma once

#include "state.hpp"

class FieldFiles {
public:
  PetscErrorCode SetFromOptions();
  // Reads the files that were named, if any, and gives the case and the grid that they mean.
  PetscErrorCode Read(Presets *presets);
  // A field without a file is zero.
  PetscErrorCode MoveInto(State &state);

private:
  struct Field {
    const char *option;
    int parts;
    std::string path;
    WholeField values;
  };
  std::array<Field, 3> fields_{
      {{"-initial_psi", 2, {}, {}}, {"-initial_phi", 1, {}, {}}, {"-initial_phi_t", 1, {}, {}}}};
};
