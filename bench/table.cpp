#include "table.hpp"

#include "problems.hpp"

#include <array>
#include <stdexcept>

namespace slant::bench {
namespace {

PetscErrorCode LoadProblem(const std::string &spec, Mat *A) {
  PetscViewer viewer;

  PetscFunctionBeginUser;
  if (spec.find(':') != std::string::npos) {
    try {
      PetscCall(slant::model::Assemble(PETSC_COMM_WORLD, slant::model::Parse(spec), MATAIJ, A));
    } catch (const std::exception &error) {
      SETERRQ(PETSC_COMM_WORLD, PETSC_ERR_ARG_WRONG, "%s", error.what());
    }
    PetscFunctionReturn(kSuccess);
  }
  PetscCall(PetscViewerBinaryOpen(PETSC_COMM_WORLD, spec.c_str(), FILE_MODE_READ, &viewer));
  PetscCall(MatCreate(PETSC_COMM_WORLD, A));
  PetscCall(MatSetType(*A, MATAIJ));
  PetscCall(MatLoad(*A, viewer));
  PetscCall(PetscViewerDestroy(&viewer));
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode GetList(const char *option, std::vector<std::string> *list) {
  std::array<char *, 64> items{};
  auto count = PetscInt(items.size());

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsGetStringArray(nullptr, nullptr, option, items.data(), &count, nullptr));
  list->assign(items.begin(), items.begin() + count);
  for (char *item : items) PetscCall(PetscFree(item));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode PrintTable(const Run &run, const std::string &remark, const std::vector<std::string> &columns,
                          const Rows &print_rows) {
  std::string head = "| problem | case |", rule = "|---|---|";

  PetscFunctionBeginUser;
  for (const std::string &column : columns) head += " " + column + " |", rule += "--:|";
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "On the %s%s:\n\n%s\n%s\n", run.on_gpu ? "GPU" : "host", remark.c_str(),
                        head.c_str(), rule.c_str()));
  for (const std::string &problem : run.problems) {
    Mat A;
    PetscCall(LoadProblem(problem, &A));
    PetscCall(print_rows(problem.substr(problem.rfind('/') + 1).c_str(), A));
    PetscCall(MatDestroy(&A));
  }
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode ConvertForCase(const Run &run, const std::string &name, Mat original, Mat *A) {
  const std::string prefix = name + "_";
  std::array<char, 64> type{};

  PetscFunctionBeginUser;
  PetscCall(PetscStrncpy(type.data(), run.stock_type(), type.size()));
  PetscCall(PetscOptionsGetString(nullptr, prefix.c_str(), "-mat_type", type.data(), type.size(), nullptr));
  PetscCall(MatSetOptionsPrefix(original, prefix.c_str()));
  PetscCall(MatConvert(original, type.data(), MAT_INITIAL_MATRIX, A));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode CreateSolver(const std::string &name, Mat A, KSP *ksp) {
  PetscFunctionBeginUser;
  PetscCall(KSPCreate(PETSC_COMM_WORLD, ksp));
  PetscCall(KSPSetOptionsPrefix(*ksp, (name + "_").c_str()));
  PetscCall(KSPSetOperators(*ksp, A, A));
  PetscCall(KSPSetNormType(*ksp, KSP_NORM_UNPRECONDITIONED));
  PetscCall(KSPSetTolerances(*ksp, 1e-8, PETSC_DEFAULT, PETSC_DEFAULT, 20000));
  PetscCall(KSPSetFromOptions(*ksp));
  PetscFunctionReturn(kSuccess);
}

} // namespace slant::bench
