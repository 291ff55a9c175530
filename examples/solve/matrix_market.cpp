// fast_matrix_market parses the header and the numbers. Its own loop over the entries would keep every remark in
// memory, and lets a number end anywhere, so that 1,5 is 1 and the line "1 1.5" is (1, 1, 0.5).
#include "matrix_market.hpp"

#include "lines.hpp"
#include "memory.hpp"
#include "text.hpp"

#include <fast_matrix_market/fast_matrix_market.hpp>

#include <array>
#include <charconv>
#include <complex>
#include <limits>
#include <sstream>

namespace fmm = fast_matrix_market;

namespace {

fmm::matrix_market_header ReadHeader(LineReader &lines) {
  std::string_view banner = lines.Next();
  const std::string first_word = LowerCase(TakeWord(&banner));
  if (first_word != "%%matrixmarket" && first_word != "%matrixmarket")
    throw std::runtime_error("neither PETSc binary nor Matrix Market, which starts with the banner %%MatrixMarket");
  std::stringstream text;
  text << fmm::kMatrixMarketBanner << banner << '\n';
  text << lines.NextData() << '\n';
  fmm::matrix_market_header header;
  fmm::read_header(text, header);

  constexpr std::int64_t kLargest = std::numeric_limits<PetscInt>::max();
  if (std::max({header.nrows, header.ncols, header.nnz}) > kLargest)
    throw std::runtime_error(std::to_string(header.nrows) + " x " + std::to_string(header.ncols) + " with " +
                             std::to_string(header.nnz) + " entries is past this PETSc's limit of " +
                             std::to_string(kLargest));
  if (header.symmetry != fmm::general && header.nrows != header.ncols)
    throw std::runtime_error("a matrix with symmetry must be square");
  if (header.format == fmm::array && header.field == fmm::pattern)
    throw std::runtime_error("an array cannot be a pattern");
  if (header.field == fmm::complex && !PetscDefined(USE_COMPLEX))
    throw std::runtime_error("the values are complex, but this PETSc was built for real numbers");
  return header;
}

class EntryReader {
public:
  explicit EntryReader(const std::string &path) : lines_(path), header_(ReadHeader(lines_)) {
    triplets_.rows = PetscInt(header_.nrows);
    triplets_.cols = PetscInt(header_.ncols);
  }

  Triplets Read() {
    if (header_.format == fmm::array) ReadArray();
    else ReadCoordinates();
    if (!lines_.NextData().empty()) Fail("more entries than the header declares");
    return std::move(triplets_);
  }

private:
  [[noreturn]] void Fail(const std::string &cause) const { throw fmm::invalid_mm(cause, lines_.number()); }

  void ReadCoordinates() {
    const double copies = header_.symmetry == fmm::general ? 1 : 2;
    RequireMemory("a list of " + std::to_string(header_.nnz) + " entries",
                  copies * double(header_.nnz) * Triplets::kEntryBytes);
    for (std::int64_t k = 0; k < header_.nnz; ++k) {
      NextEntry();
      const PetscInt i = Index("row", triplets_.rows),
                     j = header_.object == fmm::vector ? 0 : Index("column", triplets_.cols);
      Add(i, j, Value());
    }
  }

  // By columns, and only the lower triangle if there is a symmetry.
  void ReadArray() {
    for (PetscInt j = 0; j < triplets_.cols && triplets_.rows > 0; ++j) {
      const PetscInt first = header_.symmetry == fmm::general ? 0 : j + (header_.symmetry == fmm::skew_symmetric);
      for (PetscInt i = first; i < triplets_.rows; ++i) {
        NextEntry();
        if (const PetscScalar value = Value(); i == j || value != PetscScalar(0)) Add(i, j, value);
      }
    }
  }

  void NextEntry() {
    line_ = lines_.NextData();
    if (line_.empty())
      throw std::runtime_error("Truncated file: the list of entries is truncated after " + std::to_string(entries_));
    ++entries_;
  }

  PetscInt Index(const char *kind, PetscInt count) {
    const std::string_view word = TakeWord(&line_);
    std::int64_t index = 0;
    const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), index);
    if (error != std::errc() || stop != word.data() + word.size()) Fail(Quoted(word) + " is not a " + kind + " index");
    if (index < 1 || index > count) Fail(std::string(kind) + " index " + std::to_string(index) + " is out of bounds");
    return PetscInt(index - 1);
  }

  PetscReal Number() {
    const std::string_view word = TakeWord(&line_);
    if (word.empty()) Fail("a value is missing");
    const char *stop = nullptr;
    double number = 0;
    try {
      word_ = word; // the parser may look for a terminating zero
      stop = fmm::read_value(word_.data(), word_.data() + word_.size(), number, options_);
    } catch (const fmm::invalid_mm &) {
      stop = nullptr;
    }
    if (stop != word_.data() + word_.size())
      Fail("cannot read " + Quoted(word) + " as a number; write numbers like 1.5e-3");
    if (!std::isfinite(PetscReal(number))) Fail("the value is not finite");
    return PetscReal(number);
  }

  // Takes the rest of the line.
  PetscScalar Value() {
    PetscScalar value = header_.field == fmm::pattern ? 1 : Number();
#ifdef PETSC_USE_COMPLEX
    if (header_.field == fmm::complex) value += PETSC_i * Number();
#endif
    if (!line_.empty())
      Fail(Quoted(Trimmed(line_)) + " follows a complete " + fmm::field_map.at(header_.field) + " entry");
    return value;
  }

  void Add(PetscInt i, PetscInt j, PetscScalar value) {
    triplets_.Add(i, j, value);
    if (header_.symmetry == fmm::general) return;
    const auto mirrored = fmm::get_symmetric_value<PetscScalar>(value, header_.symmetry);
    if (i == j) {
      if (mirrored != value)
        Fail(header_.symmetry == fmm::hermitian ? "a Hermitian matrix has a real diagonal"
                                                : "a skew-symmetric matrix has a zero diagonal");
      return;
    }
    has_triangle_[i < j] = true;
    if (has_triangle_[0] && has_triangle_[1])
      Fail("entries lie in both triangles; store one, or declare the matrix general");
    triplets_.Add(j, i, mirrored);
  }

  LineReader lines_;
  fmm::matrix_market_header header_;
  fmm::read_options options_;
  Triplets triplets_;
  std::string_view line_;
  std::string word_;
  std::int64_t entries_ = 0;
  std::array<bool, 2> has_triangle_{};
};

} // namespace

Triplets ReadMatrixMarket(const std::string &path) { return EntryReader(path).Read(); }

void WriteMatrixMarket(std::ostream &stream, const std::vector<PetscScalar> &vector) {
  fmm::write_options options;
  options.precision = std::numeric_limits<PetscReal>::max_digits10;
  fmm::write_matrix_market_array(stream, {std::int64_t(vector.size()), 1}, vector, fmm::col_major, options);
}
