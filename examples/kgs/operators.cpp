#include "operators.hpp"

#include "point.hpp"

#include <petsc/private/petscimpl.h> // PetscObjectStateIncrease()

namespace {

// What (dt/2) H has for a neighbour.
HOST_DEVICE PetscReal Coupling(const Settings &s) { return s.dt / 2 * kDispersion / (s.h * s.h); }

struct Entry {
  PetscInt column;
  PetscScalar value;
};

// What `row` of I - i M holds for the real M's entry m at `point`.
HOST_DEVICE Entry EntryOf([[maybe_unused]] PetscInt row, PetscInt point, PetscReal m) {
#ifdef PETSC_USE_COMPLEX
  return {point, PetscScalar(row == point, -m)};
#else
  return row % 2 == 0 ? Entry{2 * point + 1, m} : Entry{2 * point, -m};
#endif
}

// The one entry of a row that depends on the potential.
HOST_DEVICE Entry PotentialEntry(const Settings &s, PetscInt row, const PetscScalar *phi, const PetscScalar *rise) {
  const PetscInt p = row / kPsiComponents;
  return EntryOf(row, p, s.dt / 2 * (PetscRealPart(phi[p]) + PetscRealPart(rise[p]) / 2) - 2 * s.dim * Coupling(s));
}

// MatSetValues() would move a GPU matrix to the host and back, so this writes into the arrays of this rank's block.
PetscErrorCode UpdateInPlace(const State &state, Mat block) {
  const Settings s = state.settings;
  const PetscInt *start, *column;
  PetscScalar *value;
  PetscMemType place;
  auto *get = MatSeqAIJGetArray, *restore = MatSeqAIJRestoreArray;

  PetscFunctionBeginUser;
  PetscCall(MatSeqAIJGetCSRAndMemType(block, &start, &column, nullptr, &place));
#ifdef PETSC_HAVE_CUDA
  if (PetscMemTypeDevice(place)) {
    get = MatSeqAIJCUSPARSEGetArray;
    restore = MatSeqAIJCUSPARSERestoreArray;
  }
#endif
  PetscCall(get(block, &value));
  const auto update = LOOP_BODY(PetscInt row, const PetscScalar *phi, const PetscScalar *rise) {
    const Entry entry = PotentialEntry(s, row, phi, rise);
    PetscInt at = start[row];
    while (column[at] != entry.column) ++at;
    value[at] = entry.value;
  };
  PetscCall(ForEach(state.points() * kPsiComponents, update, Read{state.phi}, Read{state.rise}));
  PetscCall(restore(block, &value));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode UpdateBySetValues(const State &state, Mat A) {
  const PetscScalar *phi, *rise;
  PetscInt first;

  PetscFunctionBeginUser;
  PetscCall(MatGetOwnershipRange(A, &first, nullptr));
  PetscCall(VecGetArrayRead(state.phi, &phi));
  PetscCall(VecGetArrayRead(state.rise, &rise));
  for (PetscInt row = 0; row < state.points() * kPsiComponents; ++row) {
    const Entry entry = PotentialEntry(state.settings, row, phi, rise);
    PetscCall(MatSetValue(A, first + row, first + entry.column, entry.value, INSERT_VALUES));
  }
  PetscCall(VecRestoreArrayRead(state.rise, &rise));
  PetscCall(VecRestoreArrayRead(state.phi, &phi));
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode CreatePsiMatrix(const State &state, StarMatrix *A) {
  const PetscReal coupling = Coupling(state.settings), centre = -2 * state.settings.dim * coupling;
  return A->Assemble(state.da, kPsiComponents, [=](const Star &star, PetscInt component, Row &entries) {
    const PetscInt row = kPsiComponents * star.index[Star::kCentre] + component;
    for (int slot = 0; slot < Star::kSize; ++slot) {
      if (star.index[slot] < 0) continue;
      const bool is_centre = slot == Star::kCentre;
      if (is_centre && kPsiComponents == 2) entries.Add(row, 1);
      const Entry entry = EntryOf(row, star.index[slot], is_centre ? centre : coupling);
      entries.Add(entry.column, entry.value);
    }
  });
}

PetscErrorCode UpdatePotential(const State &state, Mat A) {
  Mat block;
  PetscBool is_plain_aij;

  PetscFunctionBeginUser;
  PetscCall(MatGetDiagonalBlock(A, &block));
  PetscCall(
      PetscObjectTypeCompareAny(reinterpret_cast<PetscObject>(block), &is_plain_aij, MATSEQAIJ, MATSEQAIJCUSPARSE, ""));
  PetscCall(is_plain_aij ? UpdateInPlace(state, block) : UpdateBySetValues(state, A));
  PetscCall(PetscObjectStateIncrease(reinterpret_cast<PetscObject>(A)));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode CreatePhiMatrix(const State &state, StarMatrix *G) {
  const Settings &s = state.settings;
  const PetscReal weight = s.dt * s.dt / 2, coupling = weight / (s.h * s.h);
  std::array<PetscScalar, Star::kSize> values;
  values.fill(-coupling);
  values[Star::kCentre] = 1 + weight + 2 * s.dim * coupling;
  return G->Assemble(state.da, 1, [&](const Star &star, PetscInt, Row &row) { row.Add(star, values); });
}

PetscErrorCode ApplyK(const State &state, Vec x, Vec y) {
  const DMDALocalInfo box = state.box;
  const PetscReal scale = 1 / PetscSqr(state.settings.h);
  const auto apply = LOOP_BODY(PetscInt p, const PetscScalar *in, PetscScalar *out) {
    const GridIndex at = IndexOf(box, p);
    const PetscInt stride[] = {1, box.gxm, box.gxm * box.gym};
    const PetscScalar *centre = in + (at.i - box.gxs) + (at.j - box.gys) * stride[1] + (at.k - box.gzs) * stride[2];
    PetscScalar differences = 0;
    for (int axis = 0; axis < 3; ++axis)
      if (axis < box.dim) differences += (centre[-stride[axis]] - *centre) + (centre[stride[axis]] - *centre);
    out[p] = *centre - scale * differences;
  };
  Vec ghosted;

  PetscFunctionBeginUser;
  PetscCall(DMGetLocalVector(state.da, &ghosted));
  if (!state.settings.periodic) PetscCall(VecZeroEntries(ghosted)); // the walls
  PetscCall(DMGlobalToLocal(state.da, x, INSERT_VALUES, ghosted));
  PetscCall(ForEach(state.points(), apply, Read{ghosted}, Write{y}));
  PetscCall(DMRestoreLocalVector(state.da, &ghosted));
  PetscFunctionReturn(kSuccess);
}
