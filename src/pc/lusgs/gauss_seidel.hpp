// Symmetric Gauss-Seidel over domains. docs/lusgs.md defines the schemes. With A = L + D + U in the domains' order,
//
//   M = (D / omega + L) (omega / (2 - omega)) D^-1 (D / omega + U).
//
// This is SSOR: Saad, Iterative Methods for Sparse Linear Systems, 2nd ed., SIAM 2003, section 10.2.
#pragma once

#include "pc/sweep/plan.hpp"

namespace slant {

struct GaussSeidelSettings {
  static constexpr int kDetectBlock = 0;

  bool delay = false;
  int delay_steps = 0; // none for plain delay
  Stages stages = Stages::Coloured;
  Index domain_size = 0; // in rows; zero lets the plan choose
  int block = 1;
  // If point pivots fail or are unstable, blocks of this size are tried, or detected ones. With 1, none are.
  int fallback_block = 1;
  bool repairs = true; // unstable sweeps
  PivotRule pivots;
  Precision precision = Precision::Full;
};

class GaussSeidel : public SweepPlan {
public:
  GaussSeidel(const Executor &exec, const Csr &matrix, const GaussSeidelSettings &settings);

  // For sweeps that are repeated across ranks: the sum of magnitudes that each row has outside this rank's block. Where
  // the rows are not dominant, half of it joins the pivots, which makes the repetition converge for a definite matrix:
  // Baker, Falgout, Kolev and Yang, "Multigrid smoothers for ultraparallel computing", SIAM J. Sci. Comput. 33(5),
  // 2011.
  void set_outside_sums(const std::vector<Real> &sums);

  std::optional<Index> update(const Csr &matrix) override;
  void prepare_transpose() override;
  void apply(Operation operation, const Scalar *r, Scalar *z) override;
  Triangles *smoothing_triangles() override;

  // Whether the pivots were enlarged: to keep the sweeps stable, and for the couplings to other ranks.
  bool is_repaired() const { return is_repaired_; }
  bool weighs_outside() const { return weighs_outside_; }

private:
  void plan(const Csr &matrix, int block);
  std::optional<Index> fill(const Csr &matrix);
  // With blocks, `blocks` must be the matrix's block graph.
  Csr graph_of(const Csr &matrix, const OwnedCsr &blocks) const { return block_ > 1 ? blocks.view() : matrix; }
  OwnedCsr blocks_of(const Csr &matrix) const;
  Triangles schedule(const Csr &graph) const;

  GaussSeidelSettings settings_;
  int block_ = 1;
  OwnedCsr blocks_;
  Buffer<Real> outside_, half_outside_;
  bool is_repaired_ = false, weighs_outside_ = false;
};

} // namespace slant
