// Reads SU2's text format, plain or gzipped.
#include "lines.hpp"
#include "memory.hpp"
#include "mesh.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <set>
#include <stdexcept>
#include <string_view>

namespace {

constexpr PetscInt kLine = 3, kTriangle = 5, kQuadrilateral = 9; // VTK's cell types

// Walks through the lines that hold more than blanks and comments, and through their fields.
class Lines {
public:
  explicit Lines(const std::string &path) : file_(path) {}

  [[noreturn]] void Fail(const std::string &cause) const {
    throw std::runtime_error("line " + std::to_string(number()) + ": " + cause);
  }

  // Moves to a line "KEYWORD= ...", and gives the keyword in upper case.
  std::string NextKeyword(const std::string &awaited) {
    if (!Advance()) throw std::runtime_error("truncated: it ends before " + awaited);
    if (!HasKeyword()) Fail("expected " + awaited + ", but found " + Quoted(line_));
    std::string keyword(Trimmed(line_.substr(0, line_.find('='))));
    line_.remove_prefix(line_.find('=') + 1);
    for (char &c : keyword) c = char(std::toupper(static_cast<unsigned char>(c)));
    return keyword;
  }

  void Expect(const std::string &keyword) {
    const std::string found = NextKeyword(keyword);
    if (found != keyword) Fail("expected " + keyword + ", but found " + Quoted(found));
  }

  // Reads a count, and calls `read` on each of that many lines. The count is not trusted to size anything.
  template <class Read>
  void ForEachItem(const std::string &items, const Read &read) {
    constexpr PetscInt kLongList = 1 << 20; // one that gets this far is taken to be as long as it says
    constexpr double kItemBytes = 200;      // with the copies that DMPlex makes
    const PetscInt count = Natural("a count");
    for (PetscInt k = 0; k < count; ++k) {
      const auto progress = [&] { return std::to_string(k) + " of " + std::to_string(count) + " " + items; };
      if (!Advance()) throw std::runtime_error("truncated: it ends after " + progress());
      if (HasKeyword()) Fail("the list is truncated after " + progress());
      if (k == kLongList) RequireMemory("a list of " + std::to_string(count) + " " + items, kItemBytes * double(count));
      read();
    }
  }

  PetscInt Natural(const char *what) {
    return Number<PetscInt>(what, [](PetscInt value) { return value >= 0; });
  }
  PetscReal Real(const char *what) {
    return Number<PetscReal>(what, [](PetscReal value) { return std::isfinite(value); });
  }
  std::string Rest() const { return std::string(Trimmed(line_)); }
  std::int64_t number() const { return file_.number(); }

private:
  bool HasKeyword() const { return line_.find('=') != std::string_view::npos; }

  bool Advance() {
    line_ = file_.NextData();
    return !line_.empty();
  }

  template <class Value, class IsValid>
  Value Number(const char *what, const IsValid &is_valid) {
    const std::string_view field = TakeWord(&line_);
    if (field.empty()) Fail(std::string("truncated: ") + what + " is missing");
    Value value{};
    const char *end = field.data() + field.size();
    const auto [stop, error] = std::from_chars(field.data() + (field[0] == '+'), end, value);
    if (error != std::errc() || stop != end || !is_valid(value)) Fail(Quoted(field) + " is not " + what);
    return value;
  }

  LineReader file_;
  std::string_view line_;
};

class Reader {
public:
  explicit Reader(const std::string &path) : lines_(path) {}

  // What follows the four sections, such as deformation boxes, is ignored.
  Mesh Read() {
    for (std::set<std::string> awaited{"NDIME", "NELEM", "NMARK", "NPOIN"}; !awaited.empty();) {
      const std::string keyword = lines_.NextKeyword(*awaited.begin());
      const auto first_time = [&](const char *section) {
        if (keyword == section && !awaited.erase(keyword)) lines_.Fail(keyword + " appears twice");
        return keyword == section;
      };
      if (first_time("NDIME") && lines_.Natural("a dimension") != 2) lines_.Fail("the mesh is not two-dimensional");
      if (keyword == "NZONE" && lines_.Natural("a count") != 1) lines_.Fail("the mesh must have one zone");
      if (keyword == "AOA_OFFSET") mesh_.alpha_offset = lines_.Real("an angle");
      if (first_time("NPOIN")) lines_.ForEachItem("points", [&] { ReadPoint(); });
      if (first_time("NELEM")) lines_.ForEachItem("cells", [&] { ReadCell(); });
      if (first_time("NMARK")) ReadMarkers();
    }
    if (highest_point_ >= PetscInt(mesh_.points.size()))
      throw std::runtime_error("line " + std::to_string(line_of_highest_) + ": point number " +
                               std::to_string(highest_point_) + " is out of range: the " +
                               std::to_string(mesh_.points.size()) + " points count from 0");
    return std::move(mesh_);
  }

private:
  // The points may come later in the file, so the range is checked at its end.
  PetscInt PointNumber() {
    const PetscInt point = lines_.Natural("a point number");
    if (point > highest_point_) {
      highest_point_ = point;
      line_of_highest_ = lines_.number();
    }
    return point;
  }

  void ReadPoint() { mesh_.points.push_back({lines_.Real("a coordinate"), lines_.Real("a coordinate")}); }

  void ReadCell() {
    const PetscInt type = lines_.Natural("a cell type");
    if (type != kTriangle && type != kQuadrilateral)
      lines_.Fail("cell type " + std::to_string(type) + " is neither a triangle (5) nor a quadrilateral (9)");
    Cell cell{type == kTriangle ? 3 : 4, {}};
    for (int k = 0; k < cell.size; ++k) cell.corner[k] = PointNumber();
    mesh_.cells.push_back(cell);
  }

  void ReadMarkers() {
    constexpr PetscInt kMostMarkers = 100000;
    const PetscInt count = lines_.Natural("a count");
    if (count > kMostMarkers) lines_.Fail("a mesh has at most " + std::to_string(kMostMarkers) + " markers");
    for (PetscInt k = 0; k < count; ++k) ReadMarker();
  }

  void ReadMarker() {
    constexpr std::size_t kLongestName = 256;
    lines_.Expect("MARKER_TAG");
    Marker marker{lines_.Rest(), {}};
    if (marker.name.size() > kLongestName)
      lines_.Fail("a marker's name has at most " + std::to_string(kLongestName) + " bytes");
    lines_.Expect("MARKER_ELEMS");
    lines_.ForEachItem("edges of marker '" + marker.name + "'", [&] {
      if (lines_.Natural("a cell type") != kLine) lines_.Fail("a marker holds only lines (type 3)");
      marker.edges.push_back({PointNumber(), PointNumber()});
    });
    mesh_.markers.push_back(std::move(marker));
  }

  Lines lines_;
  Mesh mesh_;
  PetscInt highest_point_ = -1;
  std::int64_t line_of_highest_ = 0;
};

} // namespace

Mesh ReadSu2(const std::string &path) { return Reader(path).Read(); }
