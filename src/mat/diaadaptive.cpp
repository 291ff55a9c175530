// MATDIAADAPTIVE: the packed format with 1 x 1 blocks. See docs/diaadaptive.md.
#include "mat/aij/storage_type.hpp"

#include <slant.h>

namespace slant {
namespace {

constexpr StorageType kDiaAdaptive{MATDIAADAPTIVE, false, nullptr};

} // namespace

PetscErrorCode RegisterDiaAdaptive() { return RegisterStorageType<kDiaAdaptive>(); }

} // namespace slant
