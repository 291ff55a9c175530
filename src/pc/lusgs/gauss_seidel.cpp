#include "pc/lusgs/gauss_seidel.hpp"

#include <algorithm>

namespace slant {

GaussSeidel::GaussSeidel(const Executor &exec, const Csr &matrix, const GaussSeidelSettings &settings)
    : exec_(exec), settings_(settings), blocks_(blocks_of(matrix)) {
  const Csr graph = graph_of(matrix, blocks_);
  // One core gains nothing from domains, and the matrix's own order converges best.
  const Index usual_size = exec.on_device() ? tile_size_for(graph, settings.block) : graph.rows;
  ordering = order_points(exec, graph, settings.block, settings.domain_size ? settings.domain_size : usual_size,
                          settings.stages);
  triangles = schedule(graph);
}

std::optional<Index> GaussSeidel::update(const Csr &matrix) {
  transposed_triangles.reset();
  return triangles->fill(matrix, graph_of(matrix, blocks_), settings_.pivots);
}

// In the same order, each scheme for the transposed matrix is the transpose of that for the matrix.
std::optional<Index> GaussSeidel::prepare_transpose(const Csr &matrix) {
  const OwnedCsr flipped = transposed(exec_, matrix), blocks = blocks_of(flipped.view());
  const Csr graph = graph_of(flipped.view(), blocks);
  transposed_triangles = schedule(graph);
  return transposed_triangles->fill(flipped.view(), graph, settings_.pivots);
}

OwnedCsr GaussSeidel::blocks_of(const Csr &matrix) const {
  return settings_.block > 1 ? block_graph(exec_, matrix, settings_.block) : OwnedCsr{};
}

Triangles GaussSeidel::schedule(const Csr &graph) const {
  const Coupling lag = settings_.delay_steps ? Coupling::LagInTriangles : Coupling::LagInBackward;
  const Coupling coupling = settings_.delay ? lag : Coupling::Wait;
  return {exec_, schedule_sweeps(exec_, graph, ordering, coupling, false), settings_.block, settings_.precision,
          coupling == Coupling::LagInTriangles ? settings_.delay_steps : 1};
}

} // namespace slant
