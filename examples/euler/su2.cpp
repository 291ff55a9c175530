// Reads SU2's text format, plain or gzipped.
#include "mesh.hpp"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <memory>
#include <set>
#include <stdexcept>
#include <string_view>

namespace {

constexpr PetscInt kLine = 3, kTriangle = 5, kQuadrilateral = 9; // VTK's cell types
constexpr std::string_view kBlanks = " \t\r", kByteOrderMark = "\xEF\xBB\xBF";

std::string Contents(const std::string &path) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) throw std::runtime_error(std::strerror(errno));
  std::string text;
  std::array<char, 1 << 16> chunk{};
  for (int size; (size = gzread(file.get(), chunk.data(), chunk.size())) > 0;) {
    if (std::memchr(chunk.data(), 0, size)) throw std::runtime_error("not ASCII or UTF-8 text");
    text.append(chunk.data(), size);
  }
  int status;
  gzerror(file.get(), &status);
  if (status == Z_ERRNO) throw std::runtime_error(std::strerror(errno));
  if (status != Z_OK) throw std::runtime_error("the compressed data are truncated or damaged");
  return text;
}

std::string_view Trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

// Removes and gives what precedes the first of `separators`.
std::string_view Take(std::string_view *text, std::string_view separators) {
  const std::string_view head = text->substr(0, text->find_first_of(separators));
  text->remove_prefix(std::min(head.size() + 1, text->size()));
  return head;
}

// Walks through the lines that hold more than blanks and comments, and through their fields.
class Lines {
public:
  explicit Lines(std::string_view text) : rest_(text), line_end_(text.find('\n') == text.npos ? "\r" : "\n") {
    if (rest_.substr(0, kByteOrderMark.size()) == kByteOrderMark) rest_.remove_prefix(kByteOrderMark.size());
  }

  [[noreturn]] void Fail(const std::string &cause) const {
    throw std::runtime_error("line " + std::to_string(number_) + ": " + cause);
  }

  // Moves to a line "KEYWORD= ...", and gives the keyword.
  std::string NextKeyword(const std::string &awaited) {
    if (!Advance()) throw std::runtime_error("truncated: it ends before " + awaited);
    if (!HasKeyword()) Fail("expected " + awaited + ", but found " + Quoted(line_));
    return std::string(Trimmed(Take(&line_, "=")));
  }

  void Expect(const std::string &keyword) {
    const std::string found = NextKeyword(keyword);
    if (found != keyword) Fail("expected " + keyword + ", but found " + Quoted(found));
  }

  // Reads a count, and calls `read` on each of that many lines. The count is not trusted to size anything.
  template <class Read>
  void ForEachItem(const std::string &items, const Read &read) {
    const PetscInt count = Natural("a count");
    for (PetscInt k = 0; k < count; ++k) {
      const auto progress = [&] { return std::to_string(k) + " of " + std::to_string(count) + " " + items; };
      if (!Advance()) throw std::runtime_error("truncated: it ends after " + progress());
      if (HasKeyword()) Fail("the list is truncated after " + progress());
      read();
    }
  }

  PetscInt Natural(const char *what) {
    return Number<PetscInt>(what, [](PetscInt value) { return value >= 0; });
  }
  PetscReal Coordinate() {
    return Number<PetscReal>("a coordinate", [](PetscReal value) { return std::isfinite(value); });
  }
  std::string Rest() const { return std::string(Trimmed(line_)); }
  long number() const { return number_; }

private:
  static std::string Quoted(std::string_view text) { return "'" + std::string(text.substr(0, 40)) + "'"; }
  bool HasKeyword() const { return line_.find('=') != std::string_view::npos; }

  bool Advance() {
    for (line_ = {}; line_.empty() && !rest_.empty(); ++number_) {
      std::string_view whole = Take(&rest_, line_end_);
      line_ = Trimmed(Take(&whole, "%"));
    }
    return !line_.empty();
  }

  template <class Value, class IsValid>
  Value Number(const char *what, const IsValid &is_valid) {
    line_ = Trimmed(line_);
    const std::string_view field = Take(&line_, kBlanks);
    if (field.empty()) Fail(std::string("truncated: ") + what + " is missing");
    Value value{};
    const char *end = field.data() + field.size();
    const auto [stop, error] = std::from_chars(field.data() + (field[0] == '+'), end, value);
    if (error != std::errc() || stop != end || !is_valid(value)) Fail(Quoted(field) + " is not " + what);
    return value;
  }

  std::string_view rest_, line_end_, line_;
  long number_ = 0;
};

class Reader {
public:
  explicit Reader(std::string_view text) : lines_(text) {}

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
      if (first_time("NPOIN")) lines_.ForEachItem("points", [&] { ReadPoint(); });
      if (first_time("NELEM")) lines_.ForEachItem("cells", [&] { ReadCell(); });
      if (first_time("NMARK"))
        for (PetscInt left = lines_.Natural("a count"); left > 0; --left) ReadMarker();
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

  void ReadPoint() { mesh_.points.push_back({lines_.Coordinate(), lines_.Coordinate()}); }

  void ReadCell() {
    const PetscInt type = lines_.Natural("a cell type");
    if (type != kTriangle && type != kQuadrilateral)
      lines_.Fail("cell type " + std::to_string(type) + " is neither a triangle (5) nor a quadrilateral (9)");
    Cell cell{type == kTriangle ? 3 : 4, {}};
    for (int k = 0; k < cell.size; ++k) cell.corner[k] = PointNumber();
    mesh_.cells.push_back(cell);
  }

  void ReadMarker() {
    lines_.Expect("MARKER_TAG");
    Marker marker{lines_.Rest(), {}};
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
  long line_of_highest_ = 0;
};

} // namespace

Mesh ReadSu2(const std::string &path) { return Reader(Contents(path)).Read(); }
