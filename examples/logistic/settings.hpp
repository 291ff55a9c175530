// The options of slant-logistic.
#pragma once

#include "data_set.hpp"

#include <map>

struct TrainingSettings {
  PetscReal cost = 1, bias = -1, rtol = 1e-6;
  std::map<Label, PetscReal> class_weights; // factors of the cost
};

// A file that is not given has an empty name.
struct Settings {
  DataFile training_set, test_set;
  std::string model, predictions;
  TrainingSettings training;
  bool wants_probabilities = false;
  StorageTypes types;

  bool trains() const { return !training_set.path.empty(); }
  bool predicts() const { return !test_set.path.empty(); }
};

// Collective. Claims the files too.
PetscErrorCode ReadSettings(Settings *settings);
