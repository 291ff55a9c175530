#include "ksp/auto/view.hpp"

#include <slant.h>

#include <sstream>

namespace slant::automatic {
namespace {

void describe_place(std::ostream &text, Place &place) {
  const Location &location = place.location();
  text << "location: " << (location.gpu ? "GPU " + std::to_string(*location.gpu) : "host") << ", since "
       << location.reason << '\n';
  if (place.group().gathers())
    text << "the rows of " << place.everyone().count() << " ranks are gathered onto " << place.group().count() << '\n';
}

void describe_matrix(std::ostream &text, const Traits &matrix) {
  const bool is_complex = PetscDefined(USE_COMPLEX);
  const double constraints = matrix.constraints();
  text << "matrix: "
       << (matrix.is_hermitian   ? is_complex ? "Hermitian" : "symmetric"
           : matrix.is_symmetric ? "complex symmetric"
                                 : "unsymmetric");
  if (!matrix.is_finite) text << ", with an entry that is not finite";
  if (matrix.has_zero_row) text << ", with a row of zeros";
  if (constraints > 0) text << ", " << std::ceil(100 * constraints) << "% of the diagonal zero or of the other sign";
  else text << (matrix.is_negative ? ", negative diagonal" : ", positive diagonal");
  if (matrix.block > 1) text << ", blocks of " << matrix.block;
  if (matrix.annihilates_constants) text << ", the constants in its null space";
  text << '\n';
}

std::ostream &name_method(std::ostream &text, Method method, Kind kind) {
  return text << KSPSlantMethods[int(method)] << " with "
              << (kind == Kind::Given ? "the given preconditioner" : KSPSlantPreconditioners[int(kind)]);
}

std::string describe(Site &site, const std::string &prefix) {
  constexpr char kCopies[] = " copies a vector to the host and back each time\n";
  const Account &account = site.account();
  std::ostringstream text;
  describe_place(text, site.place());
  if (account.traits) describe_matrix(text, *account.traits);
  if (account.format) text << "product: Slant's, in " << account.format << " format\n";
  else if (account.choice)
    text << "product: the program's own" << (account.product_copies ? std::string(", which") + kCopies : "\n");
  for (const Failure &failure : account.failures)
    name_method(text << "gave up: ", failure.method, failure.kind)
        << ", after " << failure.iterations << " iterations: " << failure.cause << '\n';
  if (!account.choice) return text.str();

  const Method method = account.choice->method;
  const Kind kind = account.choice->kind;
  name_method(text << "method: ", method, kind)
      << (account.details.empty() ? "" : " (" + account.details + ")") << ", since " << account.choice->reason << '\n';
  if (account.preconditioner_copies) text << "the preconditioner" << kCopies;
  const std::string option = " -" + prefix + "ksp_slant_";
  text << "to fix this choice:" << option << "location " << (site.place().location().gpu ? "gpu" : "host") << option
       << "method " << KSPSlantMethods[int(method)];
  if (kind != Kind::Given) text << option << "preconditioner " << KSPSlantPreconditioners[int(kind)];
  return text.str();
}

} // namespace

PetscErrorCode ViewSite(Site &site, const char *prefix, PetscViewer viewer) {
  std::istringstream lines;

  PetscFunctionBegin;
  SlantCall(lines.str(describe(site, prefix ? prefix : "")));
  for (std::string line; std::getline(lines, line);) PetscCall(PetscViewerASCIIPrintf(viewer, "  %s\n", line.c_str()));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant::automatic
