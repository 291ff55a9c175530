#include "grid.hpp"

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

PetscErrorCode ForEachStar(DM da, const std::function<void(const Star &)> &visit) {
  DMDALocalInfo info;
  ISLocalToGlobalMapping mapping;
  const PetscInt *global;

  PetscFunctionBeginUser;
  PetscCall(DMDAGetLocalInfo(da, &info));
  PetscCall(DMGetLocalToGlobalMapping(da, &mapping));
  PetscCall(ISLocalToGlobalMappingGetIndices(mapping, &global));
  const Triple size{info.mx, info.my, info.mz}, stride{1, info.gxm, info.gxm * info.gym};
  const bool wraps = info.bx == DM_BOUNDARY_PERIODIC;
  for (PetscInt k = info.zs; k < info.zs + info.zm; ++k)
    for (PetscInt j = info.ys; j < info.ys + info.ym; ++j)
      for (PetscInt i = info.xs; i < info.xs + info.xm; ++i) {
        const PetscInt *centre = global + (i - info.gxs) + (j - info.gys) * stride[1] + (k - info.gzs) * stride[2];
        Star star{{i, j, k}, {-1, -1, -1, *centre, -1, -1, -1}};
        for (int axis = 0; axis < info.dim; ++axis) {
          if (wraps || star.at[axis] > 0) star.index[Star::Slot(axis, 0)] = centre[-stride[axis]];
          if (wraps || star.at[axis] < size[axis] - 1) star.index[Star::Slot(axis, 1)] = centre[stride[axis]];
        }
        visit(star);
      }
  PetscCall(ISLocalToGlobalMappingRestoreIndices(mapping, &global));
  PetscFunctionReturn(kSuccess);
}
