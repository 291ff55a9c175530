// Threshold ILU by parallel steps, with the safeguards that docs/parilut.md describes. A step adds the entries of
// A - LU as candidates, keeps the largest, and takes one step towards the fixed point
//
//   l_ij = (a_ij - sum_{k<j} l_ik u_kj) / u_jj for i > j,   u_ij = a_ij - sum_{k<i} l_ik u_kj for i <= j.
//
// Anzt, Chow and Dongarra, "ParILUT: a new parallel threshold ILU factorization", SIAM J. Sci. Comput. 40(4), 2018.
#pragma once

#include "pc/lusgs/gauss_seidel.hpp"
#include "pc/parilut/fill_restriction.hpp"
#include "pc/parilut/rank.hpp"
#include "pc/parilut/scaled_matrix.hpp"
#include "pc/phases.hpp"
#include "pc/sweep/plan.hpp"

namespace slant {

struct FactorizationSettings {
  Real fill = 2;
  Scalar shift = 0;
  int steps = 5;
  bool scales = true, ends_exactly = true;
  std::optional<Stages> stages; // none lets the plan choose
  Index domain_size = 0;        // as does zero
  Precision precision = Precision::Full;
  int fallback_block = 1; // as in GaussSeidelSettings
  bool is_cut = false;    // whether the matrix is a diagonal block of a larger one
};

enum class Phase { Scale, Candidates, Select, Filter, FixedPoint, Eliminate, Schedule, Probe, kCount };

// How the factors came about.
enum class Route { FixedPoint, ExactSteps, Ilu0 };

class Factorization : public SweepPlan {
public:
  Factorization(const Executor &exec, const Csr &matrix, const FactorizationSettings &settings, PhaseLog<Phase> log);

  std::optional<Index> update(const Csr &matrix) override;
  void prepare_transpose() override;
  void apply(Operation operation, const Scalar *r, Scalar *z) override;

  Stages stages() const { return settings_.stages.value_or(Stages::Natural); }
  Route route() const { return route_; }
  // Whether the last update kept the pattern of the one before.
  bool kept_pattern() const { return kept_pattern_; }
  // What was added to the scaled matrix's diagonal to make the factors stable.
  Scalar displacement() const { return displacement_; }
  // Of the diagonal blocks that the matrix was divided by, since its own pivots failed.
  int block() const { return blocks_ ? blocks_->triangles->block() : 1; }
  Count matrix_entries() const { return matrix_->view().entries; }
  Count factor_entries() const { return factors_.column.size(); }
  Real residual() const;

private:
  template <class Work>
  auto in_phase(Phase phase, const Work &work) const {
    return run_phase(log_, phase, work);
  }
  void analyse(const Csr &matrix);
  std::optional<Index> factor(const Csr &matrix);
  bool reuse_pattern();
  void factor_with_safeguards();
  Scalar damping_of_cut_waves() const;
  void choose_among_last_resorts();
  Real take_steps(Route route);
  void keep_best(Tally budget);
  void complete();
  void schedule();
  void eliminate();
  void hand_over();
  Real probed(int steps);
  bool is_stable();
  Real regret_of_pattern();

  FactorizationSettings given_, settings_;
  PhaseLog<Phase> log_;
  std::optional<GaussSeidel> blocks_; // for its pivots alone
  FillRestrictions restrictions_;
  std::optional<ScaledMatrix> matrix_;
  OwnedSplit factors_;
  Buffer<CsrIndex> elimination_order_;
  std::optional<Index> failed_; // a position
  Route route_ = Route::FixedPoint;
  Scalar displacement_ = 0;
  bool is_symmetric_ = false, kept_pattern_ = false;
  Real first_probe_ = 0, first_regret_ = 0; // of the factors that the pattern was found for
};

} // namespace slant
