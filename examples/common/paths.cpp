#include "paths.hpp"

#include "draft.hpp"
#include "output.hpp"
#include "text.hpp"
#include "viewer_output.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <regex>

namespace {

enum class Use {
  Read,
  Replaced,
  Streamed
}; // PETSc's viewers and the standard output are streams, and may share a file

struct Claim {
  Use use;
  std::string owner; // an input's role, or an output's option
};

std::map<std::string, Claim> claims; // by identity, on the first rank

std::string Identity(const std::string &path) {
  if (struct stat file{}; stat(path.c_str(), &file) == 0)
    return std::to_string(file.st_dev) + ":" + std::to_string(file.st_ino);
  std::error_code error; // opening the file will report it
  const std::filesystem::path whole = std::filesystem::absolute(FollowLinks(path));
  const std::filesystem::path canonical = std::filesystem::weakly_canonical(whole, error);
  return error ? whole : canonical;
}

void AddClaim(const std::string &path, const Claim &claim) {
  const auto [entry, is_new] = claims.emplace(Identity(path), claim);
  const Claim earlier = std::exchange(entry->second, claim);
  if (is_new || (claim.use == earlier.use && claim.use != Use::Replaced)) return;
  if (earlier.use == Use::Streamed && earlier.owner == claim.owner) return; // the program serves this viewer itself
  if (earlier.use == Use::Read) throw std::runtime_error(claim.owner + " would overwrite " + earlier.owner);
  if (claim.use == Use::Read) throw std::runtime_error(earlier.owner + " would overwrite " + claim.owner);
  throw std::runtime_error(earlier.owner + " and " + claim.owner + " would write the same file");
}

PetscErrorCode GetPath(const char *option, std::string *path) {
  const char *value = nullptr;
  PetscBool given;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsFindPair(nullptr, nullptr, option, &value, &given));
  *path = given && value ? value : "";
  PetscCheck(!given || !path->empty(), PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "%s needs a file name", option);
  PetscFunctionReturn(kSuccess);
}

// The file of an option such as -mat_view binary:A.bin, or an empty name.
std::string ViewerFile(const Option &option) {
  static const std::regex viewer("_view|_monitor|_converged_");
  return std::regex_search(option.name, viewer) ? ViewerSpec(option.value).file : "";
}

} // namespace

PetscErrorCode ClaimInput(const char *role, const std::string &path) {
  return OnFirstRank(path, [&] { AddClaim(path, {Use::Read, role}); });
}

PetscErrorCode GetInputPath(const char *option, const char *role, std::string *path) {
  PetscFunctionBeginUser;
  PetscCall(GetPath(option, path));
  if (!path->empty()) PetscCall(ClaimInput(role, *path));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode ClaimOutput(const char *option, const std::string &path) {
  return OnFirstRank(path, [&] {
    const Draft trial(path);
    AddClaim(path, {Use::Replaced, option});
  });
}

PetscErrorCode GetOutputPath(const char *option, std::initializer_list<const char *> endings, std::string *path) {
  std::string choices;

  PetscFunctionBeginUser;
  PetscCall(GetPath(option, path));
  if (path->empty()) PetscFunctionReturn(kSuccess);
  for (const char *ending : endings)
    if (*ending) choices.append(choices.empty() ? "" : " or ").append(ending);
  PetscCheck(choices.empty() || std::count(endings.begin(), endings.end(), Ending(*path)) > 0, PETSC_COMM_WORLD,
             PETSC_ERR_USER_INPUT, "%s %s: the name must end in %s", option, path->c_str(), choices.c_str());
  PetscCall(ClaimOutput(option, *path));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode ClaimFilesOfPetsc(int argc, char **argv) {
  const auto claim_stream = [](const std::string &owner, const std::string &path) {
    return OnFirstRank(path, [&] {
      std::error_code absent;
      if (!std::filesystem::is_other(path, absent)) AddClaim(path, {Use::Streamed, owner}); // a device loses nothing
    });
  };

  PetscFunctionBeginUser;
  for (int k = 1; k + 1 < argc; ++k)
    if (LowerCase(argv[k]).rfind("-options_file", 0) == 0) PetscCall(ClaimInput("the file of options", argv[k + 1]));
  PetscCall(claim_stream("the standard output", "/dev/stdout"));
  for (const Option &option : GivenOptions())
    if (const std::string file = ViewerFile(option); !file.empty()) PetscCall(claim_stream(option.name, file));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode CancelViewerFiles() {
  PetscFunctionBeginUser;
  for (const Option &option : GivenOptions())
    if (!ViewerFile(option).empty()) PetscCall(PetscOptionsClearValue(nullptr, option.name.c_str()));
  PetscFunctionReturn(kSuccess);
}

std::string Ending(const std::string &path) { return LowerCase(std::filesystem::path(path).extension().string()); }
