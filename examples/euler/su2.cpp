// Reads SU2's text format, plain or gzipped.
#include "fields.hpp"

#include <cctype>
#include <set>

namespace {

constexpr PetscInt kLine = 3, kTriangle = 5, kQuadrilateral = 9; // VTK's cell types

class Su2Lines : public Fields {
public:
  using Fields::Fields;

  // Moves to a line "KEYWORD= ...", and gives the keyword in upper case. As in SU2, titles and remarks may stand
  // between the sections. Numbers there show that a list is longer than its count.
  std::string NextKeyword(const std::string &awaited) {
    do {
      if (!NextLine()) ::Fail("truncated, or no mesh of a known format: it ends before ", awaited);
      if (!HasKeyword() && StartsWithNumber()) Fail("expected ", awaited, ", but found ", Quoted(rest()));
    } while (!HasKeyword());
    std::string keyword(Trimmed(rest().substr(0, rest().find('='))));
    Skip(rest().find('=') + 1);
    for (char &c : keyword) c = char(std::toupper(static_cast<unsigned char>(c)));
    return keyword;
  }

  void Expect(const std::string &keyword) {
    const std::string found = NextKeyword(keyword);
    if (found != keyword) Fail("expected ", keyword, ", but found ", Quoted(found));
  }

  // Reads a count, and calls `read` on each of that many lines. The count is not trusted to size anything.
  template <class Read>
  void ForEachItem(const std::string &items, const Read &read) {
    const PetscInt count = Natural("a count");
    for (PetscInt k = 0; k < count; ++k) {
      if (!NextLine()) ::Fail("truncated: it ends after ", k, " of ", count, " ", items);
      if (HasKeyword()) Fail("the list is truncated after ", k, " of ", count, " ", items);
      budget_.Count(count - k);
      read();
    }
  }

private:
  bool HasKeyword() const { return rest().find('=') != std::string_view::npos && rest()[0] != '#'; }
  bool StartsWithNumber() const {
    std::string_view line = rest();
    return ToNumber<PetscReal>(TakeWord(&line)).has_value();
  }

  ItemBudget budget_;
};

class Su2Reader {
public:
  explicit Su2Reader(const std::string &path) : lines_(path) {}

  // What follows the four sections, such as deformation boxes, is ignored.
  Mesh Read() {
    for (std::set<std::string> awaited{"NDIME", "NELEM", "NMARK", "NPOIN"}; !awaited.empty();) {
      const std::string keyword = lines_.NextKeyword(*awaited.begin());
      const auto first_time = [&](const char *section) {
        if (keyword == section && !awaited.erase(keyword)) lines_.Fail(keyword, " appears twice");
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
      Fail("line ", line_of_highest_, ": point number ", highest_point_, " is out of range: the ", mesh_.points.size(),
           " points count from 0");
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
      lines_.Fail("cell type ", type, " is neither a triangle (5) nor a quadrilateral (9)");
    Cell cell{type == kTriangle ? 3 : 4, {}};
    for (int k = 0; k < cell.size; ++k) cell.corner[k] = PointNumber();
    mesh_.cells.push_back(cell);
  }

  void ReadMarkers() {
    const PetscInt count = lines_.Natural("a count");
    if (std::size_t(count) > kMostMarkers) lines_.Fail("a mesh has at most ", kMostMarkers, " markers");
    for (PetscInt k = 0; k < count; ++k) ReadMarker();
  }

  void ReadMarker() {
    lines_.Expect("MARKER_TAG");
    Marker marker{std::string(lines_.rest()), {}};
    if (marker.name.size() > kLongestName) lines_.Fail("a marker's name has at most ", kLongestName, " bytes");
    lines_.Expect("MARKER_ELEMS");
    lines_.ForEachItem("edges of marker '" + marker.name + "'", [&] {
      if (lines_.Natural("a cell type") != kLine) lines_.Fail("a marker holds only lines (type 3)");
      marker.edges.push_back({PointNumber(), PointNumber()});
    });
    mesh_.markers.push_back(std::move(marker));
  }

  Su2Lines lines_;
  Mesh mesh_;
  PetscInt highest_point_ = -1;
  std::int64_t line_of_highest_ = 0;
};

} // namespace

Mesh ReadSu2(const std::string &path) { return Su2Reader(path).Read(); }
