// Symmetric Gauss-Seidel over domains. docs/lusgs.md defines the schemes.
#pragma once

#include "pc/sweep/plan.hpp"

namespace slant {

struct GaussSeidelSettings {
  bool delay = false;
  int delay_steps = 0; // none for plain delay
  Stages stages = Stages::Coloured;
  Index domain_size = 0; // in points; zero lets the plan choose
  int block = 1;
  PivotRule pivots;
};

class GaussSeidel : public SweepPlan {
public:
  GaussSeidel(const Executor &exec, const Csr &matrix, const GaussSeidelSettings &settings);

  std::optional<Index> update(const Csr &matrix) override;
  std::optional<Index> transpose(const Csr &matrix) override;

private:
  // With blocks, `blocks` must be the matrix's block graph.
  Csr graph_of(const Csr &matrix, const OwnedCsr &blocks) const { return settings_.block > 1 ? blocks.view() : matrix; }
  OwnedCsr blocks_of(const Csr &matrix) const;
  Triangles schedule(const Csr &graph) const;

  Executor exec_;
  GaussSeidelSettings settings_;
  OwnedCsr blocks_;
};

} // namespace slant
