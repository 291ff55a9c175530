#include "multigroup.hpp"

#include "differences.hpp"
#include "loop.hpp"
#include "nodal_matrix.hpp"
#include "objects.hpp"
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

// The sum over the first `count` groups of weight * flux, in one row.
HOST_DEVICE PetscScalar Rate(const PetscScalar *weight, int count, const PetscScalar *flux, PetscInt rows) {
  PetscScalar rate = 0;
  for (int g = 0; g < count; ++g) rate += weight[g] * flux[g * rows];
  return rate;
}

// Every rank gets all of it.
PetscErrorCode CreateTable(const Reals &entries, VecType type, OwnedVec *table) {
  PetscScalar *values;

  PetscFunctionBeginUser;
  PetscCall(CreateVector(PETSC_COMM_SELF, PetscInt(entries.size()), type, table->address()));
  PetscCall(VecGetArrayWrite(*table, &values));
  std::copy(entries.begin(), entries.end(), values);
  PetscCall(VecRestoreArrayWrite(*table, &values));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode DescribeRows(const Mesh &mesh, VecType type, const Multigroup &system) {
  const PetscInt first = mesh.first, moments = system.moments, nx = mesh.axes[0].count(), ny = mesh.axes[1].count();
  const auto describe = LOOP_BODY(PetscInt i, const PetscScalar *width, const PetscScalar *share,
                                  const PetscScalar *of_region, PetscScalar *material, PetscScalar *volume) {
    const PetscInt cell = first + i / moments, x = cell % nx, y = nx + cell / nx % ny, z = nx + ny + cell / nx / ny;
    const PetscScalar m = of_region[PetscInt(share[x] + share[y] + share[z])];
    material[i] = m == Deck::kOutside ? 0 : m;
    volume[i] = m == Deck::kOutside ? 0 : width[x] * width[y] * width[z];
  };
  Reals widths, shares; // axis after axis; a cell's three shares add up to its region's index
  OwnedVec tables[3];

  PetscFunctionBeginUser;
  for (int axis = 0; axis < 3; ++axis) {
    const auto stride = double(mesh.deck->RegionIndex(axis == 0, axis == 1, axis == 2));
    widths.insert(widths.end(), mesh.axes[axis].width.begin(), mesh.axes[axis].width.end());
    for (const int region : mesh.axes[axis].region) shares.push_back(region * stride);
  }
  PetscCall(CreateTable(widths, type, &tables[0]));
  PetscCall(CreateTable(shares, type, &tables[1]));
  PetscCall(CreateTable({mesh.deck->regions.begin(), mesh.deck->regions.end()}, type, &tables[2]));
  PetscCall(ForEach(system.rows, describe, Read{tables[0]}, Read{tables[1]}, Read{tables[2]}, Write{system.material},
                    Write{system.volume}));
  PetscFunctionReturn(kSuccess);
}

Reals ListCrossSections(const Deck &deck) {
  Reals all;
  for (const Material &material : deck.materials) {
    all.insert(all.end(), material.chi.begin(), material.chi.end());
    all.insert(all.end(), material.nu_fission.begin(), material.nu_fission.end());
    for (int to = 0; to < deck.groups; ++to)
      for (const Reals &from : material.scattering) all.push_back(from[to]);
  }
  return all;
}

// Sets up the defaults of a nodal solver. Jacobi needs no entries, and treats the parts of a symmetric core alike.
PetscErrorCode PrepareNodalSolver(const Deck &deck, KSP ksp) {
  constexpr PetscReal kTolerance = 0.1;
  constexpr PetscInt kMostIterations = 100000; // finely graded nodes take thousands
  PC pc;

  PetscFunctionBeginUser;
  PetscCall(KSPSetOptionsPrefix(ksp, "nodal_"));
  PetscCall(KSPSetType(ksp, deck.is_symmetric() ? KSPSLANTCG : KSPSLANTBCGS));
  PetscCall(KSPSetTolerances(ksp, kTolerance, 0, PETSC_DEFAULT, kMostIterations));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCSetType(pc, PCJACOBI));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode AddGroup(const Mesh &mesh, int group, const StorageTypes &types, Multigroup *system) {
  // Beside thin cells, BiCGStab's residual passes PETSc's limit on its way down. It recovers until rounding takes over.
  constexpr PetscReal kMostGrowth = 1 / PETSC_MACHINE_EPSILON;
  OwnedKSP &ksp = system->solvers.emplace_back();
  OwnedMat shell;

  PetscFunctionBeginUser;
  PetscCall(KSPCreate(PETSC_COMM_WORLD, ksp.address()));
  if (mesh.basis.order() == 1) {
    PetscCall(CreateGroupMatrix(mesh, group, types.mat.c_str(), &system->stored.emplace_back()));
  } else {
    PetscCall(CreateNodalMatrix(mesh, group, types.vec.c_str(), shell.address()));
    PetscCall(PrepareNodalSolver(*mesh.deck, ksp));
  }
  const Mat A = shell ? Mat(shell) : Mat(system->stored.back());
  if (mesh.deck->is_symmetric()) PetscCall(MatSetOption(A, MAT_SPD, PETSC_TRUE));
  PetscCall(KSPSetOperators(ksp, A, A));
  PetscCall(KSPSetTolerances(ksp, PETSC_DEFAULT, PETSC_DEFAULT, kMostGrowth, PETSC_DEFAULT));
  PetscCall(KSPSetFromOptions(ksp));
  PetscCall(PreferTrueResidual(ksp));
  PetscFunctionReturn(kSuccess);
}

// source = b + what scatters in from the faster groups
PetscErrorCode GatherSource(const Multigroup &system, int group, Vec b, Vec flux) {
  const int groups = system.groups;
  const PetscInt rows = system.rows;
  const auto gather =
      LOOP_BODY(PetscInt i, const PetscScalar *material, const PetscScalar *volume, const PetscScalar *table,
                const PetscScalar *given, const PetscScalar *x, PetscScalar *source) {
    const PetscScalar *into = CrossSections(table, material[i], groups).scattering + group * groups;
    source[i] = given[group * rows + i] + volume[i] * Rate(into, group, x + i, rows);
  };
  return ForEach(rows, gather, Read{system.material}, Read{system.volume}, Read{system.cross_sections}, Read{b},
                 Read{flux}, Write{system.source});
}

PetscErrorCode SubtractScattering(const Multigroup &system, Vec flux, Vec losses) {
  const int groups = system.groups;
  const PetscInt rows = system.rows;
  const auto subtract = LOOP_BODY(PetscInt i, const PetscScalar *material, const PetscScalar *volume,
                                  const PetscScalar *table, const PetscScalar *x, PetscScalar *y) {
    const PetscScalar *scattering = CrossSections(table, material[i], groups).scattering;
    for (int g = 0; g < groups; ++g) y[g * rows + i] -= volume[i] * Rate(scattering + g * groups, groups, x + i, rows);
  };
  return ForEach(rows, subtract, Read{system.material}, Read{system.volume}, Read{system.cross_sections}, Read{flux},
                 Update{losses});
}

PetscErrorCode ExtractGroup(const Multigroup &system, int group, Vec flux, Vec values) {
  const PetscInt offset = group * system.rows;
  const auto extract = LOOP_BODY(PetscInt i, const PetscScalar *in, PetscScalar *out) { out[i] = in[offset + i]; };
  return ForEach(system.rows, extract, Read{flux}, Write{values});
}

PetscErrorCode InsertGroup(const Multigroup &system, int group, Vec values, Vec flux) {
  const PetscInt offset = group * system.rows;
  const auto insert = LOOP_BODY(PetscInt i, const PetscScalar *in, PetscScalar *out) { out[offset + i] = in[i]; };
  return ForEach(system.rows, insert, Read{values}, Update{flux});
}

} // namespace

PetscErrorCode CreateMultigroup(const Mesh &mesh, const StorageTypes &types, Multigroup *system) {
  PetscFunctionBeginUser;
  system->name = mesh.deck->path;
  system->groups = mesh.deck->groups;
  system->has_upscatter = mesh.deck->has_upscatter();
  system->moments = mesh.basis.size();
  system->rows = mesh.rows();
  for (OwnedVec *x : {&system->material, &system->volume, &system->source, &system->solution})
    PetscCall(CreateVector(PETSC_COMM_WORLD, system->rows, types.vec.c_str(), x->address()));
  PetscCall(DescribeRows(mesh, types.vec.c_str(), *system));
  PetscCall(CreateTable(ListCrossSections(*mesh.deck), types.vec.c_str(), &system->cross_sections));
  for (int g = 0; g < system->groups; ++g) PetscCall(AddGroup(mesh, g, types, system));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode CreateFlux(const Multigroup &system, Vec *flux) {
  VecType type;

  PetscFunctionBeginUser;
  PetscCall(VecGetType(system.volume, &type));
  PetscCall(CreateVector(PETSC_COMM_WORLD, system.groups * system.rows, type, flux));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode SetFlatFlux(const Multigroup &system, Vec flux) {
  const int moments = system.moments;
  const auto set = LOOP_BODY(PetscInt i, PetscScalar * out) { out[i] = i % moments == 0; };
  return ForEach(system.groups * system.rows, set, Write{flux});
}

PetscErrorCode SetFixedSource(const Mesh &mesh, Vec q) {
  PetscScalar *values;

  PetscFunctionBeginUser;
  PetscCall(VecZeroEntries(q));
  PetscCall(VecGetArray(q, &values));
  mesh.ForEachCell([&](const Cell &cell) {
    const int m = mesh.MaterialAt(cell.at);
    for (int g = 0; m != Deck::kOutside && g < mesh.deck->groups; ++g)
      values[g * mesh.rows() + cell.local * mesh.basis.size()] =
          mesh.deck->materials[m].source[g] * mesh.VolumeAt(cell.at);
  });
  PetscCall(VecRestoreArray(q, &values));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode ApplyFission(const Multigroup &system, Transposed transposed, Vec x, Vec y) {
  const int groups = system.groups;
  const PetscInt rows = system.rows;
  const bool plain = transposed == Transposed::No;
  const auto apply = LOOP_BODY(PetscInt i, const PetscScalar *material, const PetscScalar *volume,
                               const PetscScalar *table, const PetscScalar *in, PetscScalar *out) {
    const CrossSections of(table, material[i], groups);
    const PetscScalar born = volume[i] * Rate(plain ? of.nu_fission : of.chi, groups, in + i, rows);
    for (int g = 0; g < groups; ++g) out[g * rows + i] = (plain ? of.chi : of.nu_fission)[g] * born;
  };
  return ForEach(rows, apply, Read{system.material}, Read{system.volume}, Read{system.cross_sections}, Read{x},
                 Write{y});
}

PetscErrorCode ApplyLosses(const Multigroup &system, Vec x, Vec y) {
  Mat A;

  PetscFunctionBeginUser;
  for (int g = 0; g < system.groups; ++g) {
    PetscCall(KSPGetOperators(system.solvers[g], &A, nullptr));
    PetscCall(ExtractGroup(system, g, x, system.solution));
    PetscCall(MatMult(A, system.solution, system.source));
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

PetscErrorCode RaiseOrder(const Multigroup &system, int moments, Vec lower, Vec flux) {
  const int all = system.moments;
  const auto pad = LOOP_BODY(PetscInt i, const PetscScalar *in, PetscScalar *out) {
    out[i] = i % all < moments ? in[i / all * moments + i % all] : 0;
  };
  return ForEach(system.groups * system.rows, pad, Read{lower}, Write{flux});
}

PetscErrorCode RestrictToMeans(const Multigroup &system, Vec flux, Vec coarse) {
  const int groups = system.groups, moments = system.moments;
  const PetscInt rows = system.rows;
  const auto pick = LOOP_BODY(PetscInt cell, const PetscScalar *in, PetscScalar *out) {
    for (int g = 0; g < groups; ++g) out[cell * groups + g] = in[g * rows + cell * moments];
  };
  return ForEach(rows / moments, pick, Read{flux}, Write{coarse});
}

PetscErrorCode AddCoarseFission(const Multigroup &system, PetscReal scale, Vec coarse, Vec y) {
  const int groups = system.groups, moments = system.moments;
  const PetscInt rows = system.rows;
  const auto add = LOOP_BODY(PetscInt cell, const PetscScalar *material, const PetscScalar *volume,
                             const PetscScalar *table, const PetscScalar *in, PetscScalar *out) {
    const PetscInt i = cell * moments;
    const CrossSections of(table, material[i], groups);
    const PetscScalar born = scale * volume[i] * Rate(of.nu_fission, groups, in + cell * groups, 1);
    for (int g = 0; g < groups; ++g) out[g * rows + i] += of.chi[g] * born;
  };
  return ForEach(rows / moments, add, Read{system.material}, Read{system.volume}, Read{system.cross_sections},
                 Read{coarse}, Update{y});
}
