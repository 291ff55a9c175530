// Symmetric Gauss-Seidel over domains. docs/lusgs.md defines the schemes. With A = L + D + U in the domains' order,
//
//   M = (D / omega + L) (omega / (2 - omega)) D^-1 (D / omega + U).
//
// This is SSOR: Saad, Iterative Methods for Sparse Linear Systems, 2nd ed., SIAM 2003, section 10.2.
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
  Precision precision = Precision::Full;
};

class GaussSeidel : public SweepPlan {
public:
  GaussSeidel(const Executor &exec, const Csr &matrix, const GaussSeidelSettings &settings);

  std::optional<Index> update(const Csr &matrix) override;
  std::optional<Index> prepare_transpose(const Csr &matrix) override;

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
