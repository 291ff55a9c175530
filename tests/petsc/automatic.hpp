// Solves with -ksp_type slant, and problems for it.
#pragma once

#include "meshes.hpp"

#include <gmock/gmock.h>

namespace slant::test {

using testing::HasSubstr;

// These systems are small, so the GPU must be asked for.
inline std::string WhereToSolve() { return TestsGpu() ? "-ksp_slant_location gpu " : ""; }

// `prepare` is what the program does before it reads the options.
inline Solver Automatic(Mat A, Mat P, const std::string &options = "", const std::function<void(KSP)> &prepare = {}) {
  const ScopedOptions scope("-ksp_type slant -ksp_rtol 1e-8 " + WhereToSolve() + options);
  Solver ksp;
  OK(KSPCreate(PetscObjectComm(reinterpret_cast<PetscObject>(A)), ksp.out()));
  OK(KSPSetOperators(ksp, A, P));
  if (prepare) prepare(ksp);
  OK(KSPSetFromOptions(ksp));
  OK(KSPSetUp(ksp));
  return ksp;
}

inline Solver Automatic(Mat A, const std::string &options = "") { return Automatic(A, A, options); }

inline Matrix Stock(const Problem &problem) { return RealMatrix(problem, MATAIJ); }

// As "cg multigrid".
inline std::string ChoiceOf(KSP ksp) {
  KSPSlantMethod method;
  KSPSlantPreconditioner preconditioner;
  OK(KSPSlantGetChoice(ksp, nullptr, &method, &preconditioner));
  return std::string(KSPSlantMethods[method]) + " " + KSPSlantPreconditioners[preconditioner];
}

// For a right-hand side in the matrix's range. Returns the iterations.
inline PetscInt ExpectSolves(KSP ksp, bool transposed = false) {
  Mat A;
  OK(KSPGetOperators(ksp, &A, nullptr));
  const Outcome outcome = Solve(ksp, transposed ? Rhs(A) : Times(A, Rhs(A)), nullptr, transposed);
  EXPECT_GT(outcome.reason, 0) << ViewOf(ksp);
  EXPECT_LE(outcome.residual, 1.01e-8);
  return outcome.iterations;
}

// Staggered finite volumes on m x m cells, with walls: both velocities and the pressure of each cell in turn. The
// velocities' block is viscosity times the Laplacian plus `drag`. The pressures' is minus `compressibility`.
inline Problem Flow(PetscInt m, double viscosity, double drag, double compressibility = 0) {
  return Summed(3 * m * m, 1, [=](const AddEntry &add) {
    for (PetscInt cell = 0; cell < m * m; ++cell) {
      const PetscInt at[] = {cell % m, cell / m}, stride[] = {1, m}, p = 3 * cell + 2;
      add(p, p, -compressibility);
      for (const int axis : {0, 1}) {
        const PetscInt u = 3 * cell + axis;
        add(u, u, 4 * viscosity + drag);
        if (at[axis] == 0) continue; // on the wall
        for (const auto &[pressure, sign] : {std::pair{p, 1}, {p - 3 * stride[axis], -1}})
          add(u, pressure, sign), add(pressure, u, sign);
        for (const int along : {0, 1})
          if (const PetscInt next = u + 3 * stride[along]; at[along] + 1 < m && viscosity > 0)
            add(u, next, -viscosity), add(next, u, -viscosity);
      }
    }
  });
}

// Curl-curl plus `mass`, on the edges of a periodic box of m^3 cells.
inline Matrix CurlCurl(PetscInt m, PetscScalar mass) {
  const auto edge = [=](PetscInt cell, PetscInt axis, PetscInt shifted_along) {
    const PetscInt stride[] = {1, m, m * m, 0}, s = stride[shifted_along];
    return 3 * (s && cell / s % m == m - 1 ? cell - (m - 1) * s : cell + s) + axis;
  };
  const Problem faces{
      3 * m * m * m, 3 * m * m * m, 1, [=](PetscInt i, Row &row) {
        const PetscInt cell = i / 3, a = (i + 1) % 3, b = (i + 2) % 3;
        row = {{edge(cell, a, 3), 1}, {edge(cell, b, a), 1}, {edge(cell, a, b), -1}, {edge(cell, b, 3), -1}};
      }};
  const Matrix curl = Stock(faces);
  Matrix A;
  OK(MatTransposeMatMult(curl, curl, MAT_INITIAL_MATRIX, PETSC_DEFAULT, A.out()));
  OK(MatShift(A, mass));
  return A;
}

} // namespace slant::test
