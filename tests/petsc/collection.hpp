// Matrices from public collections, in the folder that SLANT_DATA names.
#pragma once

#include "files.hpp"
#include "support.hpp"

#include <algorithm>
#include <filesystem>

namespace slant::test {

// Those that this PETSc's scalars can hold; none if the folder is missing.
inline std::vector<std::string> CollectionFiles() {
  const char *const data = std::getenv("SLANT_DATA");
  std::vector<std::string> paths;
  std::error_code missing;
  for (const auto &file : std::filesystem::directory_iterator(std::string(data ? data : "") + "/matrices", missing)) {
    const std::string name = file.path().filename();
    const bool is_complex = name == "mhd1280b.mtx.gz" || name == "young1c.mtx.gz";
    if (file.path().extension() == ".gz" && (PetscDefined(USE_COMPLEX) || !is_complex)) paths.push_back(file.path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

inline Matrix Loaded(const std::string &path, MatType type) {
  const ScopedOptions options(std::string("-mat_type ") + type);
  Matrix A;
  OK(MatCreate(PETSC_COMM_WORLD, A.out()));
  OK(LoadMatrix(path.c_str(), A));
  return A;
}

class Collection : public testing::Test {
protected:
  void SetUp() override {
    if (CollectionFiles().empty()) GTEST_SKIP() << "no matrices in $SLANT_DATA/matrices";
  }
};

} // namespace slant::test
