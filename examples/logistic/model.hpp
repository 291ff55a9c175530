// A linear classifier, and LIBLINEAR's file for it. The first rank holds the weights. The functions are collective.
#pragma once

#include "data_set.hpp"

struct Model {
  FeatureSpace space;
  std::vector<Label> labels;
  // One for each class, or with two classes one for the first. They are empty on the other ranks.
  std::vector<std::vector<PetscScalar>> weights;
  bool is_logistic = true; // LIBLINEAR's other classifiers give no probabilities
};

PetscErrorCode ReadModel(const std::string &path, Model *model);
PetscErrorCode WriteModel(const std::string &path, const Model &model);
