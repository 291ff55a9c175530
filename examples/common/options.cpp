#include "options.hpp"

#include "driver.hpp"
#include "option_names.hpp"
#include "owned.hpp"
#include "text.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <regex>

namespace {

// PETSc reads these only as it ends, only in some builds, or without marking them.
constexpr std::array kGlobalOptions{"-citations",
                                    "-device_enable",
                                    "-device_enable_cuda",
                                    "-device_select",
                                    "-device_select_cuda",
                                    "-device_view",
                                    "-get_total_flops",
                                    "-log_view_gpu_time",
                                    "-log_view_memory",
                                    "-malloc_debug",
                                    "-malloc_dump",
                                    "-malloc_test",
                                    "-malloc_view",
                                    "-memory_view",
                                    "-mpidump",
                                    "-no_signal_handler",
                                    "-nox",
                                    "-nox_warning",
                                    "-objects_dump",
                                    "-options_left",
                                    "-options_monitor",
                                    "-options_monitor_cancel",
                                    "-options_view",
                                    "-skip_petscrc",
                                    "-use_gpu_aware_mpi"};
// Lines of options that suit any program give these beside -mat_type, which decides for all of them here.
constexpr std::array kCompanionsOfMatType{"-dm_mat_type", "-vec_type", "-dm_vec_type"};

std::vector<Option> given_options;
bool wants_help = false;

PetscErrorCode ListUnread(PetscOptions database, std::vector<Option> *options) {
  PetscInt count;
  char **names, **values;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsLeftGet(database, &count, &names, &values));
  for (PetscInt k = 0; k < count; ++k) options->push_back({"-" + LowerCase(names[k]), values[k] ? values[k] : ""});
  PetscCall(PetscOptionsLeftRestore(database, &count, &names, &values));
  PetscFunctionReturn(kSuccess);
}

bool Holds(const std::vector<Option> &options, const std::string &name) {
  return std::any_of(options.begin(), options.end(), [&](const Option &option) { return option.name == name; });
}

bool MayGoUnread(const std::string &name) {
  const auto is_in = [&](const auto &names) { return std::find(names.begin(), names.end(), name) != names.end(); };
  return is_in(kGlobalOptions) || (is_in(kCompanionsOfMatType) && Holds(given_options, "-mat_type"));
}

// Which of the given options must have been read by now.
enum class Due { ProgramsOwn, AllButViews, All };

bool IsDue(const std::string &name, Due due) {
  static const std::regex read_after_solve("^-(viewer|draw)_|(_view|ksp_converged_reason|ksp_test_null_space)$");
  if (due == Due::ProgramsOwn) return name.find('_') == std::string::npos; // PETSc's are -CLASS_NAME
  return due == Due::All || !std::regex_search(name, read_after_solve);
}

// The names of those that no rank has read.
PetscErrorCode FindUnread(Due due, std::vector<std::string> *names) {
  std::vector<Option> left;
  std::vector<int> is_unread;

  PetscFunctionBeginUser;
  if (wants_help || given_options.empty()) PetscFunctionReturn(kSuccess);
  PetscCall(ListUnread(nullptr, &left));
  is_unread.reserve(given_options.size());
  for (const Option &option : given_options) is_unread.push_back(Holds(left, option.name) && !MayGoUnread(option.name));
  PetscCallMPI(
      MPI_Allreduce(MPI_IN_PLACE, is_unread.data(), int(is_unread.size()), MPI_INT, MPI_LAND, PETSC_COMM_WORLD));
  for (std::size_t k = 0; k < is_unread.size(); ++k)
    if (is_unread[k] && IsDue(given_options[k].name, due)) names->push_back(given_options[k].name);
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Refuse(Due due) {
  std::vector<std::string> unread;
  std::string list;

  PetscFunctionBeginUser;
  for (const Option &option : given_options) { // PETSc would keep the default
    int lacks_value = option.value.empty() && OptionNeedsValue(option.name);
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &lacks_value, 1, MPI_INT, MPI_LOR, PETSC_COMM_WORLD));
    PetscCheck(!lacks_value, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "%s needs a value", option.name.c_str());
  }
  PetscCall(FindUnread(due, &unread));
  for (const std::string &name : unread)
    list += (list.empty() ? "" : " or ") + name + " (the nearest option is " + NearestOption(name) + ")";
  PetscCheck(list.empty(), PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "nothing in this run reads %s", list.c_str());
  PetscFunctionReturn(kSuccess);
}

// PETSc skips them.
PetscErrorCode RefuseStrayWords(int argc, char **argv) {
  bool may_be_value = false;

  PetscFunctionBeginUser;
  for (int k = 1; k < argc; ++k) {
    PetscBool is_name;
    PetscCall(PetscOptionsValidKey(argv[k], &is_name));
    PetscCheck(is_name || may_be_value, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
               "'%s' is neither an option nor the value of one; -help lists the options", argv[k]);
    may_be_value = is_name && LowerCase(argv[k]) != "-prefix_pop";
  }
  PetscFunctionReturn(kSuccess);
}

// PETSc would divide by zero.
PetscErrorCode RefuseEmptyBlocks() {
  std::vector<Option> options;

  PetscFunctionBeginUser;
  PetscCall(ListUnread(nullptr, &options));
  for (const auto &[name, value] : options)
    PetscCheck((name != "-mat_block_size" && name != "-matload_block_size") ||
                   std::strtol(value.c_str(), nullptr, 10) > 0,
               PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "%s must be positive, not '%s'", name.c_str(), value.c_str());
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode ReadCommandLine(int argc, char **argv, const char *help) {
  Owned<PetscOptions, PetscOptionsDestroy> own;
  PetscBool has_help;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsCreate(own.address()));
  PetscCall(PetscOptionsInsertArgs(own, argc - 1, argv + 1));
  PetscCall(ListUnread(own, &given_options));
  PetscCall(RefuseStrayWords(argc, argv));
  PetscCall(RefuseEmptyBlocks());
  PetscCall(PetscOptionsHasHelp(nullptr, &has_help));
  wants_help = has_help;
  if (!wants_help) PetscCall(StartCollectingOptionNames(help));
  PetscFunctionReturn(kSuccess);
}

const std::vector<Option> &GivenOptions() { return given_options; }

bool WantsHelp() { return wants_help; }

PetscErrorCode SetDefaultOptions(std::initializer_list<std::pair<const char *, const char *>> defaults) {
  PetscFunctionBeginUser;
  for (const auto &[option, value] : defaults) {
    PetscBool is_set;
    if (Holds(given_options, option)) continue; // asking PETSc would mark it as read
    PetscCall(PetscOptionsHasName(nullptr, nullptr, option, &is_set));
    if (is_set) continue;
    PetscCall(PetscOptionsSetValue(nullptr, option, value));
    PetscCall(PetscOptionsHasName(nullptr, nullptr, option, &is_set)); // marks it as used
  }
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode RefuseForeignOptions() { return Refuse(Due::ProgramsOwn); }

PetscErrorCode RefuseUnreadOptions() {
  PetscFunctionBeginUser;
  PetscCall(StopCollectingOptionNames());
  PetscCall(Refuse(Due::AllButViews));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode FinishOptions() {
  PetscFunctionBeginUser;
  PetscCall(StopCollectingOptionNames());
  PetscCall(Refuse(Due::All));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode HasUnreadOptions(bool *has_any) {
  std::vector<std::string> unread;

  PetscFunctionBeginUser;
  PetscCall(FindUnread(Due::AllButViews, &unread));
  *has_any = !unread.empty();
  PetscFunctionReturn(kSuccess);
}
