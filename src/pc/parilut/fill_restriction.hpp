// Fill must not join two domains of one stage, or they could no longer be swept at once.
#pragma once

#include "pc/sweep/ordering.hpp"

namespace slant {

// In positions of the ordering.
struct FillRestriction {
  Span stage, domain;

  SLANT_HD bool admits(CsrIndex j) const {
    return j < stage.begin || j >= stage.end || (j >= domain.begin && j < domain.end);
  }
};

struct FillRestrictions {
  Buffer<FillRestriction> by_domain;
  Buffer<Index> domain; // by position
};

FillRestrictions restrict_fill(const Executor &exec, const Ordering &ordering);

} // namespace slant
