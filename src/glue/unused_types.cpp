#include "glue/unused_types.hpp"

#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace slant {
namespace {

struct WatchedType {
  TypeClass type_class;
  bool was_used = false, was_replaced = false;
};
std::map<std::string_view, WatchedType> watched_types;

// An option that names a type.
struct Request {
  std::string option, type;
  PetscBool was_read = PETSC_FALSE;

  bool ends_with(std::string_view end) const {
    return option.size() > end.size() && std::string_view(option).substr(option.size() - end.size()) == end;
  }
  bool is_for(TypeClass type_class) const {
    static const char *const endings[] = {"mat_type", "ksp_type", "pc_type"};
    return ends_with(endings[int(type_class)]);
  }
};

std::vector<Request> ListRequests(const char *all_options) {
  std::istringstream words(all_options);
  std::vector<Request> requests;
  for (Request request; words >> request.type; request.option = request.type)
    if (request.ends_with("_type") && request.option.front() == '-') requests.push_back(request);
  return requests;
}

std::string ExplainMatrix(const Request &request, const std::vector<Request> &requests) {
  for (const Request &other : requests)
    if (request.was_read && request.ends_with("dm_mat_type") && other.option == "-mat_type" && other.was_read &&
        other.type != request.type)
      return "matrix type: -mat_type " + other.type + " overrides " + request.option + ".";
  return "matrix type. If it sets its own, add this after assembly:\n  PetscCall(MatConvert(A, \"" + request.type +
         "\", MAT_INPLACE_MATRIX, &A));";
}

// Empty if the program took the type, and just never came to a solve.
std::string ExplainSolver(const Request &request, const WatchedType &watched) {
  const std::string kind = watched.type_class == TypeClass::Solver ? "solver" : "preconditioner";
  if (!request.was_read)
    return kind + ": nothing read " + request.option + ". It may need a prefix, which -help and -ksp_view show.";
  return watched.was_replaced ? kind + ": it set another after reading " + request.option + "." : "";
}

std::string WarnOfUnused(const std::vector<Request> &requests) {
  std::string warnings;
  for (const auto &[name, watched] : watched_types)
    for (const Request &request : requests) {
      if (watched.was_used || request.type != name || !request.is_for(watched.type_class)) continue;
      const std::string cause =
          watched.type_class == TypeClass::Matrix ? ExplainMatrix(request, requests) : ExplainSolver(request, watched);
      if (cause.empty()) continue;
      warnings += "Slant: the options ask for " + request.type + ", but the program never used that " + cause + "\n";
      break;
    }
  return warnings;
}

PetscErrorCode ReportUnusedTypes() {
  std::vector<Request> requests;
  std::string warnings;
  char *options;

  PetscFunctionBegin;
  PetscCall(PetscOptionsGetAll(nullptr, &options));
  SlantCall(requests = ListRequests(options));
  PetscCall(PetscFree(options));
  for (Request &request : requests) PetscCall(PetscOptionsUsed(nullptr, request.option.c_str() + 1, &request.was_read));
  SlantCall(warnings = WarnOfUnused(requests));
  watched_types.clear();
  if (!warnings.empty()) PetscCall(PetscFPrintf(PETSC_COMM_WORLD, PETSC_STDERR, "%s", warnings.c_str()));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

PetscErrorCode WatchType(TypeClass type_class, const char *name) {
  PetscFunctionBegin;
  if (watched_types.empty()) PetscCall(PetscRegisterFinalize(ReportUnusedTypes));
  SlantCall(watched_types[name] = {type_class});
  PetscFunctionReturn(PETSC_SUCCESS);
}

void NoteUse(const char *name) {
  if (const auto found = watched_types.find(name); found != watched_types.end()) found->second.was_used = true;
}

void NoteReplacement(const char *name) {
  if (const auto found = watched_types.find(name); found != watched_types.end()) found->second.was_replaced = true;
}

} // namespace slant
