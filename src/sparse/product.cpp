// A row of the pattern is the merger of the right rows that the left row names, and so comes out sorted: Gremse,
// Höfter, Schwen, Kiessling and Naumann, "GPU-accelerated sparse matrix-matrix multiplication by iterative row
// merging", SIAM J. Sci. Comput. 37(1), 2015. Each value then looks its column up in those rows.
#include "sparse/product.hpp"

#include "core/dispatch.hpp"
#include "core/reduce.hpp"
#include "core/team.hpp"

namespace slant {
namespace merging {
namespace {

constexpr int kCursorsInRegisters = 4;  // of each lane
constexpr Count kBusyThreads = 1 << 17; // with fewer, a GPU waits on latency, so teams grow
constexpr Index kPastEnd = std::numeric_limits<Index>::max();

// What remains of a row of the right factor.
struct Cursor {
  Span rest;
  Index head; // its first column

  SLANT_HD static Cursor over(const Csr &right, Span rest) {
    return {rest, rest.size() > 0 ? load_early(right.column + rest.begin) : Index(kPastEnd)};
  }
  SLANT_HD void pass(const Csr &right, Index column) {
    if (head == column) *this = over(right, {rest.begin + 1, rest.end});
  }
};

struct Merger {
  Csr left, right;
  ProductLimits limits;
  Cursor *spilled; // by entry of the left factor, for the cursors that registers cannot hold

  // Calls visit(position, column) for the columns of row i, and returns their number, or one more than the limit.
  template <class Visit>
  SLANT_HD Count merge(Count i, Team team, const Visit &visit) const {
    const Span row = left.row(i);
    if (row.size() > limits.left_row) return 0;
    const Span rest{row.begin + std::min(row.size(), CsrIndex(kCursorsInRegisters * team.size)), row.end};
    Cursor own[kCursorsInRegisters];
    Index least = kPastEnd;
    const auto note = [&](const Cursor &cursor) { least = cursor.head < least ? cursor.head : least; };
    for (int e = 0; e < kCursorsInRegisters; ++e) {
      const CsrIndex k = e * team.size + team.lane;
      note(own[e] = Cursor::over(right, k < row.size() ? right.row(left.column[row.begin + k]) : Span{0, 0}));
    }
    team.share(rest, [&](CsrIndex k) { note(spilled[k] = Cursor::over(right, right.row(left.column[k]))); });

    Count length = 0;
    for (Index column; (column = team.min(least)) != kPastEnd && length <= limits.row; ++length) {
      visit(length, column);
      least = kPastEnd;
      for (int e = 0; e < kCursorsInRegisters; ++e) own[e].pass(right, column), note(own[e]);
      team.share(rest, [&](CsrIndex k) { spilled[k].pass(right, column), note(spilled[k]); });
    }
    return length;
  }
};

// Registers should hold the cursors of a row that is a little longer than most.
int team_size_to_merge(const Csr &left) {
  int size = 1;
  while (size < kLargestTeam && 9 * left.entries > Count(8) * kCursorsInRegisters * size * left.rows) size *= 2;
  return std::max(size, left.rows < kBusyThreads / kLargestTeam ? team_size_for(left.entries, left.rows) : 1);
}

// A team for each column of each block of the product.
template <int Height>
void look_up(const Executor &exec, const BlockCsr &left, const BlockCsr &right, OwnedBlockCsr &product) {
  const BlockCsr result = product.view();
  Scalar *const value = product.value.data();
  const Count columns = result.pattern.entries * right.width;
  const int most_lanes = team_size_for(left.pattern.entries, 2 * Count(left.pattern.rows));
  int lanes = 1;
  while (lanes < most_lanes && columns * lanes < kBusyThreads) lanes *= 2;
  for_each_team(
      exec, columns, lanes, SLANT_LAMBDA(Count t, Team team) {
        const CsrIndex k = CsrIndex(t) / right.width;
        const auto c = int(CsrIndex(t) % right.width);
        const CsrIndex i = lower_bound(result.pattern.row_start, {1, result.pattern.rows}, k + 1) - 1;
        const Index j = result.pattern.column[k];
        const Span left_row = left.pattern.row(i);
        Scalar sum[Height] = {};
        team.share(left_row, [&](CsrIndex l) {
          const Span right_row = right.pattern.row(left.pattern.column[l]);
          const CsrIndex m = lower_bound(right.pattern.column, right_row, j);
          if (m == right_row.end || right.pattern.column[m] != j) return;
          const auto a = left.block(left_row, l), b = right.block(right_row, m);
          for (int q = 0; q < left.width; ++q) {
            const Scalar factor = right.value[b(q, c)];
            for (int r = 0; r < Height; ++r) sum[r] += left.value[a(r, q)] * factor;
          }
        });
        const auto out = result.block(result.pattern.row(i), k);
        for (int r = 0; r < Height; ++r)
          if (const Scalar total = team.sum(sum[r]); team.lane == 0) value[out(r, c)] = total;
      });
}

} // namespace

std::optional<Pattern> product_pattern(const Executor &exec, const Csr &left, const Csr &right,
                                       const ProductLimits &limits) {
  Buffer<Cursor> spilled(exec, left.entries);
  Buffer<CsrIndex> lengths(exec, Count(left.rows) + 1);
  CsrIndex *const length = lengths.data();
  const Merger merger{left, right, limits, spilled.data()};
  const int lanes = team_size_to_merge(left);
  for_each_team(
      exec, left.rows, lanes, SLANT_LAMBDA(Count i, Team team) {
        const Count count = merger.merge(i, team, [](Count, Index) {});
        if (team.lane == 0) length[i] = CsrIndex(count);
      });
  const Totals<Count, 2> totals = sum_of(
      exec, left.rows, SLANT_LAMBDA(Count i) {
        return Totals<Count, 2>{{length[i], length[i] > limits.row}};
      });
  if (totals[0] > limits.entries || totals[1] > 0) return std::nullopt;
  check_entries(totals[0]);

  Pattern pattern = pattern_with_lengths(exec, std::move(lengths), right.cols);
  const CsrIndex *const start = pattern.row_start.data();
  Index *const columns = pattern.column.data();
  for_each_team(
      exec, left.rows, lanes, SLANT_LAMBDA(Count i, Team team) {
        Index *const out = columns + start[i];
        merger.merge(i, team, [&](Count position, Index column) {
          if (team.lane == 0) out[position] = column;
        });
      });
  return pattern;
}

void multiply(const Executor &exec, const BlockCsr &left, const BlockCsr &right, OwnedBlockCsr &product) {
  with_block_size(left.height,
                  [&](auto height) { look_up<std::max(decltype(height)::value, 1)>(exec, left, right, product); });
}

} // namespace merging

std::optional<Pattern> product_pattern(const Executor &exec, const Csr &left, const Csr &right,
                                       const ProductLimits &limits) {
  return exec.on_device() ? merging::product_pattern(exec, left, right, limits)
                          : gustavson::product_pattern(left, right, limits);
}

OwnedBlockCsr product_on(const Executor &exec, SharedPattern pattern, const BlockCsr &left, const BlockCsr &right) {
  OwnedBlockCsr product(exec, std::move(pattern), left.height, right.width);
  exec.on_device() ? merging::multiply(exec, left, right, product) : gustavson::multiply(left, right, product);
  return product;
}

} // namespace slant
