#include "harwell_boeing.hpp"

#include "numbers.hpp"
#include "text.hpp"

#include <regex>

namespace {

constexpr std::size_t kLongestHeaderLine = 200; // cards have 80 columns

// A Fortran format such as (16I5) or (1P,4E20.12).
struct CardFormat {
  std::size_t width = 0;
  int scale = 0, decimals = 0;
};

std::vector<CardFormat> ParseFormats(std::string_view line) {
  static const std::regex format(R"(\((?:(-?\d{1,2})p,?)?\d*\(?[iedfg]s?([1-9]\d?)(?:\.(\d{1,2}))?(?:e\d)?\)?\))");
  std::string text = LowerCase(line.substr(0, kLongestHeaderLine));
  text.erase(std::remove(text.begin(), text.end(), ' '), text.end());
  std::vector<CardFormat> formats;
  for (std::smatch parts; !text.empty(); text = parts.suffix()) {
    if (!std::regex_search(text, parts, format, std::regex_constants::match_continuous))
      throw BadEntry("cannot follow the Fortran format " + Quoted(text));
    const auto number = [&](int part) { return parts[part].matched ? std::stoi(parts.str(part)) : 0; };
    formats.push_back({std::size_t(number(2)), number(1), number(3)});
  }
  return formats;
}

std::vector<std::int64_t> ParseCounts(std::string_view line) {
  std::vector<std::int64_t> counts;
  for (std::string_view word; !(word = TakeWord(&line)).empty();) {
    counts.push_back(ToNumber<std::int64_t>(word).value_or(-1));
    if (counts.back() < 0) throw BadEntry(Quoted(word) + " is not a count");
  }
  counts.resize(5); // those left out are zero
  return counts;
}

// The fields of one list, which starts on a new line. Writers do not all keep to the width that they declare, so blanks
// part the fields, and the width only parts those that touch.
class CardReader {
public:
  CardReader(LineReader &lines, CardFormat format) : lines_(lines), format_(format) {}

  std::string_view Field() {
    if (word_.empty() && line_.empty()) line_ = lines_.Next();
    if (word_.empty()) word_ = TakeWord(&line_);
    if (word_.empty()) throw std::runtime_error("the file is truncated");
    const std::string_view field = word_.substr(0, (word_.size() - 1) % format_.width + 1); // fields end flush right
    word_.remove_prefix(field.size());
    return field;
  }

  // By Fortran's rules: an exponent may lack its letter, a number without one is scaled, and the point may be implied.
  double Real() {
    std::string field(Field());
    const std::size_t sign = field.find_first_of("+-", 1);
    const bool has_letter = field.find_first_of("EeDd") != field.npos;
    if (!has_letter && sign != field.npos) field.insert(sign, "e");
    const int shift =
        (has_letter || sign != field.npos ? 0 : format_.scale) + (field.find('.') == field.npos ? format_.decimals : 0);
    return shift == 0 ? ParseNumber(field) : ParseNumber(field) / std::pow(10.0, shift);
  }

  void Finish() const {
    if (!word_.empty() || !line_.empty()) throw BadEntry("more numbers than the header declares");
  }

private:
  LineReader &lines_;
  CardFormat format_;
  std::string_view line_, word_;
};

class HarwellBoeingReader {
public:
  explicit HarwellBoeingReader(LineReader &lines) : lines_(lines) {}

  StoredSystem Read() {
    std::string above;
    std::string_view line = lines_.Next();
    for (; !line.empty() && (above.empty() || !IsHarwellBoeingType(line)); line = lines_.Next()) above = line;
    const bool has_rhs = ParseCounts(above)[4] > 0;
    type_ = LowerCase(TakeWord(&line));
    if (type_.size() != 3 || type_[2] != 'a') throw BadEntry("the matrix is in elements, but must be assembled");
    if (type_[0] == 'c') RequireComplexScalars();
    const std::vector<std::int64_t> sizes = ParseCounts(line);
    formats_ = ParseFormats(lines_.Next());
    if (formats_.size() < (has_values() ? 3U : 2U) + has_rhs) throw BadEntry("a Fortran format is missing");

    line = has_rhs ? lines_.Next() : "";
    const bool is_sparse = LowerCase(TakeWord(&line).substr(0, 1)) == "m";
    line.remove_prefix(std::min(line.find_first_of("0123456789"), line.size())); // flags for guesses and solutions
    const std::vector<std::int64_t> rhs = ParseCounts(line);

    StoredSystem system{ReadSparse({sizes[0], sizes[1], sizes[2]}, symmetry(), has_values() ? &formats_[2] : nullptr),
                        {}};
    if (rhs[0] > 0 && is_sparse) system.rhs = ReadSparse({sizes[0], rhs[0], rhs[1]}, Symmetry::None, &formats_.back());
    else if (rhs[0] > 0) system.rhs = ReadDense(sizes[0], rhs[0]);
    return system;
  }

private:
  struct Sizes {
    std::int64_t rows, cols, entries;
  };

  bool has_values() const { return type_[0] != 'p' && type_[0] != 'q'; }

  Symmetry symmetry() const {
    if (type_[1] == 's') return Symmetry::Symmetric;
    return type_[1] == 'h' ? Symmetry::Hermitian : type_[1] == 'z' ? Symmetry::Skew : Symmetry::None;
  }

  PetscScalar Value(CardReader &cards) const {
    const double real = cards.Real();
    return AsScalar({real, type_[0] == 'c' ? cards.Real() : 0});
  }

  std::vector<PetscInt> ReadIndices(CardFormat format, std::int64_t count, const char *kind, std::int64_t bound) {
    CardReader cards(lines_, format);
    std::vector<PetscInt> indices;
    while (std::int64_t(indices.size()) < count) indices.push_back(ParseIndex(cards.Field(), kind, bound));
    cards.Finish();
    return indices;
  }

  // Compressed columns. Without a format for the values, all are 1.
  Triplets ReadSparse(Sizes sizes, Symmetry symmetry, const CardFormat *value_format) {
    EntryList entries(sizes.rows, sizes.cols, sizes.entries, symmetry);
    const std::vector<PetscInt> start = ReadIndices(formats_[0], sizes.cols + 1, "column's first", sizes.entries + 1);
    if (start.front() != 0 || start.back() != sizes.entries || !std::is_sorted(start.begin(), start.end()))
      throw BadEntry("the columns' first indices must rise from 1 to one past the entries");
    const std::vector<PetscInt> row = ReadIndices(formats_[1], sizes.entries, "row", sizes.rows);
    CardReader cards(lines_, value_format ? *value_format : CardFormat{});
    for (PetscInt j = 0; j < sizes.cols; ++j)
      for (PetscInt k = start[j]; k < start[j + 1]; ++k) entries.Add(row[k], j, value_format ? Value(cards) : 1);
    cards.Finish();
    return entries.Release();
  }

  // Guesses and solutions may follow.
  Triplets ReadDense(std::int64_t rows, std::int64_t cols) {
    EntryList entries(rows, cols, 0);
    CardReader cards(lines_, formats_.back());
    for (PetscInt j = 0; j < cols && rows > 0; ++j)
      for (PetscInt i = 0; i < rows; ++i) entries.AddOfArray(i, j, Value(cards));
    return entries.Release();
  }

  LineReader &lines_;
  std::string type_;
  std::vector<CardFormat> formats_;
};

} // namespace

bool IsHarwellBoeingType(std::string_view line) {
  static const std::regex type(R"([rcipq][suhzr][ae](\s+\d+){3,4})");
  return std::regex_match(LowerCase(line.substr(0, kLongestHeaderLine)), type);
}

StoredSystem ReadHarwellBoeing(LineReader &lines) { return HarwellBoeingReader(lines).Read(); }
