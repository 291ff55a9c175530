// The tables that slant-bench prints. Each has a row for every problem and case; a case is an options prefix.
#pragma once

#include "owned.hpp"
#include "system.hpp"
#include "timing.hpp"

#include <slant.h>

#include <functional>
#include <string>

namespace slant::bench {

struct Run {
  bool on_gpu; // PETSc's matrices and vectors; -ksp_type slant may use the GPU anyway
  bool is_cold;
  double driver_seconds; // that CUDA's start has taken already
  std::vector<std::string> problems, cases;

  MatType stock_type() const { return on_gpu ? MATAIJCUSPARSE : MATAIJ; }
};

// The list is empty if the option is missing.
PetscErrorCode GetList(const char *option, std::vector<std::string> *list);

using Rows = std::function<PetscErrorCode(const char *problem, Mat original)>;
// The first two columns, problem and case, are implied. `original` is stock CSR on the host.
PetscErrorCode PrintTable(const Run &run, const std::string &remark, const std::vector<std::string> &columns,
                          const Rows &print_rows);

PetscErrorCode ConvertForCase(const Run &run, const std::string &name, Mat original, Mat *A);
PetscErrorCode CreateSolver(const std::string &name, Mat A, KSP *ksp);

PetscErrorCode PrintProducts(const Run &run);
PetscErrorCode PrintSolves(const Run &run);
PetscErrorCode PrintPreconditioners(const Run &run);
PetscErrorCode PrintReuse(const Run &run);

} // namespace slant::bench
