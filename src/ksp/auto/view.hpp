// What -ksp_view says about the automatic solver.
#pragma once

#include "ksp/auto/site.hpp"

namespace slant::automatic {

// The viewer is an ASCII one. The prefix is the KSP's, and may be null.
PetscErrorCode ViewSite(Site &site, const char *prefix, PetscViewer viewer);

} // namespace slant::automatic
