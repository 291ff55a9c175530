#include "option_names.hpp"

#include "driver.hpp"
#include "text.hpp"

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <map>
#include <numeric>
#include <regex>
#include <vector>

namespace {

// Worth suggesting before any solver has listed its options.
constexpr char kUsualOptions[] =
    " -mat_type -ksp_type -ksp_rtol -ksp_max_it -ksp_converged_reason -pc_type -log_view -options_file -help";

enum class Argument { Unknown, Needed, Optional }; // a later one overrules an earlier one

std::map<std::string, Argument> known_options;
// PETSc's own, while they are replaced.
decltype(PetscHelpPrintf) print_help = nullptr;
decltype(PetscVFPrintf) print_text = nullptr;

// An entry starts as "  -name <default>" or, in newer PETScs, "  -name: <now default ...>". That of a flag has no
// default, or a Boolean one. That of an array, which may be empty, comes in pieces.
void LearnEntry(const char *text) {
  static const std::regex entry(R"(^\s+(-\w+):? (<(now )?([^ :>]*)[^>]*>)?)");
  std::cmatch parts;
  if (!std::regex_search(text, parts, entry)) return;
  const std::string shown = LowerCase(parts.str(4));
  Argument &argument = known_options[LowerCase(parts.str(1))];
  argument =
      std::max(argument, shown.empty() || shown == "true" || shown == "false" ? Argument::Optional : Argument::Needed);
}

PetscErrorCode LearnPiece(const char *format, std::va_list arguments) {
  std::array<char, 256> start{};

  PetscFunctionBeginUser;
  (void)std::vsnprintf(start.data(), start.size(), format, arguments);
  try {
    LearnEntry(start.data());
  } catch (const std::exception &error) {
    SETERRQ(PETSC_COMM_SELF, PETSC_ERR_LIB, "%s", error.what());
  }
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode CollectHelp(MPI_Comm, const char format[], ...) {
  std::va_list arguments;
  va_start(arguments, format);
  const PetscErrorCode code = LearnPiece(format, arguments);
  va_end(arguments);
  return code;
}

// Older PETScs print an entry that lists types as ordinary text, in pieces up to the end of its line.
PetscErrorCode CollectListOfTypes(FILE *file, const char format[], std::va_list arguments) {
  static bool is_within_list = false;
  if (!is_within_list && !std::strstr(format, "formerly %s>: %s (one of)")) return print_text(file, format, arguments);
  is_within_list = !std::strchr(format, '\n');
  return LearnPiece(format, arguments);
}

// Levenshtein's distance, as a share of the longer name after its dash.
double Dissimilarity(const std::string &a, const std::string &b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j)
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter != b[j - 1])}));
  }
  return double(row.back()) / double(std::max(a.size(), b.size()) - 1);
}

} // namespace

PetscErrorCode StartCollectingOptionNames(const char *help) {
  const std::string text = std::string(help) + kUsualOptions;
  const std::regex mention(R"(\s(-[a-z]\w*)(?![\w*]))");

  PetscFunctionBeginUser;
  for (std::sregex_iterator found(text.begin(), text.end(), mention), end; found != end; ++found)
    known_options.emplace(found->str(1), Argument::Unknown);
  PetscCall(PetscOptionsSetValue(nullptr, "-help", nullptr));
  print_help = std::exchange(PetscHelpPrintf, CollectHelp);
  print_text = std::exchange(PetscVFPrintf, CollectListOfTypes);
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode StopCollectingOptionNames() {
  PetscFunctionBeginUser;
  if (!print_help) PetscFunctionReturn(kSuccess);
  PetscHelpPrintf = std::exchange(print_help, nullptr);
  PetscVFPrintf = print_text;
  PetscCall(PetscOptionsClearValue(nullptr, "-help"));
  PetscFunctionReturn(kSuccess);
}

bool IsKnownOption(const std::string &name) { return known_options.count(name) > 0; }

bool OptionNeedsValue(const std::string &name) {
  return IsKnownOption(name) && known_options.at(name) == Argument::Needed;
}

std::string NearestOption(const std::string &name) {
  const std::string typed = name.substr(0, name.find('=')); // as in -dt=0.1
  std::pair<double, std::string> nearest{2, ""};
  for (const auto &[known, argument] : known_options)
    if (known != name) nearest = std::min(nearest, {Dissimilarity(typed, known), known});
  return nearest.second;
}
