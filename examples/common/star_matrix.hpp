// Matrices for a grid's star stencil.
#pragma once

#include "csr_matrix.hpp"

class StarMatrix : public CsrMatrix {
public:
  // The row must be given all of its point's own columns, and one of each neighbour's.
  using Fill = std::function<void(const Star &, PetscInt component, Row &)>;

  // Builds a matrix of the grid's type, with `components` rows for each point. Threads fill runs of rows, each
  // with its own copy of `fill`.
  PetscErrorCode Assemble(DM da, PetscInt components, const Fill &fill);
};
