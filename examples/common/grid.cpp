#include "grid.hpp"

#include "threads.hpp"

namespace {

// Lines run along x. `global` numbers the points of the box with its ghosts.
void VisitLines(const DMDALocalInfo &box, const PetscInt *global, PetscInt first, PetscInt end,
                const StarVisitor &visit) {
  const Triple size{box.mx, box.my, box.mz}, stride{1, box.gxm, box.gxm * box.gym};
  const bool wraps = box.bx == DM_BOUNDARY_PERIODIC;
  for (PetscInt line = first; line < end; ++line) {
    const PetscInt j = box.ys + line % box.ym, k = box.zs + line / box.ym;
    const PetscInt *centre = global + (box.xs - box.gxs) + (j - box.gys) * stride[1] + (k - box.gzs) * stride[2];
    for (PetscInt i = 0; i < box.xm; ++i, ++centre) {
      Star star{{box.xs + i, j, k}, line * box.xm + i, {-1, -1, -1, *centre, -1, -1, -1}};
      for (int axis = 0; axis < box.dim; ++axis) {
        if (wraps || star.at[axis] > 0) star.index[Star::Slot(axis, 0)] = centre[-stride[axis]];
        if (wraps || star.at[axis] < size[axis] - 1) star.index[Star::Slot(axis, 1)] = centre[stride[axis]];
      }
      visit(star);
    }
  }
}

PetscErrorCode VisitStars(DM da, const StarVisitor &visit, bool concurrently) {
  DMDALocalInfo box;
  ISLocalToGlobalMapping mapping;
  const PetscInt *global;

  PetscFunctionBeginUser;
  PetscCall(DMDAGetLocalInfo(da, &box));
  PetscCall(DMGetLocalToGlobalMapping(da, &mapping));
  PetscCall(ISLocalToGlobalMappingGetIndices(mapping, &global));
  const auto visit_lines = [=](PetscInt first, PetscInt end) { VisitLines(box, global, first, end, visit); };
  if (concurrently) PetscCall(ShareLines(box.ym * box.zm, box.xm, visit_lines));
  else visit_lines(0, box.ym * box.zm);
  PetscCall(ISLocalToGlobalMappingRestoreIndices(mapping, &global));
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode GetStorageTypes(MatType default_type, StorageTypes *types) {
  std::array<char, 256> name{};
  PetscBool given = PETSC_FALSE;
  OwnedMat probe;
  VecType vec_type;

  PetscFunctionBeginUser;
  PetscOptionsBegin(PETSC_COMM_WORLD, nullptr, "Storage", nullptr);
  PetscCall(PetscOptionsString("-mat_type", "Matrix type; vectors live where it does", "MatSetType", default_type,
                               name.data(), name.size(), &given));
  PetscOptionsEnd();
  if (!given) PetscCall(PetscOptionsGetString(nullptr, nullptr, "-dm_mat_type", name.data(), name.size(), &given));
  types->mat = given ? name.data() : default_type;
  PetscCall(MatCreate(PETSC_COMM_WORLD, probe.address()));
  PetscCall(MatSetSizes(probe, 1, 1, PETSC_DETERMINE, PETSC_DETERMINE));
  PetscCall(MatSetType(probe, types->mat.c_str()));
  PetscCall(MatSetUp(probe));
  PetscCall(MatGetVecType(probe, &vec_type));
  types->vec = vec_type;
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode CreateGrid(PetscInt dim, const Triple &size, DMBoundaryType boundary, const StorageTypes &types,
                          DM *da) {
  PetscFunctionBeginUser;
  PetscCall(DMDACreate(PETSC_COMM_WORLD, da));
  PetscCall(DMSetDimension(*da, dim));
  PetscCall(DMDASetSizes(*da, size[0], size[1], size[2]));
  PetscCall(
      DMDASetBoundaryType(*da, boundary, dim > 1 ? boundary : DM_BOUNDARY_NONE, dim > 2 ? boundary : DM_BOUNDARY_NONE));
  PetscCall(DMDASetDof(*da, 1));
  PetscCall(DMDASetStencilType(*da, DMDA_STENCIL_STAR));
  PetscCall(DMDASetStencilWidth(*da, 1));
  PetscCall(DMSetMatType(*da, types.mat.c_str()));
  PetscCall(DMSetVecType(*da, types.vec.c_str()));
  PetscCall(DMSetUp(*da));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode ForEachStar(DM da, const StarVisitor &visit) { return VisitStars(da, visit, false); }

PetscErrorCode ForEachStarConcurrently(DM da, const StarVisitor &visit) { return VisitStars(da, visit, true); }
