// fast_matrix_market parses the header. Its own loop over the entries would keep every remark in
// memory, and lets a number end anywhere, so that 1,5 is 1 and the line "1 1.5" is (1, 1, 0.5).
#include "matrix_market.hpp"

#include "entries.hpp"
#include "text.hpp"

#include <fast_matrix_market/fast_matrix_market.hpp>

#include <limits>
#include <sstream>

namespace fmm = fast_matrix_market;

namespace {

fmm::matrix_market_header ReadHeader(LineReader &lines) {
  std::string_view banner = lines.Next();
  TakeWord(&banner);
  std::stringstream text;
  text << fmm::kMatrixMarketBanner << banner << '\n';
  text << lines.NextData() << '\n';
  fmm::matrix_market_header header;
  fmm::read_header(text, header);

  if (header.format == fmm::array && header.field == fmm::pattern)
    throw std::runtime_error("an array cannot be a pattern");
  if (header.field == fmm::complex) RequireComplexScalars();
  return header;
}

Symmetry SymmetryOf(const fmm::matrix_market_header &header) {
  if (header.symmetry == fmm::general) return Symmetry::None;
  if (header.symmetry == fmm::symmetric) return Symmetry::Symmetric;
  return header.symmetry == fmm::hermitian ? Symmetry::Hermitian : Symmetry::Skew;
}

class EntryReader {
public:
  explicit EntryReader(LineReader &lines)
      : lines_(lines), header_(ReadHeader(lines)),
        entries_(header_.nrows, header_.ncols, header_.format == fmm::array ? 0 : header_.nnz, SymmetryOf(header_)) {}

  Triplets Read() {
    if (header_.format == fmm::array) ReadArray();
    else ReadCoordinates();
    if (!lines_.NextData().empty()) throw BadEntry("more entries than the header declares");
    return entries_.Release();
  }

private:
  void ReadCoordinates() {
    for (std::int64_t k = 0; k < header_.nnz; ++k) {
      NextEntry();
      const PetscInt i = ParseIndex(TakeWord(&line_), "row", header_.nrows),
                     j = header_.object == fmm::vector ? 0 : ParseIndex(TakeWord(&line_), "column", header_.ncols);
      entries_.Add(i, j, Value());
    }
  }

  // By columns, and only the lower triangle if there is a symmetry.
  void ReadArray() {
    for (PetscInt j = 0; j < header_.ncols && header_.nrows > 0; ++j) {
      const PetscInt first = header_.symmetry == fmm::general ? 0 : j + (header_.symmetry == fmm::skew_symmetric);
      for (PetscInt i = first; i < header_.nrows; ++i) {
        NextEntry();
        entries_.AddOfArray(i, j, Value());
      }
    }
  }

  void NextEntry() {
    line_ = lines_.NextData();
    if (line_.empty())
      throw std::runtime_error("Truncated file: the list of entries is truncated after " + std::to_string(count_));
    ++count_;
  }

  // Takes the rest of the line.
  PetscScalar Value() {
    const double real = header_.field == fmm::pattern ? 1 : ParseNumber(TakeWord(&line_));
    const double imaginary = header_.field == fmm::complex ? ParseNumber(TakeWord(&line_)) : 0;
    if (!line_.empty())
      throw BadEntry(Quoted(Trimmed(line_)) + " follows a complete " + fmm::field_map.at(header_.field) + " entry");
    return AsScalar({real, imaginary});
  }

  LineReader &lines_;
  fmm::matrix_market_header header_;
  EntryList entries_;
  std::string_view line_;
  std::int64_t count_ = 0;
};

} // namespace

bool IsMatrixMarket(std::string_view first_line) {
  const std::string word = LowerCase(TakeWord(&first_line));
  return word == "%%matrixmarket" || word == "%matrixmarket";
}

Triplets ReadMatrixMarket(LineReader &lines) { return EntryReader(lines).Read(); }

void WriteMatrixMarket(std::ostream &stream, PetscInt rows, const std::vector<PetscScalar> &columns) {
  fmm::write_options options;
  options.precision = std::numeric_limits<PetscReal>::max_digits10;
  fmm::write_matrix_market_array(stream, {rows, std::int64_t(columns.size() / rows)}, columns, fmm::col_major, options);
}
