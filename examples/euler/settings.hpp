// The program's own options.
#pragma once

#include "march.hpp"
#include "results.hpp"
#include "viewer_output.hpp"

// The files that show a flow. Either name may be empty.
struct ResultPaths {
  std::string surface, field;
};

struct Settings {
  MeshOptions mesh;
  FreeStream free_stream;
  Reference reference;
  MarchOptions march;
  PetscBool has_cfl = PETSC_FALSE; // the user gave the first step's
  std::string restart, checkpoint;
  ResultPaths converged, unconverged;
  MatrixView jacobian_view;
};

// Collective. Also claims the files.
PetscErrorCode ReadSettings(Settings *settings);
