// Every type against stock PETSc, on random patterns that random operations change between solves.
#include "solves.hpp"

namespace slant::test {
namespace {

using Random = EachType;
FOR_EACH_TYPE(Random);

// Each keeps the diagonal dominant.
void Change(Mat A, int seed, int step) {
  const auto draw = [&](int what, PetscInt below) { return PetscInt(Noise(seed, 10 * step + what) * double(below)); };
  PetscInt rows;
  OK(MatGetSize(A, &rows, nullptr));
  const PetscInt i = draw(1, rows), j = draw(2, rows);
  OK(MatSetOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  switch (draw(0, 5)) {
  case 0: return OK(MatScale(A, 1.5));
  case 1: return OK(MatShift(A, 0.5));
  case 2: return OK(MatZeroRows(A, 1, &i, 2, nullptr, nullptr));
  case 3: return InsertEntry(A, i, j, i == j ? 1000 : 0.01);
  default:
    const Vector factors = RandomVector(A, Side::Rows, step, VECSTANDARD);
    OK(VecAbs(factors));
    OK(VecShift(factors, 1));
    OK(MatDiagonalScale(A, factors, nullptr));
  }
}

TEST_P(Random, SolversFollowAChangingMatrix) {
  for (int seed = 0; seed < 8; ++seed) {
    const Problem problem = Dominant(RandomPattern(seed, 1 + seed % 3));
    const Matrix A = Assembled(problem, GetParam()), stock = Assembled(problem, MATAIJ);
    std::vector<Solver> solvers;
    for (const char *options : {"-ksp_tgmres_basis single", "-pc_type lusgs -pc_lusgs_domain_size 60",
                                "-pc_type lusgs -pc_lusgs_domain_size 60 -pc_lusgs_type delay",
                                "-pc_type parilut -pc_parilut_domain_size 60"})
      solvers.push_back(MakeSolver(A, options));
    for (int step = 0; step < 4; ++step) {
      SCOPED_TRACE("seed " + std::to_string(seed) + ", step " + std::to_string(step));
      ExpectSameProducts(A, stock);
      const Outcome expected = Solve(stock, Ones(stock), "-ksp_type gmres");
      for (const Solver &ksp : solvers) EXPECT_LT(Distance(Solve(ksp, Ones(A)).x, expected.x), 1e-6);
      Change(A, seed, step);
      Change(stock, seed, step);
    }
  }
}

} // namespace
} // namespace slant::test
