#include "mat/aij/workarounds/multilinear.hpp"

#include <petscdmda.h>

#include <array>
#include <vector>

namespace slant {
namespace {

// A coarse point, and its share in a fine one.
struct Parent {
  PetscInt point;
  PetscReal weight;
};

// The interpolation along one axis.
struct Axis {
  PetscInt coarse_points = 0;
  std::size_t entries = 0;
  std::vector<std::vector<Parent>> parents; // of each fine point, ascending; empty if the grids do not nest

  Axis() = default;
  Axis(PetscInt coarse, PetscInt fine, DMBoundaryType boundary) : coarse_points(coarse) {
    const PetscInt ends = boundary == DM_BOUNDARY_PERIODIC ? 0 : 1, cells = coarse - ends;
    if (fine < coarse || (fine > coarse && (coarse < 2 || (fine - ends) % cells != 0))) return;
    const PetscInt ratio = fine == coarse ? 1 : (fine - ends) / cells;
    for (PetscInt i = 0; i < fine; ++i) {
      const PetscReal share = PetscReal(i % ratio) / PetscReal(ratio);
      const Parent below{i / ratio, 1 - share}, above{(i / ratio + 1) % coarse, share};
      if (i % ratio == 0) parents.push_back({below});
      else if (above.point > 0) parents.push_back({below, above});
      else parents.push_back({above, below});
      entries += parents.back().size();
    }
  }
};

// The Kronecker product of the three axes and the identity of `components` rows.
struct KroneckerCsr {
  std::vector<PetscInt> start{0}, column;
  std::vector<PetscScalar> value;

  KroneckerCsr(const std::array<Axis, 3> &axes, PetscInt components) {
    const auto &[x, y, z] = axes;
    start.reserve(x.parents.size() * y.parents.size() * z.parents.size() * components + 1);
    column.reserve(x.entries * y.entries * z.entries * components);
    value.reserve(column.capacity());
    for (const auto &in_z : z.parents)
      for (const auto &in_y : y.parents)
        for (const auto &in_x : x.parents)
          for (PetscInt component = 0; component < components; ++component) {
            for (const Parent &k : in_z)
              for (const Parent &j : in_y)
                for (const Parent &i : in_x) {
                  const PetscInt point = (k.point * y.coarse_points + j.point) * x.coarse_points + i.point;
                  column.push_back(point * components + component);
                  value.emplace_back(k.weight * j.weight * i.weight);
                }
            start.push_back(PetscInt(column.size()));
          }
  }
};

struct GridShape {
  PetscInt dimensions, components, stencil_width;
  std::array<PetscInt, 3> points;
  std::array<DMBoundaryType, 3> boundary;
  DMDAStencilType stencil;

  PetscErrorCode Read(DM da) {
    return DMDAGetInfo(da, &dimensions, &points[0], &points[1], &points[2], nullptr, nullptr, nullptr, &components,
                       &stencil_width, &boundary[0], &boundary[1], &boundary[2], &stencil);
  }
  bool is_like(const GridShape &other) const {
    return dimensions == other.dimensions && components == other.components && stencil_width == other.stencil_width &&
           boundary == other.boundary && stencil == other.stencil;
  }
};

} // namespace

PetscErrorCode CreateMultilinearInterpolation(DM coarse, DM fine, MatType type, Mat *interpolation) {
  const MPI_Comm comm = PetscObjectComm(AsObject(coarse));
  PetscMPIInt ranks;
  DMDAInterpolationType kind;
  GridShape from, to;
  std::array<Axis, 3> axes;
  std::unique_ptr<KroneckerCsr> csr;
  PetscBool stays_on_host;

  PetscFunctionBegin;
  *interpolation = nullptr;
  PetscCallMPI(MPI_Comm_size(comm, &ranks));
  PetscCall(DMDAGetInterpolationType(coarse, &kind));
  PetscCall(from.Read(coarse));
  PetscCall(to.Read(fine));
  PetscCall(PetscStrcmp(type, MATAIJ, &stays_on_host));
  // On the host, PETSc keeps one component's matrix for all of them, which is quicker.
  if (ranks > 1 || kind != DMDA_Q1 || !from.is_like(to) || (stays_on_host && to.components > 1))
    PetscFunctionReturn(PETSC_SUCCESS);
  double entries = double(to.components);
  PetscInt cols = to.components;
  for (int d = 0; d < 3; ++d) {
    SlantCall(axes[d] = {from.points[d], to.points[d], to.boundary[d]});
    entries *= double(axes[d].entries);
    cols *= from.points[d];
  }
  if (entries == 0 || entries >= double(PETSC_MAX_INT)) PetscFunctionReturn(PETSC_SUCCESS);

  SlantCall(csr = std::make_unique<KroneckerCsr>(axes, to.components));
  PetscCall(MatCreateSeqAIJWithArrays(comm, PetscInt(csr->start.size() - 1), cols, csr->start.data(),
                                      csr->column.data(), csr->value.data(), interpolation));
  PetscCall(Compose(AsObject(*interpolation), "SlantArrays", std::move(csr)));
  PetscCall(MatSetBlockSizes(*interpolation, to.components, to.components));
  PetscCall(MatSetType(*interpolation, type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
