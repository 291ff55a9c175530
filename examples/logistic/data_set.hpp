// A data set whose features are split across the ranks.
#pragma once

#include "libsvm.hpp"
#include "storage_types.hpp"

// What a model makes of an example: its first `features`, and after them the constant `bias`, unless that is negative.
struct FeatureSpace {
  PetscInt features = 0;
  PetscReal bias = -1;

  bool has_bias() const { return bias >= 0; }
  PetscInt dimension() const { return features + has_bias(); }
};

struct DataSet {
  FeatureSpace space;
  std::vector<PetscInt> cuts; // rank r holds the features from cuts[r] to before cuts[r + 1]
  Examples share;             // all examples, with this rank's features counted from its first
  PetscInt own_features = 0;
  PetscInt64 entries = 0, largest_share = 0; // of all ranks, and of the fullest; with the bias

  PetscInt examples() const { return PetscInt(share.label.size()); }
};

struct DataFile {
  std::string path;
  bool is_zero_based = false;
};

// Collective. With PETSC_DECIDE for its features, the space takes all of the file's.
//
// The first rank reads the file once, and deals it out in batches of examples. Then the ranks cut the features into
// ranges of equal work, and each takes its range from every batch. So none holds more than about twice its share.
PetscErrorCode ReadDataSet(const DataFile &file, FeatureSpace space, const StorageTypes &types, DataSet *data);
