// Reads Fluent's mesh and case files, as text or binary. They list edges with the cell on either side, from which
// DMPlex's reader can rebuild only triangles.
#include "scanner.hpp"

#include <map>

namespace {

class FluentReader {
public:
  explicit FluentReader(const std::string &path) : file_(path) {}

  Mesh Read() {
    while (file_.Peek() != EOF) {
      Expect('(');
      ReadSection();
    }
    Mesh mesh;
    std::map<std::int64_t, std::vector<Edge>> sides_of_cell, edges_of_zone;
    for (const Face &face : faces_) {
      const Edge edge{points_.IndexOf(face.ends[0]), points_.IndexOf(face.ends[1])};
      for (const std::int64_t cell : face.cells)
        if (cell != 0) sides_of_cell[cell].push_back(edge);
      if (face.cells[0] == 0 || face.cells[1] == 0) edges_of_zone[face.zone].push_back(edge);
    }
    mesh.points = points_.Take();
    for (const auto &[number, sides] : sides_of_cell) mesh.cells.push_back(Chain(number, sides));
    for (auto &[number, edges] : edges_of_zone) {
      const Zone &zone = zones_[number];
      const std::string digits = std::to_string(number);
      mesh.markers.push_back({zone.name.empty() ? digits : zone.name, std::move(edges), digits, zone.kind});
    }
    return mesh;
  }

private:
  // A binary section's number is greater by 2000, or by 3000 in double precision.
  enum Section { kDimensions = 2, kNodes = 10, kFaces = 13, kCaseZone = 39, kMeshZone = 45 };
  static constexpr int kHexadecimal = 16;

  struct Face {
    std::array<std::int64_t, 2> ends, cells; // cell 0 is the outside
    std::int64_t zone;
  };
  struct Zone {
    std::string name;
    std::optional<Kind> kind;
  };
  struct Header {
    std::int64_t zone, first, last, type, shape;
  };

  static Cell Chain(std::int64_t number, std::vector<Edge> sides) {
    if (sides.size() != 3 && sides.size() != 4) Fail("cell ", number, " is neither a triangle nor a quadrilateral");
    Cell cell{int(sides.size()), {}};
    PetscInt at = sides[0][0];
    for (int k = 0; k < cell.size; ++k) {
      const auto side = std::find_if(sides.begin(), sides.end(), [&](Edge e) { return e[0] == at || e[1] == at; });
      if (side == sides.end()) break;
      cell.corner[k] = at;
      at = (*side)[(*side)[0] == at];
      sides.erase(side);
    }
    if (!sides.empty() || at != cell.corner[0]) Fail("the sides of cell ", number, " do not close");
    return cell;
  }

  void Expect(char wanted) {
    file_.Peek();
    if (const char found = file_.Take(); found != wanted)
      file_.Fail("expected '", wanted, "', but found ", Quoted({&found, 1}));
  }

  // Moves past the parenthesis that closes the present list.
  void SkipList() {
    bool is_quoted = false;
    for (std::int64_t depth = 1; depth > 0;) {
      const char taken = file_.Take();
      if (taken == '"') is_quoted = !is_quoted;
      else if (taken == '\\' && !is_comment_) file_.Take();
      else if (!is_quoted) depth += (taken == '(') - (taken == ')');
    }
  }

  void ReadSection() {
    const int index = file_.Text<int>("a section's number"), section = index % 1000;
    real_bytes_ = index >= 3000 ? 8 : index >= 2000 ? 4 : 0;
    is_comment_ = index <= 1; // where a backslash may end a path
    if (index == kDimensions) CheckDimensions(file_.Text<int>("a dimension"));
    else if (index == kCaseZone || index == kMeshZone) ReadZone();
    else if (section == kNodes || section == kFaces) ReadList(section);
    else if (real_bytes_ > 0) SkipBinary();
    SkipList();
  }

  void CheckDimensions(std::int64_t count) const {
    if (count != 2) file_.Fail("the mesh is not two-dimensional");
  }

  // Inlets and outlets have values in a case file that are not read, so they are left to the options.
  void ReadZone() {
    Expect('(');
    Zone &zone = zones_[file_.Text<std::int64_t>("a zone's number")];
    if (zones_.size() > kMostMarkers) file_.Fail("a mesh has at most ", kMostMarkers, " zones");
    const std::string type = file_.Word();
    zone.name = file_.Word();
    if (type == "wall" || type == "symmetry") zone.kind = Kind::Wall;
    if (type == "pressure-far-field") zone.kind = Kind::FarField;
    SkipList();
  }

  void SkipBinary() {
    Expect('(');
    SkipList();
    if (file_.Peek() == '(') file_.SkipPast("End of Binary Section");
  }

  void ReadList(int section) {
    const auto field = [&] { return file_.Peek() == ')' ? 2 : file_.Text<std::int32_t>("a number", kHexadecimal); };
    Expect('(');
    const Header header{field(), field(), field(), field(), field()};
    SkipList();
    if (header.zone == 0 || file_.Peek() == ')') return; // it only declares a count
    Expect('(');
    std::int64_t number = header.first;
    file_.Repeat(header.last - header.first + 1,
                 [&] { section == kNodes ? ReadNode(header, number++) : ReadFace(header); });
    Expect(')');
  }

  std::int64_t Int(const char *what) {
    return real_bytes_ > 0 ? file_.Binary<std::int32_t>() : file_.Text<std::int64_t>(what, kHexadecimal);
  }
  double Real() {
    if (real_bytes_ == 0) return file_.Text<double>("a coordinate");
    return real_bytes_ == 4 ? file_.Binary<float>() : file_.Binary<double>();
  }

  void ReadNode(const Header &header, std::int64_t number) {
    CheckDimensions(header.shape);
    points_.Add(number, {Real(), Real()});
  }

  void ReadFace(const Header &header) {
    constexpr int kMixed = 0, kPolygons = 5; // whose faces start with their count of points
    CheckDimensions(header.shape == kMixed || header.shape == kPolygons ? Int("a count") : header.shape);
    faces_.push_back(
        {{Int("a point number"), Int("a point number")}, {Int("a cell number"), Int("a cell number")}, header.zone});
  }

  Scanner file_;
  int real_bytes_ = 0; // in this section; 0 for text
  bool is_comment_ = false;
  NumberedPoints points_;
  std::vector<Face> faces_;
  std::map<std::int64_t, Zone> zones_;
};

} // namespace

Mesh ReadFluent(const std::string &path) { return FluentReader(path).Read(); }
