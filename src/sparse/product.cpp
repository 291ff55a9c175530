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
  // By entry of the left factor: where the cursors stand that registers cannot hold, or -1 at their end.
  CsrIndex *spilled;

  // Both return the head.
  SLANT_HD Index spill(CsrIndex k, Span rest) const {
    spilled[k] = rest.size() > 0 ? rest.begin : -1;
    return Cursor::over(right, rest).head;
  }
  SLANT_HD Index pass_spilled(CsrIndex k, Index column) const {
    const CsrIndex at = spilled[k];
    const Index head = at < 0 ? Index(kPastEnd) : load_early(right.column + at);
    return head == column ? spill(k, {at + 1, right.row(left.column[k]).end}) : head;
  }

  // Stores the first `room` columns of row i, and returns the number of all, or one more than the limit.
  SLANT_HD CsrIndex merge(Count i, Team team, Index *columns, CsrIndex room) const {
    const Span row = left.row(i);
    if (row.size() > limits.left_row) return 0;
    const Span rest{row.begin + std::min(row.size(), CsrIndex(kCursorsInRegisters * team.size)), row.end};
    Cursor own[kCursorsInRegisters];
    Index least = kPastEnd;
    const auto note = [&](Index head) { least = head < least ? head : least; };
    for (int e = 0; e < kCursorsInRegisters; ++e) {
      const CsrIndex k = e * team.size + team.lane;
      own[e] = Cursor::over(right, k < row.size() ? right.row(left.column[row.begin + k]) : Span{0, 0});
      note(own[e].head);
    }
    team.share(rest, [&](CsrIndex k) { note(spill(k, right.row(left.column[k]))); });

    CsrIndex length = 0;
    for (Index column; (column = team.min(least)) != kPastEnd && length <= limits.row; ++length) {
      if (team.lane == 0 && length < room) columns[length] = column;
      least = kPastEnd;
      for (int e = 0; e < kCursorsInRegisters; ++e) own[e].pass(right, column), note(own[e].head);
      team.share(rest, [&](CsrIndex k) { note(pass_spilled(k, column)); });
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

// A team for `Columns` columns of each block of the product. `Depth` is the width of a left block, or kAnyBlock.
template <int Height, int Depth, int Columns>
void look_up(const Executor &exec, const BlockCsr &left, const BlockCsr &right, OwnedBlockCsr &product) {
  const BlockCsr result = product.view();
  Scalar *const value = product.value.data();
  const Count teams = result.pattern.entries * (right.width / Columns);
  const int most_lanes = team_size_for(left.pattern.entries, 2 * Count(left.pattern.rows));
  int lanes = 1;
  while (lanes < most_lanes && teams * lanes < kBusyThreads) lanes *= 2;
  for_each_team(
      exec, teams, lanes, SLANT_LAMBDA(Count t, Team team) {
        const int depth = Depth == kAnyBlock ? left.width : Depth, width = Depth == 1 ? 1 : right.width;
        const CsrIndex k = CsrIndex(t) / (width / Columns), first_column = CsrIndex(t) % (width / Columns) * Columns;
        const CsrIndex i = lower_bound(result.pattern.row_start, {1, result.pattern.rows}, k + 1) - 1;
        const Index j = result.pattern.column[k];
        const Span left_row = left.pattern.row(i);
        Scalar sum[Height][Columns] = {};
        // Positions are those of BlockCsr::block(), in the narrower type that all of them are known to fit.
        team.share(left_row, [&](CsrIndex l) {
          const Span right_row = right.pattern.row(left.pattern.column[l]);
          const CsrIndex m = lower_bound(right.pattern.column, right_row, j);
          if (m == right_row.end || right.pattern.column[m] != j) return;
          const Scalar *const a = left.value + (left_row.begin * (Height - 1) + l) * depth;
          const Scalar *const b = right.value + (right_row.begin * (depth - 1) + m) * width + first_column;
          const CsrIndex a_stride = left_row.size() * depth, b_stride = right_row.size() * width;
          for (int q = 0; q < depth; ++q)
            for (int r = 0; r < Height; ++r)
              for (int c = 0; c < Columns; ++c) sum[r][c] += a[r * a_stride + q] * b[q * b_stride + c];
        });
        const auto out = result.block(result.pattern.row(i), k);
        for (int r = 0; r < Height; ++r)
          for (int c = 0; c < Columns; ++c)
            if (const Scalar total = team.sum(sum[r][c]); team.lane == 0) value[out(r, int(first_column) + c)] = total;
      });
}

// Room for most rows of the product. Those that outgrow it are merged a second time.
Count likely_row_length(const Csr &left, const Csr &right) {
  const auto mean = [](const Csr &matrix) { return matrix.entries / std::max(matrix.rows, 1) + 1; };
  return std::min(Count(right.cols), 3 * mean(left) / 2 + 2 * mean(right));
}

} // namespace

std::optional<Pattern> product_pattern(const Executor &exec, const Csr &left, const Csr &right,
                                       const ProductLimits &limits) {
  const Count room = likely_row_length(left, right);
  Buffer<CsrIndex> spilled(exec, left.entries);
  Buffer<Index> drafts(exec, left.rows * room);
  Buffer<CsrIndex> lengths(exec, Count(left.rows) + 1);
  Index *const draft = drafts.data();
  CsrIndex *const length = lengths.data();
  const Merger merger{left, right, limits, spilled.data()};
  const int lanes = team_size_to_merge(left);
  for_each_team(
      exec, left.rows, lanes, SLANT_LAMBDA(Count i, Team team) {
        const CsrIndex count = merger.merge(i, team, draft + i * room, CsrIndex(room));
        if (team.lane == 0) length[i] = count;
      });
  const Totals<Count, 2> totals = sum_of(
      exec, left.rows, SLANT_LAMBDA(Count i) {
        return Totals<Count, 2>{{length[i], length[i] > limits.row}};
      });
  if (totals[0] > limits.entries || totals[1] > 0) return std::nullopt;
  check_entries(totals[0]);

  Pattern pattern = pattern_with_lengths(exec, std::move(lengths), right.cols);
  const Csr result = pattern.view();
  Index *const columns = pattern.column.data();
  for_each_team(
      exec, left.rows, lanes, SLANT_LAMBDA(Count i, Team team) {
        const Span row = result.row(i);
        if (row.size() > room) merger.merge(i, team, columns + row.begin, row.size());
        else team.share(row, [&](CsrIndex k) { columns[k] = draft[i * room + (k - row.begin)]; });
      });
  return pattern;
}

// Points, the usual numbers of fields, and elasticity with its six modes have kernels of their own.
void multiply(const Executor &exec, const BlockCsr &left, const BlockCsr &right, OwnedBlockCsr &product) {
  const auto is = [&](int height, int depth, int width) {
    return left.height == height && left.width == depth && right.width == width;
  };
  if (is(1, 1, 1)) return look_up<1, 1, 1>(exec, left, right, product);
  if (is(2, 2, 2)) return look_up<2, 2, 2>(exec, left, right, product);
  if (is(3, 3, 3) || is(3, 3, 6)) return look_up<3, 3, 3>(exec, left, right, product);
  if (is(4, 4, 4)) return look_up<4, 4, 2>(exec, left, right, product);
  if (is(6, 3, 6)) return look_up<6, 3, 3>(exec, left, right, product);
  if (is(6, 6, 6)) return look_up<6, 6, 2>(exec, left, right, product);
  with_block_size(left.height, [&](auto height) {
    look_up<std::max(decltype(height)::value, 1), kAnyBlock, 1>(exec, left, right, product);
  });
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
