// Fields as a VTK rectilinear grid (.vtr), which ParaView and VisIt open. PETSc's own viewer writes neither
// cell values nor under a temporary name.
#pragma once

#include <petscsys.h>

#include <array>
#include <string>
#include <vector>

struct VtkGrid {
  enum class Values { AtPoints, InCells } values;
  std::array<std::vector<double>, 3> coordinates; // of the points, or of the cells' faces; one along an unused axis
  double time = 0;
};

struct VtkArray {
  std::string name;
  std::vector<double> values; // on the first rank, with x running fastest
};

struct VtkFrame {
  std::string path;
  double time;
};

// Collective. The first rank writes the arrays.
PetscErrorCode WriteVtk(const std::string &path, const VtkGrid &grid, const std::vector<VtkArray> &arrays);

// Collective. Lists frames in a .pvd file, which must lie in their folder.
PetscErrorCode WriteVtkSeries(const std::string &path, const std::vector<VtkFrame> &frames);
