// What PETSc derives from a Slant matrix or from its DM, and what it does not.
#include "patterns.hpp"

#include <petscdmda.h>
#include <petscdmstag.h>

#include <array>

namespace slant::test {
namespace {

using MatDerived = EachType;
FOR_EACH_TYPE(MatDerived);

using OwnedDm = Owned<DM, DMDestroy>;

struct GridCase {
  PetscInt dimensions, components, ratio;
  DMBoundaryType boundary;
  DMDAInterpolationType interpolation = DMDA_Q1;
};

OwnedDm CoarseGrid(const GridCase &grid, MatType matrices, VecType vectors) {
  OwnedDm da;
  OK(DMDACreate(PETSC_COMM_WORLD, da.out()));
  OK(DMSetDimension(da, grid.dimensions));
  OK(DMDASetSizes(da, 9, grid.dimensions > 1 ? 7 : 1, grid.dimensions > 2 ? 6 : 1));
  OK(DMDASetBoundaryType(da, grid.boundary, DM_BOUNDARY_NONE, grid.dimensions > 2 ? grid.boundary : DM_BOUNDARY_NONE));
  OK(DMDASetDof(da, grid.components));
  OK(DMDASetStencilWidth(da, 1));
  OK(DMDASetInterpolationType(da, grid.interpolation));
  OK(DMDASetRefinementFactor(da, grid.ratio, 2, 2));
  OK(DMSetMatType(da, matrices));
  OK(DMSetVecType(da, vectors));
  OK(DMSetUp(da));
  return da;
}

std::pair<Matrix, Vector> InterpolationFrom(DM coarse) {
  std::pair<Matrix, Vector> made;
  OwnedDm fine;
  OK(DMRefine(coarse, PETSC_COMM_WORLD, fine.out()));
  OK(DMCreateInterpolation(coarse, fine, made.first.out(), made.second.out()));
  return made;
}

bool IsCuda(Mat A) {
  MatType type;
  OK(MatGetType(A, &type));
  return std::string(type).find("cusparse") != std::string::npos;
}

// On a GPU, the second matrix stays on the host.
TEST_P(MatDerived, ProductsWithAStockMatrixAreAijs) {
  const Problem problem = model::Parse("convdiff3d:6");
  const Matrix A = Assembled(problem, GetParam()), stock = Assembled(problem, MATAIJ);
  const auto norm_of = [](auto multiply, Mat left, Mat right) {
    Matrix C;
    PetscReal norm;
    OK(multiply(left, right, MAT_INITIAL_MATRIX, PETSC_DEFAULT, C.out()));
    Mat reused = C;
    OK(multiply(left, right, MAT_REUSE_MATRIX, PETSC_DEFAULT, &reused));
    OK(MatNorm(C, NORM_FROBENIUS, &norm));
    return norm;
  };
  for (const auto multiply : {MatMatMult, MatTransposeMatMult, MatPtAP}) {
    const PetscReal expected = norm_of(multiply, stock, stock);
    EXPECT_NEAR(norm_of(multiply, A, stock), expected, 1e-12 * expected);
    EXPECT_NEAR(norm_of(multiply, stock, A), expected, 1e-12 * expected);
  }
}

TEST_P(MatDerived, InterpolationIsStocksAndLivesWithTheVectors) {
  for (const GridCase &grid : {GridCase{1, 1, 3, DM_BOUNDARY_PERIODIC}, GridCase{2, 1, 4, DM_BOUNDARY_NONE},
                               GridCase{2, 3, 2, DM_BOUNDARY_PERIODIC}, GridCase{3, 1, 2, DM_BOUNDARY_PERIODIC},
                               GridCase{3, 1, 1, DM_BOUNDARY_NONE}, GridCase{3, 2, 3, DM_BOUNDARY_NONE},
                               GridCase{2, 2, 2, DM_BOUNDARY_NONE, DMDA_Q0}})
    for (const VecType vectors : VectorTypes()) {
      SCOPED_TRACE(testing::Message() << grid.dimensions << "D, " << grid.components << " components, " << vectors);
      const auto [P, scale] = InterpolationFrom(CoarseGrid(grid, GetParam(), vectors));
      const auto [stock, stock_scale] = InterpolationFrom(CoarseGrid(grid, MATAIJ, VECSTANDARD));
      EXPECT_EQ(IsCuda(P), vectors == std::string(VECCUDA));
      EXPECT_LT(Distance(scale, stock_scale), kRounding);
      for (const VecType type : VectorTypes()) ExpectSameProducts(P, stock, type, type);
    }
}

TEST_P(MatDerived, SoAreTheTransfersOfAStaggeredGrid) {
  const auto transfers = [](MatType matrices, VecType vectors) {
    OwnedDm coarse, fine;
    std::array<Matrix, 2> made;
    OK(DMStagCreate2d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, 6, 6, PETSC_DECIDE, PETSC_DECIDE, 0, 1, 1,
                      DMSTAG_STENCIL_BOX, 1, nullptr, nullptr, coarse.out()));
    OK(DMSetMatType(coarse, matrices));
    OK(DMSetVecType(coarse, vectors));
    OK(DMSetUp(coarse));
    OK(DMRefine(coarse, PETSC_COMM_WORLD, fine.out()));
    OK(DMCreateInterpolation(coarse, fine, made[0].out(), nullptr));
    OK(DMCreateRestriction(coarse, fine, made[1].out()));
    return made;
  };
  for (const VecType vectors : VectorTypes()) {
    const auto made = transfers(GetParam(), vectors), stock = transfers(MATAIJ, VECSTANDARD);
    for (const int k : {0, 1}) {
      EXPECT_EQ(IsCuda(made[k]), vectors == std::string(VECCUDA));
      ExpectSameProducts(made[k], stock[k], VECSTANDARD, VECSTANDARD);
    }
  }
}

// Compares as addresses, whose type differs between versions.
template <class Function>
void *ProductOf(Mat A, PetscErrorCode (*get)(Mat, MatOperation, Function **)) {
  Function *product;
  OK(get(A, MATOP_MULT, &product));
  return reinterpret_cast<void *>(product);
}

TEST_P(MatDerived, TheGuardLeavesOtherMatricesAlone) {
  if (!OnGpu()) GTEST_SKIP() << "there is no guard without a GPU";
  const auto product_of = [](Mat A) { return ProductOf(A, MatGetOperation); };
  const auto make_stock = [] { return Assembled("laplace3d:4", MATAIJCUSPARSE, PETSC_COMM_SELF); };
  const auto square = [](Mat A) {
    Matrix squared;
    OK(MatMatMult(A, A, MAT_INITIAL_MATRIX, 2, squared.out()));
    return squared;
  };
  const Matrix stock = make_stock();
  {
    const Matrix A = Assembled("laplace3d:4", GetParam(), PETSC_COMM_SELF);
    EXPECT_NE(product_of(square(A)), product_of(stock));
    EXPECT_EQ(product_of(square(stock)), product_of(stock));
    const ScopedOptions options("-slant_guard false");
    EXPECT_EQ(product_of(square(A)), product_of(stock));
  }
  EXPECT_EQ(product_of(make_stock()), product_of(stock));
}

} // namespace
} // namespace slant::test
