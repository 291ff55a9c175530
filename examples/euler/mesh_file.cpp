// Chooses a mesh file's reader, and takes the formats other than SU2's, Gmsh's and Fluent's from DMPlex.
#include "driver.hpp"
#include "mesh.hpp"
#include "paths.hpp"
#include "plex.hpp"
#include "scanner.hpp"
#include "text.hpp"
#include "throwing.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <map>
#include <set>

namespace {

// DMPlex's readers index with a file's point numbers unchecked. While this lives, a crash ends the program in one line.
class CrashReport {
public:
  explicit CrashReport(const std::string &path) {
    line_ = "slant-euler: " + Printable(path) +
            ": DMPlex's reader crashed; look for a point number or a count out of range\n";
    for (auto &[signal, previous] : handlers_) previous = std::signal(signal, Report);
  }
  CrashReport(const CrashReport &) = delete;
  CrashReport &operator=(const CrashReport &) = delete;
  ~CrashReport() {
    for (const auto &[signal, previous] : handlers_) (void)std::signal(signal, previous);
  }

private:
  static void Report(int) {
    [[maybe_unused]] const auto written = write(STDERR_FILENO, line_.data(), line_.size());
    std::_Exit(1);
  }

  static inline std::string line_;
  std::map<int, void (*)(int)> handlers_{{SIGSEGV, nullptr}, {SIGBUS, nullptr}, {SIGABRT, nullptr}};
};

// A marker is a label with edges. Those of "Face Sets" go by their numbers.
PetscErrorCode CopyMarkers(DM dm, Mesh *mesh) {
  std::map<std::string, std::vector<Edge>> markers;
  PetscInt labels, first_vertex, first_edge, end_edge;

  PetscFunctionBeginUser;
  PetscCall(DMGetNumLabels(dm, &labels));
  PetscCall(DMPlexGetDepthStratum(dm, 0, &first_vertex, nullptr));
  PetscCall(DMPlexGetDepthStratum(dm, 1, &first_edge, &end_edge));
  for (PetscInt edge = first_edge; edge < end_edge; ++edge) {
    const PetscInt *ends;
    PetscInt cells;
    PetscCall(DMPlexGetSupportSize(dm, edge, &cells));
    if (cells != 1) continue;
    PetscCall(DMPlexGetCone(dm, edge, &ends));
    std::vector<std::string> names;
    PetscInt face_set = -1;
    for (PetscInt k = 0; k < labels; ++k) {
      const char *label;
      PetscInt value;
      PetscCall(DMGetLabelName(dm, k, &label));
      PetscCall(DMGetLabelValue(dm, label, edge, &value));
      const std::string name = label;
      if (name == "Face Sets") face_set = value;
      else if (value >= 0 && name != "depth" && name != "celltype") names.push_back(name);
    }
    if (names.empty() && face_set >= 0) names.push_back(std::to_string(face_set));
    for (const std::string &name : names) markers[name].push_back({ends[0] - first_vertex, ends[1] - first_vertex});
  }
  for (auto &[name, edges] : markers) mesh->markers.push_back({name, std::move(edges)});
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode ReadWithPlex(const std::string &path, Mesh *mesh) {
  DM dm;
  PetscInt dimension, coordinates, first_vertex, cells;
  const PetscReal *period;

  PetscFunctionBeginUser;
  PetscCall(DMPlexCreateFromFile(PETSC_COMM_SELF, path.c_str(), nullptr, PETSC_TRUE, &dm));
  PetscCall(DMGetDimension(dm, &dimension));
  PetscCall(DMGetCoordinateDim(dm, &coordinates));
  PetscCall(DMGetPeriodicity(dm, nullptr, nullptr, &period));
  PetscCheck(dimension == 2 && coordinates == 2, PETSC_COMM_SELF, PETSC_ERR_SUP, "the mesh is not two-dimensional");
  PetscCheck(!period, PETSC_COMM_SELF, PETSC_ERR_SUP, "the mesh is periodic");
  PetscCall(GetPoints(dm, &mesh->points));
  PetscCall(DMPlexGetDepthStratum(dm, 0, &first_vertex, nullptr));
  PetscCall(DMPlexGetHeightStratum(dm, 0, nullptr, &cells));
  mesh->cells.resize(cells);
  for (PetscInt c = 0; c < cells; ++c) PetscCall(GetCell(dm, c, first_vertex, &mesh->cells[c]));
  PetscCall(CopyMarkers(dm, mesh));
  PetscCall(DMDestroy(&dm));
  PetscFunctionReturn(kSuccess);
}

} // namespace

Mesh ReadMesh(const std::string &path) {
  static const std::set<std::string> of_plex{".cgns", ".e", ".exo", ".h5", ".med", ".ply", ".xdmf"};
  if (Ending(path) == ".su2") return ReadSu2(path);
  const int first = Scanner(path).Peek();
  if (first == '$') return ReadGmsh(path);
  if (first == '(') return ReadFluent(path);
  if (!of_plex.count(Ending(path))) return ReadSu2(path);
  if (path.find("${") != std::string::npos) Fail("DMPlex would take ${ in the name for a variable");
  const CrashReport crash_report(path);
  Mesh mesh;
  Throwing([&] { return ReadWithPlex(path, &mesh); });
  return mesh;
}
