#include "pc/sweep/ordering.hpp"

#include "core/parallel.hpp"
#include "core/sort.hpp"
#include "pc/sweep/kernels.hpp"
#include "sparse/clusters.hpp"
#include "sparse/graph.hpp"
#include "sparse/grid.hpp"

#include <numeric>

namespace slant {
namespace {

// Domains with more neighbours than this, on average, would need so many colours that little could run at once.
constexpr Count kMostNeighbours = 64;

// Domains before they have stages.
struct Domains {
  Buffer<CsrIndex> point;   // sorted by domain
  std::vector<Index> start; // in `point`, with the end
  std::vector<Index> label;
  Buffer<Index> of_point;

  Index count() const { return Index(label.size()); }
};

// Appends the starts of the fewest equal pieces of [begin, end) that have at most `size` points.
void cut(Index begin, Index end, Index size, std::vector<Index> &starts) {
  const Count pieces = ceil_div(end - begin, size);
  for (Count k = 0; k < pieces; ++k) starts.push_back(Index(begin + k * (end - begin) / pieces));
}

// The points with one label make one domain, or several if they are too many.
Domains domains_of(const Executor &exec, const Buffer<Index> &labels, Index size) {
  const auto points = Index(labels.size());
  const Index *const label = labels.data();
  auto keys = tabulate<Key>(
      exec, points, SLANT_LAMBDA(Count i) { return label[i]; });
  Domains domains;
  domains.point = sort_keys(exec, keys, bits_below(Count(points) + 1));

  const Buffer<Index> firsts = run_starts(exec, keys);
  const std::vector<Index> begins = firsts.to_host();
  const std::vector<Key> names = gathered(exec, keys.data(), firsts).to_host();
  for (std::size_t k = 0; k < begins.size(); ++k) {
    cut(begins[k], k + 1 < begins.size() ? begins[k + 1] : points, size, domains.start);
    domains.label.resize(domains.start.size(), Index(names[k]));
  }
  domains.start.push_back(points);

  const Buffer<Index> starts(exec, domains.start);
  domains.of_point = {exec, points};
  const Index *const start = starts.data();
  const CsrIndex *const point = domains.point.data();
  Index *const of_point = domains.of_point.data();
  const Span all{0, domains.count()};
  for_each(
      exec, points, SLANT_LAMBDA(Count p) { of_point[point[p]] = Index(lower_bound(start, all, p + 1) - 1); });
  return domains;
}

// Visits the domains in their order, and gives each the first stage that its earlier neighbours allow.
std::vector<Index> assign_stages(const OwnedCsr &neighbours, Stages stages) {
  const std::vector<CsrIndex> start = neighbours.row_start.to_host();
  const std::vector<Index> column = neighbours.column.to_host();
  const auto domains = Index(start.size() - 1);
  std::vector<Index> stage(domains, 0), taken_near(domains, -1);
  for (Index d = 0; d < domains; ++d) {
    for (CsrIndex k = start[d]; k < start[d + 1] && column[k] < d; ++k) {
      if (stages == Stages::Natural) stage[d] = std::max(stage[d], stage[column[k]] + 1);
      taken_near[stage[column[k]]] = d;
    }
    while (taken_near[stage[d]] == d) ++stage[d];
  }
  return stage;
}

// The new number of a domain, and how far its points move.
struct Move {
  Index domain, shift;
};

Ordering arrange(const Executor &exec, const Domains &domains, const std::vector<Index> &stage) {
  std::vector<Index> sequence(domains.count());
  std::iota(sequence.begin(), sequence.end(), 0);
  std::stable_sort(sequence.begin(), sequence.end(), [&](Index a, Index b) { return stage[a] < stage[b]; });

  Ordering ordering;
  std::vector<Move> moves(domains.count());
  Index points = 0;
  for (Index k = 0; k < domains.count(); ++k) {
    const Index d = sequence[k];
    if (k == 0 || stage[d] != stage[sequence[k - 1]]) ordering.stage_start.push_back(points);
    ordering.domain_start.push_back(points);
    moves[d] = {k, points - domains.start[d]};
    points += domains.start[d + 1] - domains.start[d];
  }
  ordering.stage_start.push_back(points);
  ordering.domain_start.push_back(points);

  for (Buffer<Index> *each : {&ordering.point, &ordering.position, &ordering.domain}) *each = {exec, points};
  const Buffer<Move> all_moves(exec, moves);
  const Move *const move_of = all_moves.data();
  const CsrIndex *const sorted = domains.point.data();
  const Index *const of_point = domains.of_point.data();
  Index *const point = ordering.point.data(), *const position = ordering.position.data();
  Index *const domain = ordering.domain.data();
  for_each(
      exec, points, SLANT_LAMBDA(Count p) {
        const auto i = Index(sorted[p]);
        const Move move = move_of[of_point[i]];
        point[p + move.shift] = i;
        position[i] = Index(p + move.shift);
        domain[i] = move.domain;
      });
  return ordering;
}

Ordering whole(const Executor &exec, Index points) {
  Ordering ordering;
  ordering.point = ascending<Index>(exec, points);
  ordering.position = ascending<Index>(exec, points);
  ordering.domain = Buffer<Index>::zeros(exec, points);
  ordering.stage_start = ordering.domain_start = points ? std::vector{0, points} : std::vector{0};
  return ordering;
}

Ordering in_domains(const Executor &exec, const Csr &graph, Index size, Stages stages) {
  const std::optional<Boxes> found = find_boxes(exec, graph, size);
  const Boxes boxes = found.value_or(Boxes{});
  const auto box_of = SLANT_LAMBDA(Count i) { return boxes.box_of(Index(i)); };
  Domains domains =
      domains_of(exec, found ? tabulate<Index>(exec, graph.rows, box_of) : grow_clusters(exec, graph, size), size);
  const OwnedCsr neighbours = quotient_graph(exec, graph, domains.of_point.data(), domains.count());

  const bool is_tangled = stages == Stages::Coloured && neighbours.column.size() > kMostNeighbours * domains.count();
  if (is_tangled) domains = domains_of(exec, independent_sets(exec, graph), size);
  Ordering ordering = arrange(exec, domains, is_tangled ? domains.label : assign_stages(neighbours, stages));
  ordering.kind = is_tangled ? DomainKind::IndependentSets : found ? DomainKind::Boxes : DomainKind::Clusters;
  return ordering;
}

std::vector<Index> cut_tiles(const Ordering &ordering, Index size, Index largest) {
  std::vector<Index> starts;
  auto next_stage = ordering.stage_start.begin();
  bool last_was_cut = false;
  for (Index d = 0; d < ordering.domains(); ++d) {
    const Index begin = ordering.domain_start[d], end = ordering.domain_start[d + 1];
    const bool opens_stage = begin == *next_stage, must_cut = end - begin > largest;
    next_stage += opens_stage;
    if (must_cut) cut(begin, end, size, starts);
    else if (opens_stage || last_was_cut || end - starts.back() > size) starts.push_back(begin);
    last_was_cut = must_cut;
  }
  starts.push_back(ordering.domain_start.back());
  return starts;
}

} // namespace

const char *describe(DomainKind kind) {
  constexpr const char *kNames[] = {"the whole matrix", "boxes of a grid", "clusters", "independent sets"};
  return kNames[int(kind)];
}

Index tile_size_for(const Csr &graph, int block) {
  constexpr Count kTileValues = 16384, kLeastRows = 64; // long rows make a tile deep, so it gets fewer of them
  const Count values = std::max<Count>(1, graph.entries * block / std::max(graph.rows, 1));
  return Index(std::max<Count>(1, std::clamp<Count>(kTileValues / values, kLeastRows, kSweepThreads) / block));
}

Ordering order_points(const Executor &exec, const Csr &graph, int block, Index domain_size, Stages stages) {
  Ordering ordering =
      domain_size >= graph.rows ? whole(exec, graph.rows) : in_domains(exec, graph, domain_size, stages);
  ordering.tile_start = cut_tiles(ordering, tile_size_for(graph, block), kLargestTile / block);
  return ordering;
}

} // namespace slant
