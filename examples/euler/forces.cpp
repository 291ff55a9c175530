// Sums the pressure on the walls, and the flow through the openings.
#include "driver.hpp"
#include "results.hpp"
#include "text.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace {

enum { kLift, kDrag, kMoment, kOutflow, kLoads };
using Loads = std::array<PetscReal, kLoads>;

void Accumulate(const Loads &term, Loads *sum) {
  for (int k = 0; k < kLoads; ++k) (*sum)[k] += term[k];
}

PetscErrorCode SumByPatch(const Flow &flow, const Reference &reference, std::vector<Loads> *loads) {
  const Point downstream = flow.domain.free_stream.Downstream();

  PetscFunctionBeginUser;
  loads->assign(flow.domain.boundary.patches.size(), {});
  for (const BoundaryFace &face : flow.dual.wall_faces) {
    const Point force = face.normal * (flow.PressureCoefficient(face.node) / reference.chord);
    const Point arm = (face.centre - reference.centre) * (1 / reference.chord);
    Accumulate({Cross(downstream, force), Dot(downstream, force), Cross(force, arm), 0}, &(*loads)[face.patch]);
  }
  for (std::size_t k = 0; k < flow.outflows.size(); ++k)
    (*loads)[flow.dual.openings[k].patch][kOutflow] += flow.outflows[k];
  PetscCallMPI(
      MPI_Allreduce(MPI_IN_PLACE, loads->data(), int(kLoads * loads->size()), MPIU_REAL, MPI_SUM, PETSC_COMM_WORLD));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode PrintMachRange(const Flow &flow, const char *prefix) {
  PetscReal lowest = PETSC_MAX_REAL, highest = 0;

  PetscFunctionBeginUser;
  for (const Primitive &w : flow.nodes) {
    lowest = std::min(lowest, flow.Mach(w));
    highest = std::max(highest, flow.Mach(w));
  }
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &lowest, 1, MPIU_REAL, MPI_MIN, PETSC_COMM_WORLD));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &highest, 1, MPIU_REAL, MPI_MAX, PETSC_COMM_WORLD));
  PetscCall(
      PetscPrintf(PETSC_COMM_WORLD, "%slowest_mach %.14f\n%shighest_mach %.14f\n", prefix, lowest, prefix, highest));
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode PrintResults(const Flow &flow, const Reference &reference, const char *prefix) {
  const Boundary &boundary = flow.domain.boundary;
  std::vector<Loads> by_patch;
  std::map<std::pair<Kind, std::string>, Loads> by_marker;
  std::set<std::string> counted;
  Loads total{};

  PetscFunctionBeginUser;
  PetscCall(PrintMachRange(flow, prefix));
  PetscCall(SumByPatch(flow, reference, &by_patch));
  for (std::size_t p = 0; p < boundary.markers.size(); ++p) {
    for (const std::string &name : boundary.markers[p])
      Accumulate(by_patch[p], &by_marker[{boundary.patches[p].condition.kind, Printable(name)}]);
    if (!boundary.patches[p].counts_in_forces) continue;
    Accumulate(by_patch[p], &total);
    counted.insert(Printable(boundary.markers[p][0]));
  }
  for (const auto &[marker, loads] : by_marker) {
    const auto &[kind, name] = marker;
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%s%s '%s' ", prefix, kKinds[int(kind)].name, name.c_str()));
    if (kind != Kind::Wall) PetscCall(PetscPrintf(PETSC_COMM_WORLD, "outflow %.8e\n", loads[kOutflow]));
    else
      PetscCall(PetscPrintf(PETSC_COMM_WORLD, "lift %.8f drag %.8f moment %.8f\n", loads[kLift], loads[kDrag],
                            loads[kMoment]));
  }
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%sforces_on%s", prefix, counted.empty() ? " nothing" : ""));
  for (const std::string &name : counted) PetscCall(PetscPrintf(PETSC_COMM_WORLD, " '%s'", name.c_str()));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "\n%sCM %.8f\n%sCL %.8f\n%sCD %.8f\n", prefix, total[kMoment], prefix,
                        total[kLift], prefix, total[kDrag]));
  PetscFunctionReturn(kSuccess);
}
