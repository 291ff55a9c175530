// Outputs that only a viewer of PETSc's can write. Those expand variables in a file's name, and write in place. So they
// fill a file in the folder for temporary files, and WriteFile() takes that over. These functions are collective.
#pragma once

#include <petscmat.h>

#include <functional>
#include <string>

// The value of a viewer's option, TYPE:FILE:FORMAT:MODE. Any part may be empty.
struct ViewerSpec {
  explicit ViewerSpec(const std::string &value = "");
  std::string type, file, format, mode;
};

// `view` writes the file that it is given, whose name has the `ending`. A complete one closes with `trailer`.
PetscErrorCode WriteThroughViewer(const std::string &path, const char *ending, const std::string &trailer,
                                  const std::function<PetscErrorCode(const std::string &)> &view);

// MatViewFromOptions() in two steps, of which the first claims the file.
class MatrixView {
public:
  PetscErrorCode SetFromOptions(const char *option);
  PetscErrorCode View(Mat A) const;

private:
  bool has_file() const { return !spec_.file.empty() && (spec_.type.empty() || spec_.type == "ascii" || is_binary()); }
  bool is_binary() const { return spec_.type == "binary"; }

  const char *option_ = nullptr;
  ViewerSpec spec_;
};
