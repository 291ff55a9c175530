#include "pc/lusgs/gauss_seidel.hpp"

#include "pc/lusgs/stability.hpp"
#include "sparse/blocks.hpp"

#include <algorithm>

namespace slant {

GaussSeidel::GaussSeidel(const Executor &exec, const Csr &matrix, const GaussSeidelSettings &settings)
    : SweepPlan(exec), settings_(settings) {
  plan(matrix, settings.block);
}

void GaussSeidel::plan(const Csr &matrix, int block) {
  triangles.reset();
  block_ = block;
  blocks_ = blocks_of(matrix);
  const Csr graph = graph_of(matrix, blocks_);
  // One core gains nothing from domains, and the matrix's own order converges best.
  const Index usual_size = exec_.on_device() ? tile_size_for(graph, block) : graph.rows;
  const Index size = settings_.domain_size ? std::max(1, settings_.domain_size / block) : usual_size;
  ordering = order_points(exec_, graph, block, size, settings_.stages);
  triangles = schedule(graph);
}

void GaussSeidel::set_outside_sums(const std::vector<Real> &sums) {
  std::vector<Real> halves(sums.size());
  std::transform(sums.begin(), sums.end(), halves.begin(), [](Real sum) { return sum / 2; });
  outside_ = {exec_, sums};
  half_outside_ = {exec_, halves};
}

std::optional<Index> GaussSeidel::update(const Csr &matrix) {
  transposed_triangles.reset();
  const std::optional<Index> failed = fill(matrix);
  if (block_ > 1 || (!failed && !is_repaired_)) return failed;

  int block = settings_.fallback_block;
  if (block == GaussSeidelSettings::kDetectBlock) block = detect_block_size(exec_, ShortRows(matrix));
  if (block == 1 || matrix.rows % block != 0) return failed;
  plan(matrix, block);
  if (!fill(matrix) && (failed || !is_repaired_)) return std::nullopt;
  plan(matrix, 1);
  return fill(matrix);
}

std::optional<Index> GaussSeidel::fill(const Csr &matrix) {
  constexpr Real kMostAmplification = 30; // the error can exceed a preconditioned residual by about as much
  const bool is_dominant = is_diagonally_dominant(exec_, matrix, outside_.data());
  PivotRule rule = settings_.pivots;
  weighs_outside_ = outside_.size() > 0 && !is_dominant;
  if (weighs_outside_) rule.growth = half_outside_.data();
  is_repaired_ = false;
  if (const auto failed = triangles->fill(matrix, graph_of(matrix, blocks_), rule)) return failed;

  const bool is_surely_stable = is_dominant && rule.omega <= 1 && is_zero(rule.shift);
  is_repaired_ =
      settings_.repairs && !is_surely_stable && !(amplification(exec_, matrix, *triangles) <= kMostAmplification);
  if (is_repaired_) triangles->make_dominant();
  return std::nullopt;
}

// M^-1 is the scheme for the divided matrix, times D^-1. In the same order, each scheme for a transposed matrix is the
// transpose of that for the matrix.
void GaussSeidel::prepare_transpose() {
  const OwnedCsr flipped = triangles->divided_matrix(Operation::Transposed), blocks = blocks_of(flipped.view());
  const Csr graph = graph_of(flipped.view(), blocks);
  Triangles made = schedule(graph);
  made.fill(flipped.view(), graph, {});
  made.set_omega(settings_.pivots.omega);
  transposed_triangles = std::move(made);
}

void GaussSeidel::apply(Operation operation, const Scalar *r, Scalar *z) {
  SweepPlan::apply(operation, r, z);
  if (operation != Operation::Plain) triangles->divide_by_pivots(operation, z);
}

Triangles *GaussSeidel::smoothing_triangles() {
  const bool holds_matrix = !settings_.delay && settings_.precision == Precision::Full &&
                            is_zero(settings_.pivots.shift) && !is_repaired_ && !weighs_outside_;
  return holds_matrix && triangles ? &*triangles : nullptr;
}

OwnedCsr GaussSeidel::blocks_of(const Csr &matrix) const {
  return block_ > 1 ? block_graph(exec_, matrix, block_) : OwnedCsr{};
}

Triangles GaussSeidel::schedule(const Csr &graph) const {
  const Coupling lag = settings_.delay_steps ? Coupling::LagInTriangles : Coupling::LagInBackward;
  const Coupling coupling = settings_.delay ? lag : Coupling::Wait;
  return {exec_, schedule_sweeps(exec_, graph, ordering, coupling, false), block_, settings_.precision,
          coupling == Coupling::LagInTriangles ? settings_.delay_steps : 1};
}

} // namespace slant
