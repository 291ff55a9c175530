// What a run prints and writes.
#pragma once

#include "estimator.hpp"

struct OutputPaths {
  std::string power_csv, axial_csv, flux_csv, vtk;

  PetscErrorCode SetFromOptions();
};

struct Result {
  Solution solution;
  Tally tally;

  // What its flux is multiplied by in outputs: a mode has a mean power of 1, and a source sets its own scale.
  double scale() const { return solution.problem == Problem::Mode ? 1 / tally.mean_power : 1; }
};

// The rest are collective.

// Refuses outputs that the deck cannot give, or that cannot fit. `size` is that of their cells.
PetscErrorCode CheckOutputs(const OutputPaths &paths, const Deck &deck, const CellSize &size, bool has_adjoint);

PetscErrorCode PrintMesh(const Mesh &mesh);
PetscErrorCode PrintErrors(const Errors &errors, const Solution &solution);
PetscErrorCode PrintPowers(const Result &result);
PetscErrorCode PrintImportances(const Result &adjoint);

// `adjoint` may be null.
PetscErrorCode WriteOutputs(const OutputPaths &paths, const CellSize &size, const Result &result,
                            const Result *adjoint);
