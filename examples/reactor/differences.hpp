// The matrices of finite differences, on a mesh of order 1.
#pragma once

#include "csr_matrix.hpp"
#include "mesh.hpp"

// Leakage and removal within one group.
PetscErrorCode CreateGroupMatrix(const Mesh &mesh, int group, MatType type, CsrMatrix *A);

// A - F / shift for all groups. A cell's groups form a block.
PetscErrorCode CreateCoupledMatrix(const Mesh &mesh, double shift, MatType type, CsrMatrix *A);
