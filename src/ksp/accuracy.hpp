// What a solution is worth, judged from products alone. Both use the system's first three vectors as scratch.
#pragma once

#include "ksp/system.hpp"

namespace slant {

inline constexpr int kAccuracyVectors = 3;

// |b - A x| / (|b| + |A| |x|), after Rigal and Gaches, J. ACM 14(3), 1967. Unlike |b - A x| / |b|, it is small for a
// good solution of a penalty formulation. A value below `enough` may be an overestimate, which saves a product.
PetscErrorCode EstimateBackwardError(System &system, PetscReal enough, PetscReal *error);

// How far products with x are from linear, in the KSP's norm. No residual can be known better than this, whether the
// cause is rounding or an inexact operator.
PetscErrorCode EstimateResidualNoise(System &system, PetscReal *noise);

} // namespace slant
