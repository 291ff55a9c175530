#include "operators.hpp"

#include "laplacian.hpp"
#include "objects.hpp"
#include "point.hpp"

#include <petsc/private/petscimpl.h> // PetscObjectStateIncrease()

namespace {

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

// The one entry of a row that depends on the potential. `diagonal` is L's.
HOST_DEVICE Entry PotentialEntry(const Settings &s, PetscInt row, const PetscScalar *phi, const PetscScalar *rise,
                                 const PetscScalar *diagonal) {
  const PetscInt p = row / kPsiComponents;
  const PetscReal mean = PetscRealPart(phi[p]) + PetscRealPart(rise[p]) / 2;
  return EntryOf(row, p, s.dt / 2 * (s.equation.a * PetscRealPart(diagonal[p]) + s.equation.g * mean));
}

// MatSetValues() would move a GPU matrix to the host and back, so this writes into the arrays of this rank's block.
PetscErrorCode UpdateInPlace(const State &state, Vec laplacian_diagonal, Mat block) {
  const Settings s = state.settings;
  const PetscInt *start, *column;
  PetscScalar *value;
  PetscMemType place;
  auto *get = MatSeqAIJGetArray, *restore = MatSeqAIJRestoreArray;

  PetscFunctionBeginUser;
  if (state.points() == 0) PetscFunctionReturn(kSuccess);
  PetscCall(MatSeqAIJGetCSRAndMemType(block, &start, &column, nullptr, &place));
#ifdef PETSC_HAVE_CUDA
  if (PetscMemTypeDevice(place)) {
    get = MatSeqAIJCUSPARSEGetArray;
    restore = MatSeqAIJCUSPARSERestoreArray;
  }
#endif
  PetscCall(get(block, &value));
  const auto update =
      LOOP_BODY(PetscInt row, const PetscScalar *phi, const PetscScalar *rise, const PetscScalar *diagonal) {
    const Entry entry = PotentialEntry(s, row, phi, rise, diagonal);
    PetscInt at = start[row];
    while (column[at] != entry.column) ++at;
    value[at] = entry.value;
  };
  PetscCall(
      ForEach(state.points() * kPsiComponents, update, Read{state.phi}, Read{state.rise}, Read{laplacian_diagonal}));
  PetscCall(restore(block, &value));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode UpdateBySetValues(const State &state, Vec laplacian_diagonal, Mat A) {
  const PetscScalar *phi, *rise, *diagonal;
  PetscInt first;

  PetscFunctionBeginUser;
  PetscCall(MatGetOwnershipRange(A, &first, nullptr));
  PetscCall(VecGetArrayRead(state.phi, &phi));
  PetscCall(VecGetArrayRead(state.rise, &rise));
  PetscCall(VecGetArrayRead(laplacian_diagonal, &diagonal));
  for (PetscInt row = 0; row < state.points() * kPsiComponents; ++row) {
    const Entry entry = PotentialEntry(state.settings, row, phi, rise, diagonal);
    PetscCall(MatSetValue(A, first + row, first + entry.column, entry.value, INSERT_VALUES));
  }
  PetscCall(VecRestoreArrayRead(laplacian_diagonal, &diagonal));
  PetscCall(VecRestoreArrayRead(state.rise, &rise));
  PetscCall(VecRestoreArrayRead(state.phi, &phi));
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode MultiplyByContext(Mat shell, Vec x, Vec y) {
  Mat context;

  PetscFunctionBeginUser;
  PetscCall(MatShellGetContext(shell, &context));
  PetscCall(MatMult(context, x, y));
  PetscFunctionReturn(kSuccess);
}

// A = scale L + shift I
PetscErrorCode AssembleShifted(const State &state, PetscReal scale, PetscReal shift, CsrMatrix *A) {
  const auto add = [=](PetscInt row, PetscInt point, PetscReal weight, Row &entries) {
    entries.Add(point, scale * weight + (row == point ? shift : 0));
  };
  return Laplacian(state).Assemble<1>(add, A);
}

} // namespace

PetscErrorCode Operators::CreateLaplacian(const State &state) {
  PetscFunctionBeginUser;
  laplacian_ = std::make_unique<CsrMatrix>();
  PetscCall(AssembleShifted(state, 1, 0, laplacian_.get()));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Operators::CreatePsiMatrix(const State &state) {
  const PetscReal scale = state.settings.dt / 2 * state.settings.equation.a;
  const auto add = [=](PetscInt row, PetscInt point, PetscReal weight, Row &entries) {
    if (kPsiComponents == 2 && row / 2 == point) entries.Add(row, 1);
    const Entry entry = EntryOf(row, point, scale * weight);
    entries.Add(entry.column, entry.value);
  };

  PetscFunctionBeginUser;
  PetscCall(Laplacian(state).Assemble<kPsiComponents>(add, &psi_matrix_));
  PetscCall(VecDuplicate(state.phi, laplacian_diagonal_.address()));
  PetscCall(MatGetDiagonal(laplacian(), laplacian_diagonal_));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Operators::UpdatePotential(const State &state) const {
  Mat block;
  PetscBool is_plain_aij;

  PetscFunctionBeginUser;
  PetscCall(MatGetDiagonalBlock(psi_matrix(), &block));
  PetscCall(
      PetscObjectTypeCompareAny(reinterpret_cast<PetscObject>(block), &is_plain_aij, MATSEQAIJ, MATSEQAIJCUSPARSE, ""));
  if (is_plain_aij) PetscCall(UpdateInPlace(state, laplacian_diagonal_, block));
  else PetscCall(UpdateBySetValues(state, laplacian_diagonal_, psi_matrix()));
  PetscCall(PetscObjectStateIncrease(reinterpret_cast<PetscObject>(psi_matrix())));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Operators::CreatePhiMatrix(const State &state, bool with_entries) {
  const Settings &s = state.settings;
  const PetscReal scale = -PetscSqr(s.dt * s.equation.c) / 2, shift = 1 + PetscSqr(s.dt * s.equation.mu) / 2;

  PetscFunctionBeginUser;
  if (with_entries) PetscFunctionReturn(AssembleShifted(state, scale, shift, &phi_matrix_));
  PetscCall(CreateShell(state.points(), state.types.vec.c_str(), laplacian(), phi_shell_.address()));
  for (const MatOperation product : {MATOP_MULT, MATOP_MULT_TRANSPOSE})
    PetscCall(SetOperation(phi_shell_, product, MultiplyByContext));
  PetscCall(MatScale(phi_shell_, scale));
  PetscCall(MatShift(phi_shell_, shift));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Operators::ApplyK(const Coefficients &equation, Vec x, Vec y) const {
  PetscFunctionBeginUser;
  PetscCall(MatMult(laplacian(), x, y));
  PetscCall(VecAXPBY(y, PetscSqr(equation.mu), -PetscSqr(equation.c), x));
  PetscFunctionReturn(kSuccess);
}
