// What the readers of all formats share: numbers, indices and symmetry. Everything here throws the cause of a failure.
#pragma once

#include "triplets.hpp"

#include <array>
#include <complex>
#include <optional>
#include <stdexcept>
#include <string_view>

// A fault at the place that is being read. In a text file, the line's number is added to the message.
struct BadEntry : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// All of the word must be the number. Its exponent may start with Fortran's D.
std::optional<double> AsNumber(std::string_view word);
double ParseNumber(std::string_view word);
// From a word that counts from 1, as 3 or 3.0 does, to an index from 0.
PetscInt ParseIndex(std::string_view word, const char *kind, std::int64_t count);

void RequireComplexScalars();
// The value must be finite.
PetscScalar AsScalar(std::complex<double> value);

enum class Symmetry { None, Symmetric, Hermitian, Skew };

class EntryList {
public:
  // Refuses sizes past PETSc's indices or the memory. `stored` is the number of entries, if the file declares it.
  EntryList(std::int64_t rows, std::int64_t cols, std::int64_t stored, Symmetry symmetry = Symmetry::None);

  // Adds its mirror image too.
  void Add(PetscInt i, PetscInt j, PetscScalar value);
  // An array's zeros are kept only on the diagonal.
  void AddOfArray(PetscInt i, PetscInt j, PetscScalar value) {
    if (i == j || value != PetscScalar(0)) Add(i, j, value);
  }

  Triplets Release() { return std::move(triplets_); }

private:
  Triplets triplets_;
  Symmetry symmetry_;
  std::array<bool, 2> has_triangle_{};
};

struct StoredSystem {
  Triplets matrix;
  std::optional<Triplets> rhs; // a column for each
};
