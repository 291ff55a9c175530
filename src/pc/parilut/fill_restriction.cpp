#include "pc/parilut/fill_restriction.hpp"

#include "core/parallel.hpp"

namespace slant {

FillRestrictions restrict_fill(const Executor &exec, const Ordering &ordering) {
  std::vector<FillRestriction> restrictions(ordering.domains());
  auto stage = ordering.stage_start.begin();
  for (Index d = 0; d < ordering.domains(); ++d) {
    if (ordering.domain_start[d] == stage[1]) ++stage;
    restrictions[d] = {{stage[0], stage[1]}, {ordering.domain_start[d], ordering.domain_start[d + 1]}};
  }
  const Index *const point = ordering.point.data(), *const domain = ordering.domain.data();
  return {{exec, restrictions},
          tabulate<Index>(
              exec, ordering.point.size(), SLANT_LAMBDA(Count p) { return domain[point[p]]; })};
}

} // namespace slant
