// One program for every configuration: PETSc's options choose the device, and mpiexec the ranks.
#include "support.hpp"

#include <cstdlib>

namespace {

constexpr int kSkipped = 77;

// Slant can have one under a PETSc without CUDA, and then says so by solving there.
bool HasGpu() {
  using namespace slant::test;
  if (PetscDefined(HAVE_CUDA)) return OnGpu();
  const Matrix A = Assembled("laplace3d:2", MATAIJ);
  Solver ksp;
  OK(KSPCreate(PETSC_COMM_WORLD, ksp.out()));
  OK(KSPSetOperators(ksp, A, A));
  OK(KSPSetType(ksp, KSPSLANT));
  OK(KSPSlantSetLocation(ksp, KSP_SLANT_LOCATION_GPU));
  OK(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
  const bool has_gpu = KSPSetUp(ksp) != PETSC_ERR_SUP;
  OK(PetscPopErrorHandler());
  return has_gpu;
}

// A run that has tested nothing does not pass.
int RunTests() {
  const testing::UnitTest &all = *testing::UnitTest::GetInstance();
  if (RUN_ALL_TESTS() != 0 || all.test_to_run_count() == 0) return EXIT_FAILURE;
  return all.skipped_test_count() == all.test_to_run_count() ? kSkipped : EXIT_SUCCESS;
}

} // namespace

int main(int argc, char **argv) { // NOLINT(bugprone-exception-escape): a failed call is to end every rank
  testing::InitGoogleTest(&argc, argv);
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  // One rank must not go on to the next test while the others wait for it.
  GTEST_FLAG_SET(catch_exceptions, slant::test::Ranks() == 1);
  PetscCall(PetscLogDefaultBegin());
  PetscCall(SlantRegisterAll());
  const int status = slant::test::TestsGpu() && !HasGpu() ? kSkipped : RunTests();
  PetscCall(PetscFinalize());
  return status;
}
