// LIBSVM's data files, with a line "LABEL INDEX:VALUE ..." for each example. The reader throws the cause of a failure.
#pragma once

#include "scanner.hpp"

#include <petscsys.h>

// Consecutive examples as CSR. Features count from zero and ascend, and no value is zero.
struct Examples {
  std::vector<Label> label;
  std::vector<PetscInt> start{0}, feature;
  std::vector<PetscScalar> value;
};

class LibsvmReader {
public:
  // Features from `features` on are left out.
  LibsvmReader(const std::string &path, bool is_zero_based, PetscInt features)
      : scanner_(path), first_index_(is_zero_based ? 0 : 1), kept_features_(features) {}

  // Reads about a megabyte's worth, or nothing at the file's end.
  Examples ReadBatch();
  // One more than the last feature that the file has named so far.
  PetscInt features() const { return features_; }

private:
  using Entry = std::pair<PetscInt, PetscScalar>;

  Label ReadLabel();
  void ReadEntries();
  Entry ParseEntry(std::string_view word) const;

  Scanner scanner_;
  int first_index_;
  PetscInt kept_features_, features_ = 0;
  std::vector<Entry> entries_; // of the line, sorted
};
