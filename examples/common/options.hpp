// A program's options. Whatever the command line or its -options_file gives must be read, or the run fails. Options
// from the environment and from rc files serve many programs, and may go unread.
#pragma once

#include <petscsys.h>

#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

struct Option {
  std::string name; // in lower case, with its dash
  std::string value;
};

// RunDriver() calls this first. It refuses a word that is neither an option nor an option's value.
PetscErrorCode ReadCommandLine(int argc, char **argv, const char *help);
const std::vector<Option> &GivenOptions();
// Ask this instead of PETSc, whose -help is on until the options have been checked.
bool WantsHelp();

// Sets each option that the user has not given, as in {{"-pc_type", "jacobi"}}. None is reported as unused.
PetscErrorCode SetDefaultOptions(std::initializer_list<std::pair<const char *, const char *>> defaults);

// The rest are collective, and refuse nothing under -help.

// Call once the program has read its own options. It refuses those unread ones that cannot be PETSc's.
PetscErrorCode RefuseForeignOptions();
// Call once the solvers are set up, and before the long work. It refuses any unread option, with the nearest name, but
// for the views that PETSc reads after a solve. It also refuses one that lacks its value.
PetscErrorCode RefuseUnreadOptions();
// Whether that would find an unread one.
PetscErrorCode HasUnreadOptions(bool *has_any);
// Refuses unread views too. RunDriver() calls it before it publishes the outputs.
PetscErrorCode FinishOptions();
