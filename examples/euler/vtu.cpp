// Writes the whole flow through DMPlex.
#include "driver.hpp"
#include "results.hpp"
#include "viewer_output.hpp"

#include <algorithm>

namespace {

// DMPlex writes only the cells in this label, so those of the overlap appear once.
PetscErrorCode LabelOwnCells(DM plex) {
  std::vector<bool> is_ghost;
  PetscInt cells;

  PetscFunctionBeginUser;
  PetscCall(GetGhosts(plex, &is_ghost));
  PetscCall(DMPlexGetHeightStratum(plex, 0, nullptr, &cells));
  PetscCall(DMCreateLabel(plex, "vtk"));
  for (PetscInt c = 0; c < cells; ++c)
    if (!is_ghost[c]) PetscCall(DMSetLabelValue(plex, "vtk", c, 1));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode WriteVtu(const Flow &flow, const std::string &path) {
  DM dm;
  Vec vector;
  PetscScalar *values;
  PetscViewer viewer;

  PetscFunctionBeginUser;
  PetscCall(
      CreateNodalDM(flow.domain.plex, flow.dual, {{"Density", 1}, {"Velocity", 2}, {"Pressure", 1}, {"Mach", 1}}, &dm));
  PetscCall(LabelOwnCells(dm));
  PetscCall(DMCreateGlobalVector(dm, &vector));
  PetscCall(PetscObjectSetName(reinterpret_cast<PetscObject>(vector), "")); // it would start the arrays' names
  PetscCall(VecGetArrayWrite(vector, &values));
  PetscScalar *next = values;
  for (const Primitive &w : flow.nodes) {
    next = std::copy(w.begin(), w.end(), next);
    *next++ = flow.Mach(w);
  }
  PetscCall(VecRestoreArrayWrite(vector, &values));
  PetscCall(PetscViewerVTKOpen(PETSC_COMM_WORLD, path.c_str(), FILE_MODE_WRITE, &viewer));
  PetscCall(VecView(vector, viewer));
  PetscCall(PetscViewerDestroy(&viewer));
  PetscCall(VecDestroy(&vector));
  PetscCall(DMDestroy(&dm));
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode CheckFieldFits(DM plex) {
  PetscInt cells;

  PetscFunctionBeginUser;
  PetscCall(DMPlexGetHeightStratum(plex, 0, nullptr, &cells));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &cells, 1, MPIU_INT, MPI_MIN, PETSC_COMM_WORLD));
  PetscCheck(cells > 0, PETSC_COMM_WORLD, PETSC_ERR_SUP, "-field needs a cell on every rank; use fewer ranks");
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode WriteField(const Flow &flow, const std::string &path) {
  return WriteThroughViewer(path, ".vtu", "</VTKFile>\n",
                            [&](const std::string &scratch) { return WriteVtu(flow, scratch); });
}
