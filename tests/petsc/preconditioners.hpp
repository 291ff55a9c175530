// Sets up, applies and views preconditioners.
#pragma once

#include "solves.hpp"

namespace slant::test {

using Preconditioner = Owned<PC, PCDestroy>;

inline Preconditioner MakePc(Mat A, const std::string &options) {
  const ScopedOptions scope(options);
  Preconditioner pc;
  OK(PCCreate(PetscObjectComm(reinterpret_cast<PetscObject>(A)), pc.out()));
  OK(PCSetOperators(pc, A, A));
  OK(PCSetFromOptions(pc));
  OK(PCSetUp(pc));
  return pc;
}

inline Vector Applied(PC pc, Vec r, bool transposed = false) {
  Vector z;
  OK(VecDuplicate(r, z.out()));
  OK(VecSet(z, PETSC_INFINITY)); // must be overwritten, not read
  OK((transposed ? PCApplyTranspose : PCApply)(pc, r, z));
  return z;
}

inline Vector Applied(Mat A, const std::string &options, VecType type = nullptr) {
  return Applied(MakePc(A, options), RandomVector(A, Side::Rows, 1, type));
}

inline PC PcOf(KSP ksp) {
  PC pc;
  OK(KSPGetPC(ksp, &pc));
  return pc;
}

inline std::string ViewOf(PC pc) {
  return Printed(PetscObjectComm(reinterpret_cast<PetscObject>(pc)),
                 [&](PetscViewer viewer) { return PCView(pc, viewer); });
}

// The number that follows `label` in the view.
template <class Object>
double NumberIn(const Object &object, const std::string &label) {
  const std::string view = ViewOf(object);
  return std::stod(view.substr(view.find(label)).substr(label.size()));
}

inline PetscInt FailedRow(PC pc) {
  PetscInt row;
  OK(PCSlantGetFailedRow(pc, &row));
  return row;
}

// y' M^-1 x must equal x' M^-T y.
inline void ExpectTransposeMatches(Mat A, PC pc) {
  const Vector x = RandomVector(A, Side::Rows, 1, nullptr), y = RandomVector(A, Side::Rows, 2, nullptr);
  PetscScalar plain, transposed;
  OK(VecTDot(y, Applied(pc, x), &plain));
  OK(VecTDot(x, Applied(pc, y, true), &transposed));
  EXPECT_LT(PetscAbsScalar(plain - transposed), 1e-10 * PetscAbsScalar(plain));
}

} // namespace slant::test
