// Writes the pressure along the walls.
#include "gather.hpp"
#include "output.hpp"
#include "results.hpp"
#include "text.hpp"

#include <algorithm>
#include <iomanip>
#include <map>
#include <set>

namespace {

// A wall's node, in global numbers.
struct Sample {
  PetscInt node, next, patch;
  Point position;
  PetscReal cp;
};

// A node goes with the edge that leaves it, if that is a wall.
std::vector<Sample> SampleWalls(const Flow &flow) {
  std::vector<Sample> samples;
  for (const BoundaryFace &face : flow.dual.wall_faces) {
    const Sample sample{flow.dual.global[face.node], face.leads ? flow.dual.global[face.neighbour] : -1, face.patch,
                        face.position, flow.PressureCoefficient(face.node)};
    if (samples.empty() || samples.back().node != sample.node) samples.push_back(sample);
    else if (sample.next >= 0) samples.back() = sample;
  }
  return samples;
}

// A spreadsheet would take a name that starts with one of =+-@ for a formula, so an apostrophe goes before it.
std::string CsvText(const std::string &name) {
  const std::string text = (name.find_first_of("=+-@") == 0 ? "'" : "") + Printable(name);
  std::ostringstream quoted;
  quoted << std::quoted(text, '"', '"');
  return text.find_first_of(",;\"") == std::string::npos ? text : quoted.str();
}

// Follows each wall from its start or, if it is closed, from its largest x. Partitions do not change the order.
void WriteCurves(std::vector<Sample> samples, const Boundary &boundary, std::ostream &csv) {
  std::map<PetscInt, Sample> unwritten;
  std::set<PetscInt> followers;
  for (const Sample &sample : samples) {
    unwritten.emplace(sample.node, sample);
    followers.insert(sample.next);
  }
  const auto key = [&](const Sample &s) { return std::tuple(followers.count(s.node), -s.position.x, s.position.y); };
  std::sort(samples.begin(), samples.end(), [&](const Sample &a, const Sample &b) { return key(a) < key(b); });

  csv.precision(10);
  csv << "curve,x,y,cp,marker\n";
  int curve = 0;
  for (const Sample &start : samples) {
    if (!unwritten.count(start.node)) continue;
    for (auto entry = unwritten.extract(start.node); entry; entry = unwritten.extract(entry.mapped().next)) {
      const Sample &sample = entry.mapped();
      csv << curve << ',' << sample.position.x << ',' << sample.position.y << ',' << sample.cp << ','
          << CsvText(boundary.markers[sample.patch][0]) << '\n';
    }
    ++curve;
  }
}

} // namespace

PetscErrorCode WriteSurface(const Flow &flow, const std::string &path) {
  std::vector<Sample> samples;

  PetscFunctionBeginUser;
  PetscCall(Gathering<Sample>().Gather(SampleWalls(flow), &samples));
  PetscCall(WriteFile(path, [&](std::ostream &csv) { WriteCurves(samples, flow.domain.boundary, csv); }));
  PetscFunctionReturn(kSuccess);
}
