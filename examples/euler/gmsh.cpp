// Reads Gmsh's formats 2, 4.0 and 4.1, as text or binary. DMPlex's reader takes a curve's own number for a physical one
// in format 2, trusts all counts, and opens no gzipped file.
#include "scanner.hpp"

#include <map>

namespace {

class GmshReader {
public:
  explicit GmshReader(const std::string &path) : file_(path) {}

  Mesh Read() {
    while (file_.Peek() != EOF) {
      const std::string section = file_.Word();
      if (section.size() < 2 || section[0] != '$') file_.Fail("expected a section, but found ", Quoted(section));
      const std::string end = "$End" + section.substr(1);
      file_.RestOfLine();
      if (!ReadSection(section)) file_.SkipPast(end);
      else if (const std::string found = file_.Word(); found != end)
        file_.Fail(file_.Peek() == EOF ? "truncated: " : "", "expected ", end, ", but found ", Quoted(found));
    }
    if (mesh_.cells.empty())
      Fail("the mesh has no cells; with physical groups, Gmsh saves only a surface that is in one");
    mesh_.points = points_.Take();
    for (auto &[number, edges] : physical_edges_.empty() ? curve_edges_ : physical_edges_) {
      const std::string digits = std::to_string(number), &name = names_[number];
      mesh_.markers.push_back({name.empty() ? digits : name, std::move(edges), digits});
    }
    return std::move(mesh_);
  }

private:
  enum Type { kSegment = 1, kThreeCorners = 2, kFourCorners = 3, kVertex = 15 };

  bool ReadSection(const std::string &section) {
    if (section == "$MeshFormat") ReadFormat();
    else if (section == "$PhysicalNames") ReadNames();
    else if (section == "$Entities") ReadEntities();
    else if (section == "$Nodes") version_ < 4 ? ReadNodeList() : ReadBlocks(&GmshReader::ReadNodeBlock);
    else if (section == "$Elements") version_ < 4 ? ReadElementList() : ReadBlocks(&GmshReader::ReadElementBlock);
    else if (section == "$PartitionedEntities") file_.Fail("the mesh is partitioned; save it whole");
    else return false;
    return true;
  }

  template <class Stored, class Value = Stored>
  Value Number(const char *what) {
    return is_binary_ ? Value(file_.Binary<Stored>(is_swapped_)) : file_.Text<Value>(what);
  }
  int Int(const char *what) { return Number<std::int32_t>(what); }
  double Real() { return Number<double>("a coordinate"); }
  std::int64_t Size(const char *what = "a count") {
    return size_bytes_ == 4 ? Number<std::uint32_t, std::int64_t>(what) : Number<std::int64_t>(what);
  }
  std::int64_t Tag(const char *what) { return version_ > 4 ? Size(what) : Int(what); }
  // Format 2 gives it as text in a binary file too.
  std::int64_t CountOnLine() {
    const auto count = file_.Text<std::int64_t>("a count");
    file_.RestOfLine();
    return count;
  }

  void ReadFormat() {
    version_ = file_.Text<double>("a version");
    if (version_ < 2 || (version_ >= 3 && version_ < 4) || version_ > 4.1)
      file_.Fail("Gmsh's format ", version_, " is none of 2, 4.0 and 4.1");
    is_binary_ = file_.Text<int>("a file type") != 0;
    size_bytes_ = int(CountOnLine());
    if (is_binary_) is_swapped_ = file_.Binary<std::int32_t>() != 1;
  }

  void ReadNames() {
    const std::int64_t count = CountOnLine();
    if (count > std::int64_t(kMostMarkers)) file_.Fail("a mesh has at most ", kMostMarkers, " names");
    file_.Repeat(count, [&] {
      const int dimension = file_.Text<int>("a dimension"), number = file_.Text<int>("a physical number");
      std::string name(Trimmed(file_.RestOfLine()));
      name.erase(std::remove(name.begin(), name.end(), '"'), name.end());
      if (dimension == 1) names_[number] = name;
    });
  }

  void ReadEntities() {
    const std::array<std::int64_t, 4> counts{Size(), Size(), Size(), Size()}; // by dimension
    for (int dimension = 0; dimension < 4; ++dimension)
      file_.Repeat(counts[dimension], [&] {
        const int entity = Int("an entity's number");
        for (int k = dimension == 0 && version_ > 4 ? 3 : 6; k > 0; --k) Real(); // its place, or the box around it
        std::vector<int> groups;
        file_.Repeat(Size(), [&] { groups.push_back(Int("a physical number")); });
        if (dimension == 1) groups_of_curve_[entity] = groups;
        if (dimension > 0) file_.Repeat(Size(), [&] { Int("an entity's number"); });
      });
  }

  void ReadNode(std::int64_t number, int parameters) {
    const Point point{Real(), Real()};
    points_.Add(number, point, Real());
    file_.Repeat(parameters, [&] { Real(); });
  }

  void ReadNodeList() {
    file_.Repeat(CountOnLine(), [&] { ReadNode(Tag("a point number"), 0); });
  }

  void ReadBlocks(void (GmshReader::*read)(int dimension, int entity)) {
    const std::int64_t blocks = Size();
    for (int k = version_ > 4 ? 3 : 1; k > 0; --k) Size(); // the items' count, and the range of their numbers
    file_.Repeat(blocks, [&] {
      const int first = Int("an entity"), second = Int("an entity");
      version_ > 4 ? (this->*read)(first, second) : (this->*read)(second, first);
    });
  }

  void ReadNodeBlock(int dimension, int) {
    const int parameters = Int("a flag") != 0 ? dimension : 0;
    std::vector<std::int64_t> numbers;
    file_.Repeat(Size(), [&] {
      const std::int64_t number = Tag("a point number");
      version_ > 4 ? numbers.push_back(number) : ReadNode(number, parameters);
    });
    for (const std::int64_t number : numbers) ReadNode(number, parameters);
  }

  void ReadElementBlock(int, int entity) {
    const int type = Int("an element type");
    file_.Repeat(Size(), [&] {
      Tag("an element number");
      ReadCorners(type, entity, groups_of_curve_[entity]);
    });
  }

  // In a binary file, runs of elements share a header with their type and their count of tags.
  void ReadElementList() {
    int type = 0, tag_count = 0, left_in_run = 0;
    file_.Repeat(CountOnLine(), [&] {
      if (!is_binary_) Tag("an element number");
      if (left_in_run <= 0) {
        type = Int("an element type");
        left_in_run = is_binary_ ? Int("a count") : 1;
        tag_count = Int("a count");
      }
      --left_in_run;
      if (is_binary_) Tag("an element number");
      std::vector<int> tags; // the physical group, the entity, and partitions
      file_.Repeat(tag_count, [&] { tags.push_back(Int("a tag")); });
      tags.resize(2);
      ReadCorners(type, tags[1], {tags[0]});
    });
  }

  void ReadCorners(int type, int entity, const std::vector<int> &groups) {
    if (type != kVertex && (type < kSegment || type > kFourCorners))
      file_.Fail("element type ", type, " is no line, triangle or quadrilateral of first order");
    Cell cell{type == kVertex ? 1 : type + 1, {}};
    for (int k = 0; k < cell.size; ++k) cell.corner[k] = points_.IndexOf(Tag("a point number"));
    const bool is_repeated = !mesh_.cells.empty() && mesh_.cells.back().corner == cell.corner; // for a second group
    if (cell.size > 2 && !is_repeated) mesh_.cells.push_back(cell);
    if (type != kSegment) return;
    curve_edges_[entity].push_back(cell.Side(0));
    file_.Repeat(std::int64_t(groups.size()), [&, group = groups.begin()]() mutable {
      if (const std::int64_t number = *group++; number != 0) physical_edges_[std::abs(number)].push_back(cell.Side(0));
    });
  }

  Scanner file_;
  double version_ = 2;
  bool is_binary_ = false, is_swapped_ = false;
  int size_bytes_ = 8;
  NumberedPoints points_;
  std::map<std::int64_t, std::string> names_;
  std::map<int, std::vector<int>> groups_of_curve_;
  std::map<std::int64_t, std::vector<Edge>> physical_edges_, curve_edges_; // curves serve if there are no groups
  Mesh mesh_;
};

} // namespace

Mesh ReadGmsh(const std::string &path) { return GmshReader(path).Read(); }
