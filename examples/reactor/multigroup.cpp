#include "multigroup.hpp"

#include "loop.hpp"
#include "solver.hpp"

namespace {

// One material's part of Multigroup::cross_sections.
struct CrossSections {
  const PetscScalar *chi, *nu_fission;
  const PetscScalar *scattering; // into g from h at [g * groups + h]

  HOST_DEVICE CrossSections(const PetscScalar *all, PetscScalar material, int groups)
      : chi(all + PetscInt(material) * (groups + 2) * groups), nu_fission(chi + groups),
        scattering(nu_fission + groups) {}
};

// The sum over the first `count` groups of weight * flux, in one cell.
HOST_DEVICE PetscScalar Rate(const PetscScalar *weight, int count, const PetscScalar *flux, PetscInt cells) {
  PetscScalar rate = 0;
  for (int g = 0; g < count; ++g) rate += weight[g] * flux[g * cells];
  return rate;
}

PetscErrorCode CreateCrossSections(const Mesh &mesh, Vec *table) {
  Reals all;
  VecType type;
  PetscScalar *values;

  PetscFunctionBeginUser;
  for (const Material &material : mesh.deck->materials) {
    all.insert(all.end(), material.chi.begin(), material.chi.end());
    all.insert(all.end(), material.nu_fission.begin(), material.nu_fission.end());
    for (int to = 0; to < mesh.deck->groups; ++to)
      for (const Reals &from : material.scattering) all.push_back(from[to]);
  }
  PetscCall(DMGetVecType(mesh.da, &type));
  PetscCall(VecCreate(PETSC_COMM_SELF, table));
  PetscCall(VecSetSizes(*table, PetscInt(all.size()), PETSC_DETERMINE));
  PetscCall(VecSetType(*table, type));
  PetscCall(VecGetArrayWrite(*table, &values));
  std::copy(all.begin(), all.end(), values);
  PetscCall(VecRestoreArrayWrite(*table, &values));
  PetscFunctionReturn(kSuccess);
}

// source = b + what scatters in from the faster groups
PetscErrorCode GatherSource(const Multigroup &system, int group, Vec b, Vec flux) {
  const int groups = system.groups;
  const PetscInt cells = system.cells;
  const auto gather =
      LOOP_BODY(PetscInt i, const PetscScalar *material, const PetscScalar *volume, const PetscScalar *table,
                const PetscScalar *given, const PetscScalar *x, PetscScalar *source) {
    const PetscScalar *into = CrossSections(table, material[i], groups).scattering + group * groups;
    source[i] = given[group * cells + i] + volume[i] * Rate(into, group, x + i, cells);
  };
  return ForEach(cells, gather, Read{system.material}, Read{system.volume}, Read{system.cross_sections}, Read{b},
                 Read{flux}, Write{system.source});
}

PetscErrorCode SubtractScattering(const Multigroup &system, Vec flux, Vec losses) {
  const int groups = system.groups;
  const PetscInt cells = system.cells;
  const auto subtract = LOOP_BODY(PetscInt i, const PetscScalar *material, const PetscScalar *volume,
                                  const PetscScalar *table, const PetscScalar *x, PetscScalar *y) {
    const PetscScalar *scattering = CrossSections(table, material[i], groups).scattering;
    for (int g = 0; g < groups; ++g)
      y[g * cells + i] -= volume[i] * Rate(scattering + g * groups, groups, x + i, cells);
  };
  return ForEach(cells, subtract, Read{system.material}, Read{system.volume}, Read{system.cross_sections}, Read{flux},
                 Update{losses});
}

PetscErrorCode InsertGroup(const Multigroup &system, int group, Vec values, Vec flux) {
  const PetscInt offset = group * system.cells;
  const auto insert = LOOP_BODY(PetscInt i, const PetscScalar *in, PetscScalar *out) { out[offset + i] = in[i]; };
  return ForEach(system.cells, insert, Read{values}, Update{flux});
}

} // namespace

PetscErrorCode CreateMultigroup(const Mesh &mesh, Multigroup *system) {
  const auto material_at = [&](const Triple &at) { return std::max(0, mesh.MaterialAt(at)); };
  const auto volume_at = [&](const Triple &at) {
    return mesh.MaterialAt(at) == Deck::kOutside ? 0 : mesh.VolumeAt(at);
  };

  PetscFunctionBeginUser;
  system->name = mesh.deck->path;
  system->groups = mesh.deck->groups;
  system->has_upscatter = mesh.deck->has_upscatter();
  for (OwnedVec *x : {&system->material, &system->volume, &system->source, &system->solution})
    PetscCall(DMCreateGlobalVector(mesh.da, x->address()));
  PetscCall(VecGetLocalSize(system->volume, &system->cells));
  PetscCall(SetCellValues(mesh, material_at, system->material));
  PetscCall(SetCellValues(mesh, volume_at, system->volume));
  PetscCall(CreateCrossSections(mesh, system->cross_sections.address()));
  for (int g = 0; g < system->groups; ++g) {
    StarMatrix &A = system->matrices.emplace_back();
    OwnedKSP &ksp = system->solvers.emplace_back();
    PetscCall(CreateGroupMatrix(mesh, g, &A));
    PetscCall(KSPCreate(PETSC_COMM_WORLD, ksp.address()));
    PetscCall(KSPSetOperators(ksp, A, A));
    PetscCall(KSPSetFromOptions(ksp));
    PetscCall(PreferTrueResidual(ksp));
  }
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode CreateFlux(const Multigroup &system, Vec *flux) {
  VecType type;

  PetscFunctionBeginUser;
  PetscCall(VecGetType(system.volume, &type));
  PetscCall(VecCreate(PETSC_COMM_WORLD, flux));
  PetscCall(VecSetSizes(*flux, system.groups * system.cells, PETSC_DETERMINE));
  PetscCall(VecSetType(*flux, type));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode ApplyFission(const Multigroup &system, Transposed transposed, Vec x, Vec y) {
  const int groups = system.groups;
  const PetscInt cells = system.cells;
  const bool plain = transposed == Transposed::No;
  const auto apply = LOOP_BODY(PetscInt i, const PetscScalar *material, const PetscScalar *volume,
                               const PetscScalar *table, const PetscScalar *in, PetscScalar *out) {
    const CrossSections of(table, material[i], groups);
    const PetscScalar born = volume[i] * Rate(plain ? of.nu_fission : of.chi, groups, in + i, cells);
    for (int g = 0; g < groups; ++g) out[g * cells + i] = (plain ? of.chi : of.nu_fission)[g] * born;
  };
  return ForEach(cells, apply, Read{system.material}, Read{system.volume}, Read{system.cross_sections}, Read{x},
                 Write{y});
}

PetscErrorCode ApplyLosses(const Multigroup &system, Vec x, Vec y) {
  PetscFunctionBeginUser;
  for (int g = 0; g < system.groups; ++g) {
    PetscCall(ExtractGroup(system, g, x, system.solution));
    PetscCall(MatMult(system.matrices[g], system.solution, system.source));
    PetscCall(InsertGroup(system, g, system.source, y));
  }
  PetscCall(SubtractScattering(system, x, y));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode SweepGroups(Multigroup &system, Vec b, Vec x) {
  PetscFunctionBeginUser;
  for (int g = 0; g < system.groups; ++g) {
    const std::string subject = system.name + ": the solve for group " + std::to_string(g + 1);
    PetscCall(GatherSource(system, g, b, x));
    PetscCall(SolveOrFail(system.solvers[g], system.source, system.solution, subject.c_str(), &system.iterations));
    PetscCall(InsertGroup(system, g, system.solution, x));
  }
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode ExtractGroup(const Multigroup &system, int group, Vec flux, Vec values) {
  const PetscInt offset = group * system.cells;
  const auto extract = LOOP_BODY(PetscInt i, const PetscScalar *in, PetscScalar *out) { out[i] = in[offset + i]; };
  return ForEach(system.cells, extract, Read{flux}, Write{values});
}

PetscErrorCode ExtractPower(const Multigroup &system, Vec flux, Vec values) {
  const int groups = system.groups;
  const PetscInt cells = system.cells;
  const auto extract = LOOP_BODY(PetscInt i, const PetscScalar *material, const PetscScalar *table,
                                 const PetscScalar *in, PetscScalar *out) {
    out[i] = Rate(CrossSections(table, material[i], groups).nu_fission, groups, in + i, cells);
  };
  return ForEach(cells, extract, Read{system.material}, Read{system.cross_sections}, Read{flux}, Write{values});
}
