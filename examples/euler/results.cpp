#include "results.hpp"

#include "output.hpp"
#include "plex.hpp"
#include "viewer_output.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

namespace {

PetscReal Mach(const Primitive &w) { return std::sqrt(Dot(Velocity(w), Velocity(w)) / SoundSpeedSquared(w)); }

PetscReal PressureCoefficient(const Flow &flow, PetscInt node) {
  const Primitive &far = flow.free_stream;
  return 2 * (flow.nodes[node][kPressure] - far[kPressure]) / (far[kDensity] * Dot(Velocity(far), Velocity(far)));
}

// A wall's node, in global numbers.
struct Sample {
  PetscInt node, next;
  Point position;
  PetscReal cp;
};

PetscErrorCode GatherSamples(const Flow &flow, std::vector<Sample> *all) {
  std::vector<Sample> own;
  PetscMPIInt ranks;

  PetscFunctionBeginUser;
  for (const auto &[node, next, position] : flow.dual.walls)
    own.push_back(
        {flow.dual.global[node], next < 0 ? -1 : flow.dual.global[next], position, PressureCoefficient(flow, node)});
  const auto bytes = int(own.size() * sizeof(Sample));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  std::vector<int> sizes(ranks), starts(ranks + 1);
  PetscCallMPI(MPI_Gather(&bytes, 1, MPI_INT, sizes.data(), 1, MPI_INT, 0, PETSC_COMM_WORLD));
  std::partial_sum(sizes.begin(), sizes.end(), starts.begin() + 1);
  all->resize(starts.back() / sizeof(Sample));
  PetscCallMPI(MPI_Gatherv(own.data(), bytes, MPI_BYTE, all->data(), sizes.data(), starts.data(), MPI_BYTE, 0,
                           PETSC_COMM_WORLD));
  PetscFunctionReturn(kSuccess);
}

// Follows each wall from its start or, if it is closed, from its largest x. Partitions do not change the order.
void WriteCurves(std::vector<Sample> samples, std::ostream &csv) {
  std::map<PetscInt, Sample> unwritten;
  std::set<PetscInt> followers;
  for (const Sample &sample : samples) {
    unwritten.emplace(sample.node, sample);
    followers.insert(sample.next);
  }
  const auto key = [&](const Sample &s) { return std::tuple(followers.count(s.node), -s.position.x, s.position.y); };
  std::sort(samples.begin(), samples.end(), [&](const Sample &a, const Sample &b) { return key(a) < key(b); });

  csv.precision(10);
  csv << "curve,x,y,cp\n";
  int curve = 0;
  for (const Sample &start : samples) {
    if (!unwritten.count(start.node)) continue;
    for (auto entry = unwritten.extract(start.node); entry; entry = unwritten.extract(entry.mapped().next)) {
      const Sample &sample = entry.mapped();
      csv << curve << ',' << sample.position.x << ',' << sample.position.y << ',' << sample.cp << '\n';
    }
    ++curve;
  }
}

// DMPlex writes only the cells in this label, so those of the overlap appear once.
PetscErrorCode LabelOwnCells(DM plex) {
  std::vector<bool> is_ghost;
  PetscInt cells;

  PetscFunctionBeginUser;
  PetscCall(GetGhosts(plex, &is_ghost));
  PetscCall(DMPlexGetHeightStratum(plex, 0, nullptr, &cells));
  PetscCall(DMCreateLabel(plex, "vtk"));
  for (PetscInt c = 0; c < cells; ++c)
    if (!is_ghost[c]) PetscCall(DMSetLabelValue(plex, "vtk", c, 1));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode WriteVtu(DM plex, const Flow &flow, const std::string &path) {
  DM dm;
  Vec vector;
  PetscScalar *values;
  PetscViewer viewer;

  PetscFunctionBeginUser;
  PetscCall(CreateNodalDM(plex, flow.dual, {{"Density", 1}, {"Velocity", 2}, {"Pressure", 1}, {"Mach", 1}}, &dm));
  PetscCall(LabelOwnCells(dm));
  PetscCall(DMCreateGlobalVector(dm, &vector));
  PetscCall(PetscObjectSetName(reinterpret_cast<PetscObject>(vector), "")); // it would start the arrays' names
  PetscCall(VecGetArrayWrite(vector, &values));
  PetscScalar *next = values;
  for (const Primitive &w : flow.nodes) {
    next = std::copy(w.begin(), w.end(), next);
    *next++ = Mach(w);
  }
  PetscCall(VecRestoreArrayWrite(vector, &values));
  PetscCall(PetscViewerVTKOpen(PETSC_COMM_WORLD, path.c_str(), FILE_MODE_WRITE, &viewer));
  PetscCall(VecView(vector, viewer));
  PetscCall(PetscViewerDestroy(&viewer));
  PetscCall(VecDestroy(&vector));
  PetscCall(DMDestroy(&dm));
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode CopyToHost(Vec state, Flow *flow) {
  const PetscScalar *values;

  PetscFunctionBeginUser;
  PetscCall(VecGetArrayRead(state, &values));
  for (std::size_t i = 0; i < flow->dual.nodes.size(); ++i)
    flow->nodes.push_back(ToPrimitive(Load(values, PetscInt(i))));
  PetscCall(VecRestoreArrayRead(state, &values));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode PrintResults(const Flow &flow, PetscReal chord) {
  const Point downstream = Velocity(flow.free_stream) * (1 / Mach(flow.free_stream));
  PetscReal lowest = PETSC_MAX_REAL, highest = 0;
  Point force;

  PetscFunctionBeginUser;
  for (const Primitive &w : flow.nodes) {
    lowest = std::min(lowest, Mach(w));
    highest = std::max(highest, Mach(w));
  }
  for (const WallNode &wall : flow.dual.walls)
    force += flow.dual.nodes[wall.node].wall * (PressureCoefficient(flow, wall.node) / chord);
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &lowest, 1, MPIU_REAL, MPI_MIN, PETSC_COMM_WORLD));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &highest, 1, MPIU_REAL, MPI_MAX, PETSC_COMM_WORLD));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &force, 2, MPIU_REAL, MPI_SUM, PETSC_COMM_WORLD));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "lowest_mach %.14f\nhighest_mach %.14f\nCL %.8f\nCD %.8f\n", lowest, highest,
                        Cross(downstream, force), Dot(downstream, force)));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode WriteSurface(const Flow &flow, const std::string &path) {
  std::vector<Sample> samples;

  PetscFunctionBeginUser;
  PetscCall(GatherSamples(flow, &samples));
  PetscCall(WriteFile(path, [&](std::ostream &csv) { WriteCurves(samples, csv); }));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode CheckFieldFits(DM plex) {
  PetscInt cells;

  PetscFunctionBeginUser;
  PetscCall(DMPlexGetHeightStratum(plex, 0, nullptr, &cells));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &cells, 1, MPIU_INT, MPI_MIN, PETSC_COMM_WORLD));
  PetscCheck(cells > 0, PETSC_COMM_WORLD, PETSC_ERR_SUP, "-field needs a cell on every rank; use fewer ranks");
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode WriteField(DM plex, const Flow &flow, const std::string &path) {
  return WriteThroughViewer(path, ".vtu", "</VTKFile>\n",
                            [&](const std::string &scratch) { return WriteVtu(plex, flow, scratch); });
}
