// Trains a model as LIBLINEAR's solver 0 does: two classes against each other, and more one against the rest.
#pragma once

#include "model.hpp"
#include "progress.hpp"
#include "settings.hpp"

// Collective. Prints the objective and the work.
PetscErrorCode Train(DataSet &data, const Settings &settings, Progress &progress, Model *model);
