// What the unit tests share.
#pragma once

#include "noise.hpp"
#include "sparse/graph.hpp"

#include <gtest/gtest.h>

#include <limits>

namespace slant::test {

using model::Noise;

constexpr Real kRounding = 5000 * std::numeric_limits<Real>::epsilon();

// The one that SLANT_LOCATION names.
inline Executor exec = Executor::host();

} // namespace slant::test
