// A team of lanes sums each row: the "vector" kernel of Bell and Garland, "Implementing sparse matrix-vector
// multiplication on throughput-oriented processors", SC 2009, with teams narrower than a warp.
#include "core/team.hpp"
#include "mat/csr/kernels.hpp"
#include "mat/device_product.hpp"

namespace slant::device {
namespace {

struct TeamRows {
  static constexpr int kThreads = 256, kLeastBlocks = 4;
  ShortRows matrix;
  int lane_bits;

  template <class Ending>
  __device__ void sum_rows(Count thread, const Product &product, Scalar *terms) const {
    const Team team = Team::of_size(1 << lane_bits);
    const Count i = thread >> lane_bits;
    const Span row = matrix.short_row(i);
    const bool finishes = team.lane == 0 && i < matrix.rows;
    typename Ending::Operands operands{};
    if (finishes) operands = Ending::load(product, i);
    auto sum = sum_entries<Ending>(product, matrix.column, matrix.value, row, team.lane, team.size);
    for (int bits = team.size / 2; bits > 0; bits /= 2) sum += exchange_lanes(kFullWarp, sum, bits);
    if (finishes) Ending::finish(product, i, operands, sum, terms);
  }
};

} // namespace

void multiply(const ShortRows &matrix, const Product &product) {
  int lane_bits = 0;
  while (1 << lane_bits < kWarpSize && Count(matrix.rows) * kEntriesAtOnce << lane_bits < matrix.entries) ++lane_bits;
  const auto launcher = product.vectors.count > 1 ? launch_group_product<TeamRows> : launch_product<TeamRows>;
  launcher({matrix, lane_bits}, Count(matrix.rows) << lane_bits, product);
}

} // namespace slant::device
