// Which links are strong, for loops over a level's rows.
#pragma once

#include "core/team.hpp"
#include "pc/amg/links.hpp"

namespace slant::amg {

// Empty unless the point is live.
SLANT_HD inline Span live_row(const Links &links, Count i) {
  return links.is_live[i] ? links.traces.row(i) : Span{0, 0};
}

// Links to points that are not live count too. Otherwise a weak link could pass for a strong one.
SLANT_HD inline Real strongest_link(const Links &links, Count i, Team team) {
  Real strongest = 0;
  team.share(live_row(links, i), [&](CsrIndex k) { strongest = std::max(strongest, links.weight(i, k)); });
  return team.max(strongest);
}

SLANT_HD inline bool reaches(Real weight, Real bar) { return (weight > 0) & (weight >= bar); }

} // namespace slant::amg
