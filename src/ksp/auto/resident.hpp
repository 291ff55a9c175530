// A program's matrix at the place where it is solved with. Its pattern goes there once, and its values when they
// change.
#pragma once

#include "glue/local_csr.hpp"
#include "ksp/auto/analysis.hpp"
#include "ksp/auto/changes.hpp"
#include "ksp/auto/place.hpp"

namespace slant::automatic {

// No two patterns, or sets of values, of any matrices have the same number.
struct Version {
  Count pattern = 0, values = 0;
};

class Resident {
public:
  // Collective on all ranks, which must conclude it. After an error, it must not be used again.
  PetscErrorCode Follow(Place &place, Mat A);

  const Version &version() const { return version_; }
  // These two are for the leaders. The second is collective, and throws.
  const Csr &corner() const { return corner_; }
  Analysis &analysis(Place &place, Operation operation);

private:
  struct Side {
    std::optional<Analysis> analysis;
    Version version;
  };

  ChangeWatch watch_;
  Version version_;
  int block_ = 1;
  OwnedMat converted_;
  LocalCsr own_; // or else
  OwnedCsr gathered_;
  Csr corner_{};
  Entries outside_;
  std::optional<TransposedShare> transposed_;
  std::array<Side, 2> sides_; // the matrix and its transpose
};

} // namespace slant::automatic
