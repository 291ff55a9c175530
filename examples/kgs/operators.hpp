// The scheme's operators. L is the 3-, 5- or 7-point Laplacian, K = I - L, and H = a L + diag(potential).
#pragma once

#include "star_matrix.hpp"
#include "state.hpp"

// I - i (dt/2) H, so far without a potential. In a real PETSc, each complex entry c is the block [Re c, -Im c; Im c,
// Re c], less its zeros.
PetscErrorCode CreatePsiMatrix(const State &state, StarMatrix *A);

// Sets the potential to the mean of this level's phi and the next's. It writes only the entries that hold it.
PetscErrorCode UpdatePotential(const State &state, Mat A);

// I + (dt^2/2) K
PetscErrorCode CreatePhiMatrix(const State &state, StarMatrix *G);

// y = K x. Taking this from G would lose its digits when dt is small.
PetscErrorCode ApplyK(const State &state, Vec x, Vec y);
