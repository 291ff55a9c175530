// The file is text: a title with the format's number, five lines of KEY VALUE, and then x, y and the conserved
// variables of each node. A last line "end" shows that it is whole.
#include "checkpoint.hpp"

#include "fields.hpp"
#include "gather.hpp"
#include "output.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

namespace {

constexpr char kTitle[] = "slant-euler-checkpoint";
constexpr PetscInt kFormat = 1;

struct Record {
  Point position;
  Point normal; // of the boundary; it tells the two sides of a slit apart
  Conserved state;
};

PetscErrorCode ListRecords(const Dual &dual, Vec state, std::vector<Record> *records) {
  const PetscScalar *values;

  PetscFunctionBeginUser;
  PetscCall(VecGetArrayRead(state, &values));
  for (PetscInt i = 0; i < PetscInt(dual.nodes.size()); ++i)
    records->push_back({dual.positions[i], dual.nodes[i].wall, Load(values, i)});
  PetscCall(VecRestoreArrayRead(state, &values));
  for (const BoundaryFace &face : dual.openings) (*records)[face.node].normal += face.normal;
  PetscFunctionReturn(kSuccess);
}

// The nodes' numbers depend on the ranks, and their places do not.
std::vector<Record *> InOrderOfPlace(std::vector<Record> *records) {
  std::vector<Record *> order;
  order.reserve(records->size());
  for (Record &record : *records) order.push_back(&record);
  const auto key = [](const Record *r) { return std::tie(r->position.x, r->position.y, r->normal.x, r->normal.y); };
  std::sort(order.begin(), order.end(), [&](const Record *a, const Record *b) { return key(a) < key(b); });
  return order;
}

// Keeps the velocity relative to the free stream's. Unless either is supersonic, it keeps the pressure coefficient too.
Primitive Refit(const Primitive &w, const FreeStream &from, const FreeStream &to) {
  const PetscReal ratio = to.mach / from.mach, power = std::max(from.mach, to.mach) < 1 ? Square(ratio) : 1;
  const Point turn = Direction(to.alpha - from.alpha) * ratio;
  const Point velocity = Velocity(w) * turn.x - TurnRight(Velocity(w)) * turn.y;
  return {std::pow(w[kDensity], power), velocity.x, velocity.y,
          std::pow(from.gas.gamma * w[kPressure], power) / to.gas.gamma};
}

void ReadRecords(const std::string &path, const FreeStream &stream, std::vector<Record> *records, PetscReal *cfl) {
  Fields file(path);
  if (!file.NextLine() || file.Word() != kTitle) Fail("not a checkpoint of slant-euler");
  if (const PetscInt format = file.Natural("a format"); format != kFormat)
    Fail("the checkpoint has format ", format, ", but this release reads ", kFormat);
  const auto next_line = [&] {
    if (!file.NextLine()) Fail("the checkpoint is truncated");
  };
  const auto value = [&](const char *key, PetscReal above) {
    next_line();
    if (file.Word() != key) file.Fail("expected ", key);
    const PetscReal number = file.Real("a number");
    if (number <= above) file.Fail(key, " must be above ", above);
    return number;
  };
  const FreeStream saved{{value("gamma", 1)}, value("mach", 0), value("alpha", PETSC_MIN_REAL)};
  const bool is_same = saved.gas.gamma == stream.gas.gamma && saved.mach == stream.mach && saved.alpha == stream.alpha;
  if (const PetscReal saved_cfl = value("cfl", 0); is_same) *cfl = saved_cfl;
  if (const PetscReal points = value("points", 0); points != PetscReal(records->size()))
    Fail("the checkpoint has ", points, " points, and the mesh ", records->size(), "; give its -mesh and -refine");

  for (Record *record : InOrderOfPlace(records)) {
    next_line();
    const Point position{file.Real("a coordinate"), file.Real("a coordinate")};
    if (!(position - record->position).IsZero())
      file.Fail("the checkpoint is of another mesh, with the point ", Describe(position), " for ",
                Describe(record->position));
    for (PetscReal &field : record->state) field = file.Real("a number");
    const Primitive w = saved.gas.ToPrimitive(record->state);
    if (!IsPhysical(w)) file.Fail("the density or the pressure is not positive");
    if (!is_same) record->state = stream.gas.ToConserved(Refit(w, saved, stream));
  }
  next_line();
  if (file.Word() != "end") file.Fail("expected the end of the checkpoint");
}

} // namespace

PetscErrorCode WriteCheckpoint(const Flow &flow, Vec state, PetscReal cfl, const std::string &path) {
  const FreeStream &stream = flow.domain.free_stream;
  std::vector<Record> own, all;

  PetscFunctionBeginUser;
  PetscCall(ListRecords(flow.dual, state, &own));
  PetscCall(Gathering<Record>().Gather(own, &all));
  PetscCall(WriteFile(path, [&](std::ostream &file) {
    file.precision(std::numeric_limits<PetscReal>::max_digits10);
    file << kTitle << ' ' << kFormat << "\ngamma " << stream.gas.gamma << "\nmach " << stream.mach << "\nalpha "
         << stream.alpha << "\ncfl " << cfl << "\npoints " << all.size() << '\n';
    for (const Record *record : InOrderOfPlace(&all)) {
      file << record->position.x << ' ' << record->position.y;
      for (const PetscReal field : record->state) file << ' ' << field;
      file << '\n';
    }
    file << "end\n";
  }));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode ReadCheckpoint(const std::string &path, const Domain &domain, const Dual &dual, Vec state,
                              PetscReal *cfl) {
  Gathering<Record> gathering;
  std::vector<Record> own, all;
  PetscScalar *values;

  PetscFunctionBeginUser;
  PetscCall(ListRecords(dual, state, &own));
  PetscCall(gathering.Gather(own, &all));
  PetscCall(OnFirstRank(path, [&] { ReadRecords(path, domain.free_stream, &all, cfl); }));
  PetscCall(ShareFromFirstRank(cfl));
  PetscCall(gathering.Scatter(all, &own));
  PetscCall(VecGetArrayWrite(state, &values));
  for (std::size_t i = 0; i < own.size(); ++i) Store(own[i].state, values, PetscInt(i));
  PetscCall(VecRestoreArrayWrite(state, &values));
  PetscFunctionReturn(kSuccess);
}
