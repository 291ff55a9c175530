#include "table.hpp"

#include "option_names.hpp"
#include "output.hpp"
#include "owned.hpp"
#include "paths.hpp"
#include "petsc_binary.hpp"
#include "problems.hpp"
#include "text.hpp"

#include <array>
#include <stdexcept>

namespace slant::bench {
namespace {

bool IsFile(const std::string &spec) { return spec.find(':') == std::string::npos; }

// MatLoad() leaves the plain CSR that stock is timed on, but trusts the file. So that is checked first.
PetscErrorCode LoadFile(const std::string &path, Mat *A) {
  Owned<PetscViewer, PetscViewerDestroy> viewer;
  PetscInt block = 1;

  PetscFunctionBeginUser;
  PetscCall(OnFirstRank(path, [&] { block = ReadPetscBinary(path).block; }));
  PetscCallMPI(MPI_Bcast(&block, 1, MPIU_INT, 0, PETSC_COMM_WORLD));
  PetscCall(PetscViewerCreate(PETSC_COMM_WORLD, viewer.address()));
  PetscCall(PetscViewerSetType(viewer, PETSCVIEWERBINARY));
  PetscCall(PetscViewerBinarySetSkipInfo(viewer, PETSC_TRUE));
  PetscCall(PetscViewerFileSetMode(viewer, FILE_MODE_READ));
  PetscCall(PetscViewerFileSetName(viewer, path.c_str()));
  PetscCall(MatCreate(PETSC_COMM_WORLD, A));
  PetscCall(MatSetBlockSize(*A, block));
  PetscCall(MatSetType(*A, MATAIJ));
  PetscCall(MatLoad(*A, viewer));
  PetscFunctionReturn(kSuccess);
}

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

PetscErrorCode LoadProblem(const std::string &spec, Mat *A) {
  PetscFunctionBeginUser;
  if (IsFile(spec)) PetscFunctionReturn(LoadFile(spec, A));
  try {
    PetscCall(slant::model::Assemble(PETSC_COMM_WORLD, slant::model::Parse(spec), MATAIJ, A));
  } catch (const std::exception &error) {
    SETERRQ(PETSC_COMM_WORLD, PETSC_ERR_ARG_WRONG, "%s", error.what());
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
    Mat A;
    PetscCall(LoadProblem(problem, &A));
    PetscCall(print_rows(Printable(problem.substr(problem.rfind('/') + 1)).c_str(), A));
    PetscCall(MatDestroy(&A));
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
