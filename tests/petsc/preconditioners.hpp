// Sets up and applies preconditioners, for the tests of lusgs and parilut.
#pragma once

#include "patterns.hpp"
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

// Gives every row a diagonal entry that outweighs the others.
inline Problem Dominant(Problem problem) {
  problem.cols = problem.rows;
  problem.fill = [base = problem.fill, n = problem.rows](PetscInt i, Row &row) {
    Row given;
    base(i, given);
    row.push_back({i, 1});
    for (const model::Entry &entry : given)
      if (entry.column < n && entry.column != i) row.push_back(entry), row[0].value += std::abs(entry.value);
  };
  return problem;
}

// Five points on an m x m grid.
inline Problem FivePoint(PetscInt m, double centre, double upstream, double downstream, bool periodic = false) {
  return {m * m, m * m, 1, [=](PetscInt i, Row &row) {
            row.push_back({i, centre});
            for (const PetscInt stride : {PetscInt(1), m})
              for (const PetscInt step : {-1, 1}) {
                const PetscInt from = i / stride % m, to = from + step;
                if (periodic || (to >= 0 && to < m))
                  row.push_back({i + ((to + m) % m - from) * stride, step < 0 ? upstream : downstream});
              }
          }};
}

// The same, symmetric and definite, with coefficients that vary.
inline Problem Diffusion(PetscInt m) {
  return {m * m, m * m, 1, [grid = FivePoint(m, 0, 0, 0)](PetscInt i, Row &row) {
            grid.fill(i, row);
            row[0].value = 0.05;
            for (std::size_t k = 1; k < row.size(); ++k)
              row[0].value -= row[k].value = -1 - 3 * Noise(std::min(i, row[k].column), std::max(i, row[k].column));
          }};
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
