#pragma once

#include <petscsys.h>

#include <array>

// A point or a size on a structured grid: x, y and z.
using Triple = std::array<PetscInt, 3>;
