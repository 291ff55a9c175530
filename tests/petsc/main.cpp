// One program for every configuration: PETSc's options choose the device, and mpiexec the ranks.
#include "support.hpp"

int main(int argc, char **argv) { // NOLINT(bugprone-exception-escape): a failed call is to end every rank
  constexpr int kSkipped = 77;
  PetscBool needs_gpu;

  testing::InitGoogleTest(&argc, argv);
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  // One rank must not go on to the next test while the others wait for it.
  GTEST_FLAG_SET(catch_exceptions, slant::test::Ranks() == 1);
  PetscCall(PetscLogDefaultBegin());
  PetscCall(SlantRegisterAll());
  PetscCall(PetscOptionsHasName(nullptr, nullptr, "-needs_gpu", &needs_gpu));
  const int status = needs_gpu && !slant::test::OnGpu() ? kSkipped : RUN_ALL_TESTS();
  PetscCall(PetscFinalize());
  return status;
}
