#include "settings.hpp"

#include "driver.hpp"
#include "lines.hpp"
#include "paths.hpp"

#include <sstream>

namespace {

std::vector<std::string> SplitAtCommas(const std::string &list) {
  std::vector<std::string> items;
  std::istringstream stream(list);
  for (std::string item; std::getline(stream, item, ',');) items.emplace_back(Trimmed(item));
  return items;
}

PetscErrorCode CheckRange(const char *name, PetscReal value, PetscReal low, PetscReal high) {
  PetscFunctionBeginUser;
  PetscCheck(value >= low && value <= high, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "%s must be from %g to %g, not %g",
             name, low, high, value);
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode ReadOptions(Settings *settings) {
  constexpr PetscReal kHuge = 1e12;
  MarchOptions &march = settings->march;
  BoundaryOptions &boundary = settings->mesh.boundary;
  FreeStream &stream = settings->free_stream;
  MarkerValues centre{"-moment_center"};

  PetscFunctionBeginUser;
  PetscOptionsBegin(PETSC_COMM_WORLD, nullptr, "Options of slant-euler", nullptr);
  const auto list = [&](const char *name, const char *help, std::vector<std::string> *items) {
    std::array<char, PETSC_MAX_PATH_LEN> given{};
    PetscBool is_set;
    PetscCall(PetscOptionsString(name, help, nullptr, "", given.data(), given.size(), &is_set));
    PetscCheck(!is_set || given[0], PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "%s needs a value", name);
    *items = SplitAtCommas(given.data());
    return kSuccess;
  };
  const auto reals = [&](const char *help, PetscReal low, PetscReal high, MarkerValues *given) {
    std::vector<std::string> items;
    PetscCall(list(given->option, help, &items));
    for (const std::string &item : items) {
      PetscCall(PetscOptionsStringToReal(item.c_str(), &given->values.emplace_back()));
      PetscCall(CheckRange(given->option, given->values.back(), low, high));
    }
    return kSuccess;
  };
  const auto real = [&](const char *name, const char *help, PetscReal low, PetscReal high, PetscReal *value) {
    PetscCall(PetscOptionsReal(name, help, nullptr, *value, value, nullptr));
    return CheckRange(name, *value, low, high);
  };
  const auto count = [&](const char *name, const char *help, PetscInt low, PetscInt *value) {
    PetscCall(PetscOptionsInt(name, help, nullptr, *value, value, nullptr));
    PetscCheck(*value >= low, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
               "%s must be at least %" PetscInt_FMT ", not %" PetscInt_FMT, name, low, *value);
    return kSuccess;
  };
  PetscCall(count("-refine", "Times to split each cell in four", 0, &settings->mesh.refinements));
  PetscCall(real("-mach", "Mach number of the free stream", 0.01, 20, &stream.mach));
  PetscCall(real("-alpha", "Angle of the free stream in degrees", -360, 360, &stream.alpha));
  PetscCall(real("-gamma", "Ratio of specific heats", 1.01, 3, &stream.gas.gamma));
  for (const KindNames &each : kKinds)
    PetscCall(list((std::string("-") + each.name).c_str(), "Markers of this kind, with commas between",
                   &boundary.markers[int(each.kind)]));
  PetscCall(reals("Total pressures, over the free stream's static one", 1e-6, kHuge, &boundary.inlet_pressure));
  PetscCall(reals("Total temperatures, over the free stream's static one", 1e-3, 1e3, &boundary.inlet_temperature));
  PetscCall(reals("Directions of the inflows in degrees", -360, 360, &boundary.inlet_angle));
  PetscCall(reals("Static pressures, over the free stream's", 1e-6, kHuge, &boundary.outlet_pressure));
  PetscCall(PetscOptionsBool("-farfield_vortex", "Add the bodies' circulation to a subsonic far field", nullptr,
                             boundary.has_vortex, &boundary.has_vortex, nullptr));
  PetscCall(list("-forces_on", "Markers that CL, CD and CM add up", &boundary.forces_on));
  PetscCall(real("-chord", "Reference length of the coefficients", 1 / kHuge, kHuge, &settings->reference.chord));
  PetscCall(reals("The point X,Y that moments are taken about", -kHuge, kHuge, &centre));
  PetscCall(real("-cfl", "CFL number of the first step", 0.01, kHuge, &march.cfl));
  PetscCall(real("-cfl_growth", "Its factor after each step", 1, 1000, &march.cfl_growth));
  PetscCall(real("-cfl_max", "Its limit", 0.01, kHuge, &march.cfl_max));
  PetscCall(real("-rtol", "Fall of the residual to reach; 0 takes all the steps", 0, 1, &march.rtol));
  PetscCall(count("-max_steps", "Most pseudo-time steps", 0, &march.max_steps));
  PetscCall(count("-preconditioner_lag", "Steps that share one preconditioner", 1, &march.preconditioner_lag));
  PetscOptionsEnd();
  PetscCall(PetscOptionsHasName(nullptr, nullptr, "-cfl", &settings->has_cfl));
  if (centre.values.empty()) centre.values = {settings->reference.chord / 4, 0};
  PetscCheck(centre.values.size() == 2, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "%s needs X,Y", centre.option);
  settings->reference.centre = {centre.values[0], centre.values[1]};
  PetscFunctionReturn(kSuccess);
}

// A flow that has not converged goes to NAME.unconverged.ENDING, where it replaces no result and passes for none.
PetscErrorCode GetResultPaths(const char *option, const char *ending, bool may_fail, std::string *converged,
                              std::string *unconverged) {
  PetscFunctionBeginUser;
  PetscCall(GetOutputPath(option, {ending}, converged));
  if (converged->empty() || !may_fail) PetscFunctionReturn(kSuccess);
  *unconverged = std::string(*converged).insert(converged->rfind('.'), ".unconverged");
  PetscCall(ClaimOutput(option, *unconverged));
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode ReadSettings(Settings *settings) {
  PetscFunctionBeginUser;
  PetscCall(ReadOptions(settings));
  const bool may_fail = settings->march.rtol > 0;
  PetscCall(GetInputPath("-mesh", "the mesh", &settings->mesh.path));
  PetscCall(GetInputPath("-restart", "the file of -restart", &settings->restart));
  PetscCall(GetOutputPath("-checkpoint", {}, &settings->checkpoint));
  PetscCall(GetResultPaths("-surface", ".csv", may_fail, &settings->converged.surface, &settings->unconverged.surface));
  PetscCall(GetResultPaths("-field", ".vtu", may_fail, &settings->converged.field, &settings->unconverged.field));
  PetscCall(settings->jacobian_view.SetFromOptions("-jacobian_view"));
  PetscFunctionReturn(kSuccess);
}
