// A program that knows nothing of Slant, for -dll_append to load it into.
#include <petscsys.h>

int main(int argc, char **argv) {
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(PetscFinalize());
  return 0;
}
