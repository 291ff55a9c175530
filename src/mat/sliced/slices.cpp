#include "mat/sliced/slices.hpp"

#include "core/sort.hpp"
#include "core/team.hpp"

#include <limits>

namespace slant {
namespace {

constexpr Index kNoColumn = std::numeric_limits<Index>::max();
constexpr int kPageColumns = 1 << kPageBits;
constexpr int kMostPadding = 4 * kSliceLanes; // in the shorter half of a slice

// The rows of each window, longest first.
struct SortedRows {
  ShortRows graph;
  const CsrIndex *order;
  int wanted_steps;

  SLANT_HD int length(Count position) const { return int(graph.short_row(order[position]).size()); }

  // Calls visit(position, slice) for each slice of a window, where `position` is that of its first row. More lanes for
  // a row mean fewer rows in its slice, which keeps a few long rows from padding many short ones.
  template <class Visit>
  SLANT_HD void cut(Count window, const Visit &visit) const {
    const Count first = window * kWindowRows, end = std::min<Count>(first + kWindowRows, graph.rows);
    for (Count position = first; position < end;) {
      const int longest = length(position);
      int lane_bits = 0, rows = kSliceLanes;
      for (; rows > 1; ++lane_bits, rows /= 2) {
        const int middle = position + rows / 2 < end ? length(position + rows / 2) : 0;
        if (longest <= wanted_steps << lane_bits && (longest - middle) * (rows / 2) <= kMostPadding) break;
      }
      rows = int(std::min<Count>(rows, end - position));
      const auto steps = std::uint8_t(ceil_div(longest, 1 << lane_bits));
      visit(position, Slice{0, 0, Index(first), std::uint8_t(rows), steps, std::uint8_t(lane_bits), false});
      position += rows;
    }
  }
};

Buffer<CsrIndex> sort_within_windows(const Executor &exec, const ShortRows &graph) {
  const int length_bits = bits_below(Count(graph.limit) + 1);
  auto keys = tabulate<Key>(
      exec, graph.rows, SLANT_LAMBDA(Count i) {
        return Key(i / kWindowRows) << length_bits | Key(graph.limit - graph.short_row(i).size());
      });
  return sort_keys(exec, keys, length_bits + bits_below(ceil_div(graph.rows, kWindowRows)));
}

struct Cuts {
  Buffer<Slice> slices;
  Buffer<Index> positions;
};

Cuts cut_windows(const Executor &exec, const SortedRows &sorted) {
  const Count windows = ceil_div(sorted.graph.rows, kWindowRows);
  const Offsets by_window = offsets_of(
      exec, windows, SLANT_LAMBDA(Count window) {
        int count = 0;
        sorted.cut(window, [&](Count, const Slice &) { ++count; });
        return count;
      });
  Cuts cuts{{exec, by_window.total}, {exec, by_window.total}};
  const CsrIndex *const start = by_window.start.data();
  Slice *const slices = cuts.slices.data();
  Index *const positions = cuts.positions.data();
  for_each(
      exec, windows, SLANT_LAMBDA(Count window) {
        CsrIndex next = start[window];
        sorted.cut(window, [&](Count position, const Slice &slice) {
          positions[next] = Index(position);
          slices[next++] = slice;
        });
      });
  return cuts;
}

Buffer<SliceLane> deal_lanes(const Executor &exec, const SortedRows &sorted, const Cuts &cuts) {
  const Slice *const slices = cuts.slices.data();
  const Index *const positions = cuts.positions.data();
  return tabulate<SliceLane>(
      exec, cuts.slices.size() * kSliceLanes, SLANT_LAMBDA(Count t) {
        const Slice slice = slices[t / kSliceLanes];
        const int lane = int(t % kSliceLanes), row = lane >> slice.lane_bits, lanes = 1 << slice.lane_bits;
        if (row >= slice.rows) return SliceLane{0, 0};
        const Count position = positions[t / kSliceLanes] + row;
        const int steps = (sorted.length(position) + lanes - 1 - (lane & (lanes - 1))) >> slice.lane_bits;
        return SliceLane{std::uint8_t(sorted.order[position] - slice.first_row), std::uint8_t(steps)};
      });
}

// Each page begins at the least column that the ones before it miss, which takes the fewest. A page that is not needed
// begins past every column.
void cover_with_pages(const Executor &exec, const ShortRows &graph, const SlicesView &view, Slice *slices,
                      Index *page_offsets) {
  for_each_team(
      exec, view.count, kSliceLanes, SLANT_LAMBDA(Count s, Team team) {
        const Slice slice = slices[s];
        const auto least_column_from = [&](Count from) {
          Index least = kNoColumn;
          team.share(Span{0, slice.rows}, [&](CsrIndex r) {
            const Span row =
                graph.short_row(slice.first_row + view.lanes[s * kSliceLanes + (r << slice.lane_bits)].row);
            const CsrIndex k = lower_bound(graph.column, row, from);
            if (k < row.end) least = std::min(least, graph.column[k]);
          });
          return team.min(least);
        };
        Index begin = least_column_from(0);
        for (int page = 0; page < kSlicePages; ++page) {
          if (team.lane == 0) page_offsets[s * kSlicePages + page] = begin - page * kPageColumns;
          if (begin != kNoColumn) begin = least_column_from(Count(begin) + kPageColumns);
        }
        if (team.lane == 0) slices[s].has_codes = begin == kNoColumn;
      });
}

struct Room {
  Count steps, code_runs;
};

Room place_slices(const Executor &exec, Buffer<Slice> &all) {
  Slice *const slices = all.data();
  const Offsets steps = offsets_of(
      exec, all.size(), SLANT_LAMBDA(Count s) { return slices[s].steps; });
  const Offsets codes = offsets_of(
      exec, all.size(), SLANT_LAMBDA(Count s) { return slices[s].steps * (slices[s].has_codes ? 1 : 2); });
  const CsrIndex *const first_step = steps.start.data(), *const first_code = codes.start.data();
  for_each(
      exec, all.size(), SLANT_LAMBDA(Count s) {
        slices[s].first_step = std::uint32_t(first_step[s]);
        slices[s].first_code = std::uint32_t(first_code[s]);
      });
  return {steps.total, codes.total};
}

void store_columns(const Executor &exec, const Csr &graph, const SlicesView &view, ColumnCode *all_codes) {
  for_each(
      exec, view.count * kSliceLanes, SLANT_LAMBDA(Count t) {
        const Slice slice = view.slices[t / kSliceLanes];
        const SliceLane own = view.lanes[t];
        const int lane = int(t % kSliceLanes), lanes = 1 << slice.lane_bits;
        const Index *const columns = graph.column + graph.row_start[slice.first_row + own.row] + (lane & (lanes - 1));
        const Index *const page_offset = slice.has_codes ? view.pages_of(t / kSliceLanes) : nullptr;
        ColumnCode *const codes = all_codes + Count(slice.first_code) * kSliceLanes;
        for (int step = 0, page = 0; step < own.steps; ++step) {
          const Index column = columns[Count(step) * lanes];
          const int slot = step * kSliceLanes + lane;
          if (slice.has_codes) {
            while (Count(column) - page_offset[page] >= Count(page + 1) * kPageColumns) ++page;
            codes[slot] = ColumnCode(column - page_offset[page]);
          } else {
            reinterpret_cast<Index *>(codes)[slot] = column;
          }
        }
      });
}

} // namespace

Slices::Slices(const Executor &exec, const ShortRows &graph, SliceShape shape) {
  const Buffer<CsrIndex> order = sort_within_windows(exec, graph);
  const SortedRows sorted{graph, order.data(), shape.wanted_steps};
  Cuts cuts = cut_windows(exec, sorted);
  lanes_ = deal_lanes(exec, sorted, cuts);
  slices_ = std::move(cuts.slices);
  if (shape.wants_codes) {
    page_offsets_ = {exec, slices_.size() * kSlicePages};
    cover_with_pages(exec, graph, view(), slices_.data(), page_offsets_.data());
  }
  const Room room = place_slices(exec, slices_);
  steps_ = room.steps;
  codes_ = {exec, room.code_runs * kSliceLanes};
  store_columns(exec, graph, view(), codes_.data());
}

} // namespace slant
