#include "star_matrix.hpp"

#include <algorithm>

PetscErrorCode StarMatrix::Assemble(DM da, PetscInt components, const Fill &fill) {
  DMDALocalInfo box;
  MatType type;

  PetscFunctionBeginUser;
  PetscCall(DMDAGetLocalInfo(da, &box));
  PetscInt *const lengths = AllocateRows(box.xm * box.ym * box.zm * components);
  PetscCall(ForEachStarConcurrently(da, [=](const Star &star) {
    const auto points = std::count_if(star.index.begin(), star.index.end(), [](PetscInt index) { return index >= 0; });
    std::fill_n(lengths + star.local * components, components, PetscInt(points) - 1 + components);
  }));
  AllocateEntries();
  PetscCall(ForEachStarConcurrently(da, [this, components, fill](const Star &star) {
    for (PetscInt component = 0; component < components; ++component) {
      Row entries = row(star.local * components + component);
      fill(star, component, entries);
    }
  }));
  PetscCall(DMGetMatType(da, &type));
  PetscCall(CreateMatrix(type, components));
  PetscFunctionReturn(kSuccess);
}
