// Classifies a test set as liblinear-predict does.
#pragma once

#include "model.hpp"
#include "settings.hpp"

// Collective. The data lie in the model's space. Prints the accuracy, and writes the predictions if they are wanted.
PetscErrorCode Predict(DataSet &data, const Model &model, const Settings &settings);
