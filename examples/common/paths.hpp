// The files that a run names. Each is claimed before the work starts, so that no output can replace an input or another
// output, however its path is spelled. Names are literal. All calls are collective.
#pragma once

#include <petscsys.h>

#include <initializer_list>
#include <string>

// Gives the file after `option`, or an empty name if that is absent. `role` is for messages, as in "the deck".
PetscErrorCode GetInputPath(const char *option, const char *role, std::string *path);
PetscErrorCode ClaimInput(const char *role, const std::string &path);

// The same for a file that must be writable, and whose name must have one of the `endings` in any case, if any are
// given.
PetscErrorCode GetOutputPath(const char *option, std::initializer_list<const char *> endings, std::string *path);
PetscErrorCode ClaimOutput(const char *option, const std::string &path);

// Claims the files that PETSc itself reads or writes for the command line, and the standard output.
PetscErrorCode ClaimFilesOfPetsc(int argc, char **argv);
// After a failure, keeps the viewers of PetscFinalize() from their files.
PetscErrorCode CancelViewerFiles();

// The last dot of the file's name and what follows it, in lower case.
std::string Ending(const std::string &path);
