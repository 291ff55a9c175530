#include "sparse/grid.hpp"

#include "core/parallel.hpp"
#include "sparse/blocks.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <tuple>

namespace slant {
namespace {

constexpr Count kSampledRows = 256, kSampledEntries = 160;
constexpr int kRareOffset = 16;  // an offset belongs to the stencil if one row in this many has it, up and down
constexpr Index kLeastSide = 4;  // a longer offset is a wider stencil, not a new dimension, below this many strides
constexpr double kInBox = 0.4;   // the share of edges that boxes must keep inside
constexpr double kInLine = 0.75; // and that consecutive rows must, since they are deeper

struct Edge {
  Index from, to;
};

std::vector<Edge> sample_edges(const Executor &exec, const Csr &graph, Count samples) {
  const auto slots = tabulate<Edge>(
      exec, samples * kSampledEntries, SLANT_LAMBDA(Count t) {
        const Count i = sampled_row(t / kSampledEntries, samples, graph.rows), k = t % kSampledEntries;
        const Span row = graph.row(i);
        const Count j = k < row.size() && row.size() <= kSampledEntries ? graph.column[row.begin + k] : i;
        return Edge{Index(i), Index(j < graph.rows ? j : i)};
      });
  std::vector<Edge> edges = slots.to_host();
  edges.erase(std::remove_if(edges.begin(), edges.end(), [](Edge edge) { return edge.from == edge.to; }), edges.end());
  return edges;
}

// Ascending and positive.
std::vector<Index> stencil_offsets(const std::vector<Edge> &edges, Count samples) {
  std::vector<Index> all, common;
  all.reserve(edges.size());
  for (const Edge edge : edges) all.push_back(std::abs(edge.to - edge.from));
  std::sort(all.begin(), all.end());
  for (auto first = all.begin(), last = first; first != all.end(); first = last) {
    last = std::upper_bound(first, all.end(), *first);
    if ((last - first) * kRareOffset >= 2 * samples) common.push_back(*first);
  }
  return common;
}

struct Strides {
  Index unit; // the rows of one grid point
  Index line, plane;
};

// Each dimension shows as a cluster of offsets around its stride, no wider than the dimensions below it reach. A stride
// that does not show is `points`. Those may be some of `all_points`.
Strides find_strides(const std::vector<Index> &offsets, Index points, Count all_points) {
  auto next = offsets.begin();
  Count reach = 0;
  while (next != offsets.end() && *next <= std::max<Count>(2 * reach, kLeastSide - 1)) reach = *next++;
  const auto unit = Index(std::max<Count>(1, (reach + 1) / 2));

  std::array<Index, 2> strides{points, points};
  Index below = 1;
  for (Index &stride : strides) {
    while (next != offsets.end() && *next < Count(kLeastSide) * below) reach = *next++;
    if (next == offsets.end()) break;
    const auto end = std::upper_bound(next, offsets.end(), *next + 2 * reach);
    const Count twice_middle = Count(*next) + end[-1];
    const auto doubts = [&](Index each) {
      return std::tuple(each % below != 0, all_points % each != 0, std::abs(2 * Count(each) - twice_middle));
    };
    below = stride = *std::min_element(next, end, [&](Index a, Index b) { return doubts(a) < doubts(b); });
    reach = end[-1];
    next = end;
  }
  return {unit, strides[0], strides[1]};
}

// Doubles the sides in turn, so that a box is as near to a cube as the grid allows.
Boxes shape_boxes(Strides strides, Index points, Index size) {
  const Count extent[] = {strides.line, ceil_div(strides.plane, strides.line), ceil_div(points, strides.plane)};
  Count side[] = {std::min(strides.unit, size), 1, 1};
  for (bool grew = true; std::exchange(grew, false);)
    for (int d = 0; d < 3; ++d) {
      const Count longer = std::min(2 * side[d], extent[d]);
      if (longer <= side[d] || side[0] * side[1] * side[2] / side[d] * longer > size) continue;
      side[d] = longer;
      grew = true;
    }
  return {strides.line,
          strides.plane,
          {Index(side[0]), Index(side[1]), Index(side[2])},
          Index(ceil_div(extent[0], side[0])),
          Index(ceil_div(extent[1], side[1]))};
}

} // namespace

std::optional<Grid> guess_grid(const Executor &exec, const Csr &graph, Count points) {
  constexpr Count kSamples = 64; // the caller checks every row
  if (graph.rows == 0) return Grid{{0, 1, 1}};
  const Count samples = std::min<Count>(kSamples, graph.rows);
  const Strides strides =
      find_strides(stencil_offsets(sample_edges(exec, graph, samples), samples), graph.rows, points);
  const int last_axis = strides.plane < graph.rows ? 2 : strides.line < graph.rows ? 1 : 0;
  if (strides.unit > 1 || (last_axis == 2 && strides.plane % strides.line != 0)) return std::nullopt;
  const Index layer = std::array{1, strides.line, strides.plane}[last_axis];
  if (points % layer != 0 || points / layer > std::numeric_limits<Index>::max()) return std::nullopt;
  Grid grid{{strides.line, last_axis == 2 ? strides.plane / strides.line : 1, 1}};
  grid.side[last_axis] = Index(points / layer);
  return grid;
}

std::optional<Boxes> find_boxes(const Executor &exec, const Csr &graph, Index size) {
  constexpr Index kTestSize = 512; // small boxes cut most edges even of a perfect grid
  const Count samples = std::min<Count>(kSampledRows, graph.rows);
  const std::vector<Edge> edges = sample_edges(exec, graph, samples);
  const Strides strides = find_strides(stencil_offsets(edges, samples), graph.rows, graph.rows);
  const Boxes test = shape_boxes(strides, graph.rows, kTestSize);
  const auto inside = std::count_if(edges.begin(), edges.end(),
                                    [&](Edge edge) { return test.box_of(edge.from) == test.box_of(edge.to); });
  if (double(inside) <= (strides.line < graph.rows ? kInBox : kInLine) * double(edges.size())) return std::nullopt;
  return shape_boxes(strides, graph.rows, size);
}

} // namespace slant
