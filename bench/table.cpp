#include "table.hpp"

#include "option_names.hpp"
#include "paths.hpp"
#include "text.hpp"

#include <array>

namespace slant::bench {
namespace {

// Cases may share a line of options, of which each reads what applies to it.
PetscErrorCode ExcuseSharedOptions(const Run &run) {
  PetscFunctionBeginUser;
  for (const Option &option : GivenOptions())
    for (const std::string &own : run.cases) {
      const std::string prefix = "-" + LowerCase(own) + "_";
      if (option.name.rfind(prefix, 0) != 0) continue;
      for (const std::string &other : run.cases) {
        PetscBool is_set;
        if (IsKnownOption("-" + LowerCase(other) + "_" + option.name.substr(prefix.size())))
          PetscCall(PetscOptionsHasName(nullptr, nullptr, option.name.c_str(), &is_set)); // marks it as read
      }
    }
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
  for (const std::string &problem : run.problems)
    if (IsFile(problem)) PetscCall(ClaimInput("a matrix", problem));
  PetscCall(RefuseForeignOptions());
  for (const std::string &column : columns) head += " " + column + " |", rule += "--:|";
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "On the %s%s:\n\n%s\n%s\n", run.on_gpu ? "GPU" : "host", remark.c_str(),
                        head.c_str(), rule.c_str()));
  for (const std::string &problem : run.problems) {
    OwnedMat A;
    PetscCall(LoadProblem(problem, A.address()));
    PetscCall(print_rows(Printable(problem.substr(problem.rfind('/') + 1)).c_str(), A));
  }
  PetscCall(ExcuseSharedOptions(run));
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
