// The options that a run could have read. PETSc keeps no list of them, but its objects print theirs under -help.
#pragma once

#include <petscsys.h>

#include <string>

// Switches -help on, and takes in its text instead of printing it. `help` is the program's own.
PetscErrorCode StartCollectingOptionNames(const char *help);
// Does nothing if none are being collected.
PetscErrorCode StopCollectingOptionNames();

// Names are in lower case, with their dash.
bool IsKnownOption(const std::string &name);
// Whether it is known as a number or a choice, and never as a flag.
bool OptionNeedsValue(const std::string &name);
// The most similar name, other than itself.
std::string NearestOption(const std::string &name);
