// The nodal method's leakage and removal within one group, as a shell with a product and a diagonal. A face joins two
// lines of moments through their traces alone, so a product takes a fraction of the time that stored entries would.
#pragma once

#include "mesh.hpp"

// It holds no reference to the mesh.
PetscErrorCode CreateNodalMatrix(const Mesh &mesh, int group, VecType type, Mat *A);
