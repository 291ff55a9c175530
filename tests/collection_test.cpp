#include "collection.hpp"

#include "patterns.hpp"
#include "solves.hpp"

namespace slant::test {
namespace {

TEST_F(Collection, ProductsMatchInEveryFormat) {
  for (const std::string &path : CollectionFiles()) {
    SCOPED_TRACE(path);
    const Matrix stock = Loaded(path, MATAIJ);
    for (const MatType type : {MATDIAADAPTIVE, MATBDIA}) ExpectSameInEveryFormat(Converted(stock, type), stock);
  }
}

TEST_F(Collection, TgmresKeepsUpWithGmres) {
  int compared = 0;
  for (const std::string &path : CollectionFiles()) {
    const Matrix A = Loaded(path, MATDIAADAPTIVE);
    const Vector b = RandomVector(A, Side::Rows, 1, nullptr);
    const Vector diagonal = RandomVector(A, Side::Rows, 1, nullptr);
    PetscReal smallest_pivot;
    OK(MatGetDiagonal(A, diagonal));
    OK(VecAbs(diagonal));
    OK(VecMin(diagonal, nullptr, &smallest_pivot));
    for (const char *preconditioner : {"jacobi", "bjacobi"}) {
      if (smallest_pivot == 0 && std::string(preconditioner) == "bjacobi") continue; // ILU needs the diagonal
      const std::string options =
          std::string(" -ksp_pc_side right -ksp_max_it 600 -sub_pc_factor_mat_solver_type petsc -pc_type ") +
          preconditioner;
      const Outcome stock = Solve(A, b, "-ksp_type gmres -ksp_rtol 1e-8" + options);
      if (stock.reason < 0 || stock.residual > 1e-8 || stock.iterations > 500) continue;
      SCOPED_TRACE(path + options);
      const Outcome own = Solve(A, b, "-ksp_rtol 1e-8" + options);
      EXPECT_LE(own.residual, 1e-8);
      EXPECT_LE(own.iterations, 1.15 * double(stock.iterations) + 3);
      if (Solve(A, b, "-ksp_rtol 1e-12" + options).reason > 0) {
        EXPECT_LE(Solve(A, b, "-ksp_rtol 1e-12 -ksp_tgmres_basis single" + options + " -ksp_max_it 2000").residual,
                  1e-12);
      }
      ++compared;
    }
  }
  EXPECT_GT(compared, 0);
}

} // namespace
} // namespace slant::test
