// A team of lanes merges the lists of one row. Each lane keeps the heads of a few lists in registers, so the sums come
// out in order, with no table in shared memory and no sort.
#include "pc/parilut/kernels.hpp"

namespace slant::device {
namespace {

constexpr int kThreads = 128, kListsPerLane = 4;
constexpr std::uint32_t kNoColumn = ~0U;

// All lanes of the warp take part, each team for itself.
template <int Lanes>
__device__ std::uint32_t least_in_team(std::uint32_t column) {
#if __CUDA_ARCH__ >= 800
  if constexpr (Lanes == kWarpSize) column = __reduce_min_sync(kFullWarp, column);
  else
#endif
    for (int bits = Lanes / 2; bits > 0; bits /= 2) column = min(column, exchange_lanes(kFullWarp, column, bits));
  return column;
}

// One lane's lists. The very first of a row is the matrix's, and all others are the factors'.
template <int Held>
class MergedLists {
public:
  __device__ MergedLists(const Search &s, Count i, bool is_active, Team team)
      : factors_(s.factors), first_column_(team.lane ? s.factors.column : s.matrix.column),
        first_value_(team.lane ? s.factors.value : s.matrix.value) {
    const Span lower = s.factors.lower(i);
#pragma unroll
    for (int h = 0; h < Held; ++h) {
      const CsrIndex k = lower.begin + h * team.size + team.lane - 1;
      left_[h] = {0, 0};
      factor_[h] = 1;
      if (is_active && k < lower.begin) {
        left_[h] = s.matrix.row(i);
      } else if (is_active && k < lower.end) {
        left_[h] = s.factors.upper(s.factors.column[k]);
        factor_[h] = -s.factors.value[k];
      }
      load_head(h);
    }
  }

  __device__ std::uint32_t least() const {
    std::uint32_t column = head_[0];
#pragma unroll
    for (int h = 1; h < Held; ++h) column = min(column, head_[h]);
    return column;
  }

  // Sums and removes the entries in `column`.
  __device__ Scalar take(std::uint32_t column) {
    Scalar sum = 0;
#pragma unroll
    for (int h = 0; h < Held; ++h) {
      if (head_[h] != column || column == kNoColumn) continue;
      sum += factor_[h] * load_early((h ? factors_.value : first_value_) + left_[h].begin++);
      load_head(h);
    }
    return sum;
  }

private:
  __device__ void load_head(int h) {
    const Index *const column = h ? factors_.column : first_column_;
    head_[h] = left_[h].begin < left_[h].end ? std::uint32_t(load_early(column + left_[h].begin)) : kNoColumn;
  }

  const Split &factors_;
  const Index *first_column_;
  const Scalar *first_value_;
  Span left_[Held];
  Scalar factor_[Held];
  std::uint32_t head_[Held];
};

// Turns every lane's parts of `Lanes` sums into one whole sum on each lane, with one exchange for each sum.
template <int Lanes>
__device__ Scalar spread_sums(Scalar (&part)[Lanes], int lane) {
#pragma unroll
  for (int half = Lanes / 2; half > 0; half /= 2)
#pragma unroll
    for (int t = 0; t < half; ++t) {
      const bool is_high = lane & half;
      part[t] =
          (is_high ? part[t + half] : part[t]) + exchange_lanes(kFullWarp, is_high ? part[t] : part[t + half], half);
    }
  return part[0];
}

template <int Lanes, int Held>
__global__ void __launch_bounds__(kThreads) merge_kernel(Search s, Rows rows) {
  constexpr int kBatch = Lanes < 8 ? Lanes : 8; // the sums that the team hands over at once
  await_earlier_kernels();
  const Team team = Team::of_size(Lanes);
  const Count r = thread_index() / Lanes, i = rows.row[min(r, rows.count - 1)];
  const bool is_active = r < rows.count;
  MergedLists<Held> lists(s, i, is_active, team);
  RowSink sink(s, i);
  for (;;) {
    std::uint32_t own_column = kNoColumn;
    Scalar part[kBatch];
#pragma unroll
    for (int t = 0; t < kBatch; ++t) {
      const std::uint32_t column = least_in_team<Lanes>(lists.least());
      part[t] = lists.take(column);
      if (team.lane == t) own_column = column;
    }
    if (__all_sync(kFullWarp, own_column == kNoColumn)) break;
    Scalar sum = spread_sums(part, team.lane);
#pragma unroll
    for (int bits = kBatch; bits < Lanes; bits *= 2) sum += exchange_lanes(kFullWarp, sum, bits);
    sink.add(team, own_column != kNoColumn, CsrIndex(own_column), sum);
  }
  if (is_active) sink.finish(team);
}

template <int Bin = 0>
void launch_bin(const Search &search, Rows rows, int bin) {
  if constexpr (Bin < kMergeBins) {
    constexpr int kLanes = std::clamp(kMostLists[Bin] / kListsPerLane, 1, kWarpSize);
    if (bin != Bin) return launch_bin<Bin + 1>(search, rows, bin);
    launch(merge_kernel<kLanes, kMostLists[Bin] / kLanes>, rows.count * kLanes, kThreads, search, rows);
  }
}

} // namespace

void merge_rows(const Search &search, Rows rows, int bin) { launch_bin(search, rows, bin); }

} // namespace slant::device
