#include "accuracy.hpp"

#include "driver.hpp"
#include "owned.hpp"
#include "solver.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace {

constexpr PetscReal kScaledLeeway = 10;   // on the tolerance, so that rows of ordinary variety need no correction
constexpr PetscReal kHighestFloor = 1e-3; // a singular system's huge x would excuse any residual as rounding
constexpr PetscInt kMostCorrections = 8;

// Sets each row's weight to 1 / sum |a_ij|, and its floor to the bound on the rounding error of b_i - sum a_ij x_j.
PetscErrorCode MeasureRows(Mat A, Vec b, Vec x, Vec weights, Vec floors) {
  OwnedMat converted;
  OwnedVec whole_x;
  Owned<VecScatter, VecScatterDestroy> scatter;
  PetscBool is_csr;
  PetscInt first, end;
  const PetscScalar *xs, *bs;
  PetscScalar *weight, *floor;

  PetscFunctionBeginUser;
  PetscCall(PetscObjectBaseTypeCompareAny(reinterpret_cast<PetscObject>(A), &is_csr, MATSEQAIJ, MATMPIAIJ, ""));
  if (!is_csr) PetscCall(MatConvert(A, MATAIJ, MAT_INITIAL_MATRIX, converted.address()));
  Mat csr = is_csr ? A : converted;
  PetscCall(VecScatterCreateToAll(x, scatter.address(), whole_x.address()));
  PetscCall(VecScatterBegin(scatter, x, whole_x, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecScatterEnd(scatter, x, whole_x, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(MatGetOwnershipRange(csr, &first, &end));
  PetscCall(VecGetArrayRead(whole_x, &xs));
  PetscCall(VecGetArrayRead(b, &bs));
  PetscCall(VecGetArrayWrite(weights, &weight));
  PetscCall(VecGetArrayWrite(floors, &floor));
  for (PetscInt i = 0; i < end - first; ++i) {
    const PetscInt *columns;
    const PetscScalar *values;
    PetscInt length;
    PetscReal size = 0, terms = PetscAbsScalar(bs[i]);
    PetscCall(MatGetRow(csr, first + i, &length, &columns, &values));
    for (PetscInt k = 0; k < length; ++k) {
      size += PetscAbsScalar(values[k]);
      terms += PetscAbsScalar(values[k] * xs[columns[k]]);
    }
    weight[i] = std::isnormal(size) ? 1 / size : 0;
    floor[i] = PetscReal(length + 1) * PETSC_MACHINE_EPSILON * terms;
    PetscCall(MatRestoreRow(csr, first + i, &length, &columns, &values));
  }
  PetscCall(VecRestoreArrayWrite(floors, &floor));
  PetscCall(VecRestoreArrayWrite(weights, &weight));
  PetscCall(VecRestoreArrayRead(b, &bs));
  PetscCall(VecRestoreArrayRead(whole_x, &xs));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode DropRoundingErrors(Vec floors, Vec residual) {
  const PetscScalar *floor;
  PetscScalar *r;
  PetscInt rows;

  PetscFunctionBeginUser;
  PetscCall(VecGetLocalSize(residual, &rows));
  PetscCall(VecGetArrayRead(floors, &floor));
  PetscCall(VecGetArray(residual, &r));
  for (PetscInt i = 0; i < rows; ++i)
    if (PetscAbsScalar(r[i]) <= PetscRealPart(floor[i])) r[i] = 0;
  PetscCall(VecRestoreArray(residual, &r));
  PetscCall(VecRestoreArrayRead(floors, &floor));
  PetscFunctionReturn(kSuccess);
}

// The power of two that brings v's largest entry to about 1, or 1 if the squares in its norms are safe as they are.
PetscErrorCode ChooseScale(Vec v, PetscReal *scale) {
  constexpr PetscReal kSafe = PETSC_MACHINE_EPSILON;
  PetscReal largest;

  PetscFunctionBeginUser;
  PetscCall(VecNorm(v, NORM_INFINITY, &largest));
  const bool is_safe = largest == 0 || !std::isfinite(largest) || (largest > kSafe && largest < 1 / kSafe);
  *scale =
      is_safe ? 1 : std::ldexp(PetscReal(1), -std::ilogb(std::max(largest, std::numeric_limits<PetscReal>::min())));
  PetscFunctionReturn(kSuccess);
}

class Refinement {
public:
  Refinement(KSP ksp, Vec b, Vec x, Solved *solved) : ksp_(ksp), b_(b), x_(x), solved_(*solved) {}

  PetscErrorCode Run() {
    PetscBool is_one_application, refines_itself;

    PetscFunctionBeginUser;
    PetscCall(KSPGetOperators(ksp_, &A_, nullptr));
    PetscCall(KSPGetTolerances(ksp_, &relative_, &absolute_, nullptr, &most_iterations_));
    PetscCall(PetscObjectTypeCompare(reinterpret_cast<PetscObject>(ksp_), KSPPREONLY, &is_one_application));
    for (OwnedVec *v : {&residual_, &correction_, &weights_, &floors_, &work_})
      PetscCall(VecDuplicate(b_, v->address()));
    PetscCall(VecZeroEntries(x_));
    PetscCall(VecCopy(b_, residual_));
    PetscCall(Correct(relative_));
    PetscCall(PetscObjectTypeCompare(reinterpret_cast<PetscObject>(ksp_), KSPSLANT, &refines_itself));
    while (!solved_.is_accurate && !is_one_application && !(refines_itself && solved_.reason < 0) && MayGoOn()) {
      ++solved_.corrections;
      PetscCall(Correct(std::max(relative_, 1 / (100 * excess_)))); // two digits to spare
    }
    PetscCall(KSPSetTolerances(ksp_, relative_, absolute_, PETSC_DEFAULT, most_iterations_)); // for the next b
    PetscFunctionReturn(kSuccess);
  }

private:
  // A breakdown is also how a solver reports that rounding has stalled it.
  bool HasEndedWell() const { return solved_.reason > 0 || solved_.reason == KSP_DIVERGED_BREAKDOWN; }

  bool MayGoOn() const {
    return HasEndedWell() && solved_.residual < 1 && excess_ > 1 && solved_.iterations < most_iterations_ &&
           solved_.corrections < kMostCorrections;
  }

  // Adds the solution for the residual to x, and judges that.
  PetscErrorCode Correct(PetscReal tolerance) {
    PetscInt iterations;
    MatNullSpace null_space;
    PetscReal scale;

    PetscFunctionBeginUser;
    PetscCall(ChooseScale(residual_, &scale));
    PetscCall(VecScale(residual_, scale));
    PetscCall(VecZeroEntries(correction_));
    PetscCall(
        KSPSetTolerances(ksp_, tolerance, scale * absolute_, PETSC_DEFAULT, most_iterations_ - solved_.iterations));
    const double start = MPI_Wtime();
    PetscCall(SolveOrAbandon(ksp_, residual_, correction_));
    PetscCall(MatGetNullSpace(A_, &null_space));
    if (null_space) PetscCall(MatNullSpaceRemove(null_space, correction_)); // PETSc does so only on the left
    PetscCall(VecAXPY(x_, 1 / scale, correction_));
    PetscCall(MatResidual(A_, b_, x_, residual_));
    PetscCall(Ratio(nullptr, &solved_.residual)); // which waits for the GPU
    solved_.seconds += MPI_Wtime() - start;
    PetscCall(KSPGetIterationNumber(ksp_, &iterations));
    PetscCall(KSPGetConvergedReason(ksp_, &solved_.reason));
    solved_.iterations += iterations;
    if (HasEndedWell() && std::isfinite(solved_.residual)) PetscCall(Judge());
    PetscFunctionReturn(kSuccess);
  }

  PetscErrorCode Judge() {
    PetscFunctionBeginUser;
    PetscCall(MeasureRows(A_, b_, x_, weights_, floors_));
    PetscCall(Ratio(weights_, &solved_.scaled_residual));
    PetscCall(MeasureExcess());
    solved_.is_accurate = excess_ <= 1;
    if (solved_.is_accurate) PetscFunctionReturn(kSuccess);
    PetscCall(DropRoundingErrors(floors_, residual_)); // no correction can remove them, and they may hide the rest
    PetscCall(MeasureExcess());
    solved_.is_accurate = solved_.is_at_rounding_floor = excess_ <= 1 && solved_.residual <= kHighestFloor;
    PetscFunctionReturn(kSuccess);
  }

  // The factor by which the residual misses the tolerances.
  PetscErrorCode MeasureExcess() {
    PetscReal plain, scaled, scale, norm;

    PetscFunctionBeginUser;
    PetscCall(Ratio(nullptr, &plain));
    PetscCall(Ratio(weights_, &scaled));
    PetscCall(Norm(nullptr, residual_, &norm, &scale));
    excess_ = norm == 0 ? 0 : std::min(std::max(plain, scaled / kScaledLeeway) / relative_, norm / (scale * absolute_));
    PetscFunctionReturn(kSuccess);
  }

  // |W r| / |W b|, or |W r| if b is zero.
  PetscErrorCode Ratio(Vec weights, PetscReal *ratio) {
    PetscReal of_b, b_scale, r_scale;

    PetscFunctionBeginUser;
    PetscCall(Norm(weights, residual_, ratio, &r_scale));
    PetscCall(Norm(weights, b_, &of_b, &b_scale));
    if (of_b > 0 && *ratio != 0) *ratio = *ratio / of_b * (b_scale / r_scale);
    PetscFunctionReturn(kSuccess);
  }

  // |W v| is norm / scale. Without weights, W is the identity.
  PetscErrorCode Norm(Vec weights, Vec v, PetscReal *norm, PetscReal *scale) {
    PetscFunctionBeginUser;
    PetscCall(weights ? VecPointwiseMult(work_, weights, v) : VecCopy(v, work_));
    PetscCall(ChooseScale(work_, scale));
    PetscCall(VecScale(work_, *scale));
    PetscCall(VecNorm(work_, NORM_2, norm));
    PetscFunctionReturn(kSuccess);
  }

  KSP ksp_;
  Mat A_ = nullptr;
  Vec b_, x_;
  Solved &solved_;
  OwnedVec residual_, correction_, weights_, floors_, work_;
  PetscReal relative_ = 0, absolute_ = 0, excess_ = 0;
  PetscInt most_iterations_ = 0;
};

} // namespace

PetscErrorCode SolveAccurately(KSP ksp, Vec b, Vec x, Solved *solved) {
  *solved = {};
  return Refinement(ksp, b, x, solved).Run();
}
