#include "entries.hpp"

#include "lines.hpp"
#include "memory.hpp"

#include <fast_matrix_market/fast_matrix_market.hpp>

#include <algorithm>
#include <charconv>
#include <limits>

namespace {

constexpr std::int64_t kLargestIndex = std::numeric_limits<PetscInt>::max();

} // namespace

std::optional<double> AsNumber(std::string_view word) {
  thread_local std::string copy; // the parser may look for a terminating zero
  copy = word;
  for (char &letter : copy)
    if (letter == 'D' || letter == 'd') letter = 'e';
  const char *const end = copy.data() + copy.size();
  try {
    if (double number = 0; !copy.empty() && fast_matrix_market::read_value(copy.data(), end, number, {}) == end)
      return number;
  } catch (const fast_matrix_market::invalid_mm &) {
    return std::nullopt;
  }
  return std::nullopt;
}

double ParseNumber(std::string_view word) {
  if (word.empty()) throw BadEntry("a value is missing");
  if (const std::optional<double> number = AsNumber(word)) return *number;
  throw BadEntry("cannot read " + Quoted(word) + " as a number; write numbers like 1.5e-3");
}

PetscInt ParseIndex(std::string_view word, const char *kind, std::int64_t count) {
  std::int64_t index = 0;
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), index);
  if (error != std::errc() || stop != word.data() + word.size()) {
    const std::optional<double> real = AsNumber(word);
    if (!real || *real != std::floor(*real) || std::abs(*real) > 0x1p53)
      throw BadEntry(Quoted(word) + " is not a " + kind + " index");
    index = std::int64_t(*real);
  }
  if (index < 1 || index > count)
    throw BadEntry(std::string(kind) + " index " + std::to_string(index) + " is out of bounds");
  return PetscInt(index - 1);
}

void RequireComplexScalars() {
  if (!PetscDefined(USE_COMPLEX))
    throw std::runtime_error("the values are complex, but this PETSc was built for real numbers");
}

PetscScalar AsScalar(std::complex<double> value) {
  const PetscReal real = value.real(), imaginary = value.imag();
  if (!std::isfinite(real) || !std::isfinite(imaginary)) throw BadEntry("a value is not finite");
#ifdef PETSC_USE_COMPLEX
  return {real, imaginary};
#else
  if (imaginary != 0) RequireComplexScalars();
  return real;
#endif
}

EntryList::EntryList(std::int64_t rows, std::int64_t cols, std::int64_t stored, Symmetry symmetry)
    : symmetry_(symmetry) {
  if (std::max({rows, cols, stored}) > kLargestIndex)
    throw std::runtime_error(std::to_string(rows) + " x " + std::to_string(cols) + " with " + std::to_string(stored) +
                             " entries is past this PETSc's limit of " + std::to_string(kLargestIndex));
  if (symmetry != Symmetry::None && rows != cols) throw std::runtime_error("a matrix with symmetry must be square");
  const double copies = symmetry == Symmetry::None ? 1 : 2;
  RequireMemory("a list of " + std::to_string(stored) + " entries", copies * double(stored) * Triplets::kEntryBytes);
  triplets_.rows = PetscInt(rows);
  triplets_.cols = PetscInt(cols);
}

void EntryList::Add(PetscInt i, PetscInt j, PetscScalar value) {
  triplets_.Add(i, j, value);
  if (symmetry_ == Symmetry::None) return;
  const PetscScalar mirrored = symmetry_ == Symmetry::Skew        ? -value
                               : symmetry_ == Symmetry::Hermitian ? PetscConj(value)
                                                                  : value;
  if (i == j) {
    if (mirrored != value)
      throw BadEntry(symmetry_ == Symmetry::Hermitian ? "a Hermitian matrix has a real diagonal"
                                                      : "a skew-symmetric matrix has a zero diagonal");
    return;
  }
  has_triangle_[i < j] = true;
  if (has_triangle_[0] && has_triangle_[1])
    throw BadEntry("entries lie in both triangles; store one, or declare the matrix general");
  triplets_.Add(j, i, mirrored);
}
