#include "boundary.hpp"

#include "text.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace {

using Names = std::vector<std::string>;

// The list's size if the name is not in it.
std::size_t IndexOf(const Names &names, const std::string &name) {
  const auto matches = [&](const std::string &each) { return LowerCase(each) == LowerCase(name); };
  return std::find_if(names.begin(), names.end(), matches) - names.begin();
}

bool Contains(const Names &names, const std::string &name) { return IndexOf(names, name) < names.size(); }

// Puts markers' names in the place of their numbers.
void ResolveNames(const Mesh &mesh, Names *given) {
  Names names, numbers;
  std::string list;
  for (const Marker &marker : mesh.markers) {
    names.push_back(marker.name);
    numbers.push_back(marker.number);
    list += (list.empty() ? "'" : ", '") + marker.name + "'";
  }
  for (std::string &name : *given) {
    if (Contains(names, name)) continue;
    if (name.empty() || !Contains(numbers, name))
      Fail("there is no marker '", name, "'; the mesh has ", list.empty() ? "none" : list);
    name = names[IndexOf(numbers, name)];
  }
}

// From the options, or else from the marker's name, or else from the file, where "wall" is often a mere default.
std::optional<Kind> KindOf(const Marker &marker, const BoundaryOptions &options) {
  std::optional<Kind> kind;
  for (const KindNames &each : kKinds) {
    if (!Contains(options.markers[int(each.kind)], marker.name)) continue;
    if (kind) Fail("marker '", marker.name, "' is in both -", kKinds[int(*kind)].name, " and -", each.name);
    kind = each.kind;
  }
  if (kind) return kind;
  for (const KindNames &each : kKinds)
    if (LowerCase(marker.name) == each.name) return each.kind;
  return LowerCase(marker.name) == "airfoil" ? Kind::Wall : marker.kind;
}

std::optional<Condition> ConditionOf(const Marker &marker, const BoundaryOptions &options, const FreeStream &stream) {
  const std::optional<Kind> kind = KindOf(marker, options);
  if (!kind) return {};
  const Names &names = options.markers[int(*kind)];
  const auto value = [&](const MarkerValues &given, PetscReal otherwise) {
    if (given.values.size() <= 1) return given.values.empty() ? otherwise : given.values[0];
    if (given.values.size() != names.size() || !Contains(names, marker.name))
      Fail(given.option, " needs one value, or one for each ", kKinds[int(*kind)].name, " in the order of -",
           kKinds[int(*kind)].name);
    return given.values[IndexOf(names, marker.name)];
  };
  if (kind == Kind::Inlet)
    return Condition{*kind, value(options.inlet_pressure, stream.TotalPressure()),
                     value(options.inlet_temperature, stream.TotalTemperature()),
                     Direction(value(options.inlet_angle, stream.alpha))};
  return Condition{*kind, kind == Kind::Outlet ? value(options.outlet_pressure, 1) : 1, 1, {}};
}

// An outer edge, with the flow on its left.
struct Segment {
  Edge edge;
  Names markers = {};
  std::optional<Condition> condition = {};
  bool is_on_body = false; // it bounds a hole in the mesh

  bool Is(Kind kind) const { return condition->kind == kind; }
};

void CheckAgree(const Condition &a, const Condition &b, const Mesh &mesh, Edge edge) {
  if (a.kind != b.kind)
    Fail(Describe(mesh, edge), " is both ", kKinds[int(a.kind)].in_words, " and ", kKinds[int(b.kind)].in_words);
  if (a.pressure != b.pressure || a.temperature != b.temperature || !(a.direction - b.direction).IsZero())
    Fail(Describe(mesh, edge), " is in two markers with different values");
}

// A marker needs no condition if it lies within the mesh, or if others give all its edges one.
std::vector<Segment> MarkSegments(const Mesh &mesh, const BoundaryOptions &options, const FreeStream &stream) {
  const std::vector<Edge> outer = OuterEdges(mesh);
  std::vector<Segment> segments;
  segments.reserve(outer.size());
  for (const Edge &edge : outer) segments.push_back({edge});
  const auto find = [&](Edge edge) {
    const auto found = std::lower_bound(outer.begin(), outer.end(), edge);
    return found != outer.end() && *found == edge ? &segments[found - outer.begin()] : nullptr;
  };
  for (const Marker &marker : mesh.markers) {
    const std::optional<Condition> condition = ConditionOf(marker, options, stream);
    for (const Edge &edge : marker.edges) {
      Segment *const segment = find(edge) ? find(edge) : find({edge[1], edge[0]});
      if (!segment && condition) Fail("marker '", marker.name, "': ", Describe(mesh, edge), " is not on the boundary");
      if (!segment) continue;
      Names &names = segment->markers;
      if (std::find(names.begin(), names.end(), marker.name) == names.end()) names.push_back(marker.name);
      if (condition && segment->condition) CheckAgree(*segment->condition, *condition, mesh, edge);
      if (condition) segment->condition = condition;
    }
  }
  for (const Segment &segment : segments) {
    if (segment.markers.empty()) Fail(Describe(mesh, segment.edge), " is on the boundary, but in no marker");
    if (!segment.condition)
      Fail("marker '", segment.markers[0],
           "' has no boundary condition; name it in -wall, -farfield, -inlet or -outlet");
  }
  return segments;
}

// The loop around a hole runs clockwise, so its area is negative.
void FindBodies(const Mesh &mesh, std::vector<Segment> *segments) {
  std::vector<PetscInt> parent(mesh.points.size());
  std::iota(parent.begin(), parent.end(), 0);
  const auto loop_of = [&](PetscInt point) {
    while (parent[point] != point) point = parent[point] = parent[parent[point]];
    return point;
  };
  for (const Segment &segment : *segments) parent[loop_of(segment.edge[0])] = loop_of(segment.edge[1]);
  std::map<PetscInt, PetscReal> areas;
  for (const Segment &segment : *segments) {
    const auto [from, to] = segment.edge;
    const Point origin = mesh.points[loop_of(from)];
    areas[loop_of(from)] += Cross(mesh.points[from] - origin, mesh.points[to] - origin) / 2;
  }
  for (Segment &segment : *segments) segment.is_on_body = areas[loop_of(segment.edge[0])] <= 0;
}

template <class Test>
bool Any(const std::vector<Segment> &segments, const Test &test) {
  return std::any_of(segments.begin(), segments.end(), test);
}

void CheckOpenings(const Mesh &mesh, const std::vector<Segment> &segments, const BoundaryOptions &options) {
  const auto has = [&](Kind kind) { return Any(segments, [&](const Segment &segment) { return segment.Is(kind); }); };
  if (!has(Kind::FarField) && !(has(Kind::Inlet) && has(Kind::Outlet)))
    Fail("no marker is a far field; name one in -farfield, or give both -inlet and -outlet");
  for (const MarkerValues *given : {&options.inlet_pressure, &options.inlet_temperature, &options.inlet_angle})
    if (!given->values.empty() && !has(Kind::Inlet)) Fail(given->option, " is given, but no marker is an inlet");
  if (!options.outlet_pressure.values.empty() && !has(Kind::Outlet))
    Fail(options.outlet_pressure.option, " is given, but no marker is an outlet");

  std::map<std::string, PetscReal> inflows; // a curved inlet may turn away from its direction in places
  for (const Segment &segment : segments) {
    const Point along = mesh.points[segment.edge[1]] - mesh.points[segment.edge[0]];
    constexpr PetscReal kGrazing = 0.05; // the sine of 3 degrees
    if (segment.Is(Kind::Inlet))
      inflows[segment.markers[0]] += Cross(along, segment.condition->direction) - kGrazing * Length(along);
  }
  for (const auto &[name, inflow] : inflows)
    if (inflow <= 0) Fail("the direction of inlet '", name, "' does not lead into the mesh; set -inlet_angle");
}

// A quarter of the way along the bodies, where a thin airfoil's lift acts. Walls or ducts around the bodies cancel
// their vortex.
VortexSite PlaceVortex(const Mesh &mesh, const std::vector<Segment> &segments, Point downstream) {
  if (Any(segments, [](const Segment &segment) { return !segment.is_on_body && !segment.Is(Kind::FarField); }))
    return {};
  std::vector<Point> points;
  for (const Segment &segment : segments)
    if (segment.Is(Kind::Wall)) points.push_back(mesh.points[segment.edge[0]]);
  if (points.empty()) return {};
  const auto is_upstream = [&](Point a, Point b) { return Dot(a - b, downstream) < 0; };
  const auto [nose, tail] = std::minmax_element(points.begin(), points.end(), is_upstream);
  VortexSite site{*nose + (*tail - *nose) * 0.25};
  for (const Point point : points) site.radius = std::max(site.radius, Length(point - site.centre));
  return site;
}

} // namespace

Boundary FindBoundary(const Mesh &mesh, BoundaryOptions options, const FreeStream &free_stream) {
  for (Names &given : options.markers) ResolveNames(mesh, &given);
  ResolveNames(mesh, &options.forces_on);
  std::vector<Segment> segments = MarkSegments(mesh, options, free_stream);
  CheckOpenings(mesh, segments, options);
  FindBodies(mesh, &segments);

  for (const std::string &name : options.forces_on)
    if (!Any(segments,
             [&](const Segment &segment) { return segment.Is(Kind::Wall) && Contains(segment.markers, name); }))
      Fail("marker '", name, "' of -forces_on is not a wall");
  const bool has_body =
      Any(segments, [](const Segment &segment) { return segment.is_on_body && segment.Is(Kind::Wall); });
  const auto counts_in_forces = [&](const Segment &segment) {
    const auto is_chosen = [&](const std::string &name) { return Contains(options.forces_on, name); };
    if (!segment.Is(Kind::Wall)) return false;
    if (options.forces_on.empty()) return segment.is_on_body || !has_body;
    return std::any_of(segment.markers.begin(), segment.markers.end(), is_chosen);
  };

  std::map<std::pair<Names, bool>, std::vector<const Segment *>> alike;
  for (const Segment &segment : segments) alike[{segment.markers, counts_in_forces(segment)}].push_back(&segment);
  Boundary boundary;
  for (const auto &[key, members] : alike) {
    boundary.patches.push_back({*members[0]->condition, key.second});
    boundary.markers.push_back(key.first);
    boundary.edges.emplace_back();
    for (const Segment *segment : members) boundary.edges.back().push_back(segment->edge);
  }
  if (!(DrivingSpeed(boundary.patches, free_stream) > 0))
    Fail("nothing drives the flow: no total pressure at the boundary exceeds a static one");
  if (options.has_vortex && !free_stream.IsSupersonic())
    boundary.vortex = PlaceVortex(mesh, segments, free_stream.Downstream());
  return boundary;
}

PetscReal DrivingSpeed(const std::vector<Patch> &patches, const FreeStream &free_stream) {
  const PetscReal gamma = free_stream.gas.gamma;
  PetscReal lowest = PETSC_MAX_REAL, speed_squared = 0;
  for (const Patch &patch : patches)
    if (patch.condition.kind == Kind::FarField || patch.condition.kind == Kind::Outlet)
      lowest = std::min(lowest, patch.condition.pressure);
  const auto expand = [&](PetscReal pressure, PetscReal temperature) {
    const PetscReal cooling = temperature * (1 - std::pow(lowest / pressure, (gamma - 1) / gamma));
    speed_squared = std::max(speed_squared, 2 * cooling / (gamma - 1));
  };
  for (const Patch &patch : patches) {
    if (patch.condition.kind == Kind::FarField) expand(free_stream.TotalPressure(), free_stream.TotalTemperature());
    if (patch.condition.kind == Kind::Inlet) expand(patch.condition.pressure, patch.condition.temperature);
  }
  return std::sqrt(speed_squared);
}
