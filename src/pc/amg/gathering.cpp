#include "pc/amg/gathering.hpp"

#include <algorithm>
#include <numeric>

namespace slant::amg {
namespace {

// If any share is smaller than the first, consecutive ranks are joined into shares of at least the second.
constexpr Count kLeastShare = 400, kGatheredShare = kLargestCoarseSize;

} // namespace

Gathering plan_gathering(const Context &context, Index points, int rows_each, bool is_revisited) {
  const std::vector<Count> made = context.ranks.gather(points);
  const Count total = std::accumulate(made.begin(), made.end(), Count(0));
  const auto is_small = [&](Count share) { return share > 0 && share * rows_each < kLeastShare; };
  const Count most_on_one_rank = is_revisited ? 2 * kGatheredShare - 1 : context.settings.coarse_size;
  const bool gathers = total * rows_each <= most_on_one_rank || std::any_of(made.begin(), made.end(), is_small);

  Gathering plan{{}, 0, total, false};
  int host = 0;
  Count hosted = 0, remaining = total;
  for (int rank = 0; rank < int(made.size()); ++rank) {
    if (!gathers || hosted == 0 || std::min(hosted, remaining) * rows_each >= kGatheredShare) host = rank, hosted = 0;
    plan.first.push_back(address_of(host, hosted));
    plan.moves_points |= host != rank && made[rank] > 0;
    hosted += made[rank], remaining -= made[rank];
    if (host == context.ranks.own()) plan.owned = Index(hosted);
  }
  return plan;
}

} // namespace slant::amg
