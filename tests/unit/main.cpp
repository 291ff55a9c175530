// The plans and kernels need no running PETSc, and use a GPU whether or not PETSc has CUDA.
#include "core/gpus.hpp"
#include "support.hpp"

#include <cstdlib>

int main(int argc, char **argv) {
  constexpr int kSkipped = 77;
  testing::InitGoogleTest(&argc, argv);
  if (const char *const location = std::getenv("SLANT_LOCATION"); location && std::string(location) == "gpu") {
    if (slant::device_count() == 0) return kSkipped;
    slant::test::exec = slant::Executor::device();
  }
  return RUN_ALL_TESTS();
}
