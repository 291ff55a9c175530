// DMDA and DMSTAG give their transfers between grids the DM's matrix type only if its name starts like AIJ's. With one
// of Slant's types, multigrid would otherwise fetch every vector from the GPU to interpolate it on the host.
#pragma once

#include "glue/petsc.hpp"

namespace slant {

// From now on, such a DM puts its transfers where its vectors are. Call it once.
PetscErrorCode WrapGridTransfers();

} // namespace slant
