#include "glue/abi.hpp"

#include <array>
#include <cstdio>

namespace slant {
namespace {

using BuildName = std::array<char, 128>;

BuildName Describe(int major, int minor, PetscDataType scalar, PetscDataType real, std::size_t index_bytes, bool cuda) {
  BuildName text{};
  (void)std::snprintf(text.data(), text.size(), "PETSc %d.%d (%s %s precision, %d-bit indices, %s CUDA)", major, minor,
                      scalar == PETSC_COMPLEX ? "complex" : "real",
                      real == PETSC_DOUBLE  ? "double"
                      : real == PETSC_FLOAT ? "single"
                                            : "other",
                      int(8 * index_bytes), cuda ? "with" : "without");
  return text;
}

} // namespace

PetscErrorCode CheckRunningPetsc() {
  // The running PetscInt may be narrower or wider than ours. Zeroed 64-bit values read either on a little-endian host.
  PetscInt64 major = 0, minor = 0;
  PetscDataType scalar, real;
  std::size_t index_bytes;
  PetscBool found, cuda = PETSC_FALSE;

#ifdef SLANT_USES_PETSC_STACK
  if (!&petscstack)
    return PetscError(PETSC_COMM_SELF, __LINE__, PETSC_FUNCTION_NAME, __FILE__, PETSC_ERR_LIB, PETSC_ERROR_INITIAL,
                      "Slant was built for a debug PETSc, but this program uses an optimised one. Rebuild Slant with "
                      "this program's PETSC_DIR.");
#endif
  PetscCall(PetscGetVersionNumber(reinterpret_cast<PetscInt *>(&major), reinterpret_cast<PetscInt *>(&minor), nullptr,
                                  nullptr));
  PetscCall(PetscDataTypeFromString("scalar", &scalar, &found));
  PetscCall(PetscDataTypeFromString("real", &real, &found));
  PetscCall(PetscDataTypeGetSize(PETSC_INT, &index_bytes));
  PetscCall(PetscHasExternalPackage("cuda", &cuda));

  const BuildName running = Describe(int(major), int(minor), scalar, real, index_bytes, cuda);
  const BuildName built =
      Describe(PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR, PETSC_SCALAR, PETSC_REAL, sizeof(PetscInt), kPetscHasCuda);
  PetscCheck(running == built, PETSC_COMM_SELF, PETSC_ERR_LIB,
             "Slant was built for %s, but this program uses %s. Rebuild Slant with this program's PETSC_DIR.",
             built.data(), running.data());
  return PETSC_SUCCESS;
}

} // namespace slant
