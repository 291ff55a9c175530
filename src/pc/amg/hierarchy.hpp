// Algebraic multigrid: the levels, their setup, and the cycle. docs/slantamg.md describes the method. Every rank has
// every level, if only with no rows, and all that is not const here is collective.
#pragma once

#include "core/replay.hpp"
#include "distributed/share.hpp"
#include "pc/amg/dense_inverse.hpp"
#include "pc/amg/packed.hpp"
#include "pc/amg/scaling.hpp"
#include "pc/amg/smoother.hpp"
#include "pc/amg/sweep_smoother.hpp"
#include "pc/preconditioner.hpp"

#include <deque>

namespace slant::amg {

// It has an inverse, or else a matrix and a smoother. Without a coarsening it is the last.
struct Level {
  Index rows = 0; // on this rank
  Count entries = 0;
  LevelSize size;
  int block = 1;
  std::optional<DenseInverse> inverse;
  std::optional<Packed> matrix;
  std::optional<Smoother> smoother;
  std::optional<SweepSmoother> sweeps; // in the smoother's place
  std::unique_ptr<Coarsening> coarsening;
  bool is_reused = false;       // the coarsening was made for earlier values
  Buffer<Scalar> b, x, scratch; // the finest level has no x, and needs b only for a copy

  bool has_boxes() const { return coarsening && coarsening->below.grid; }
  bool is_scalar_stencil() const { return has_boxes() && block == 1; }
  Count bytes() const;
};

class Hierarchy final : public Preconditioner {
public:
  Hierarchy(Context context, Modes modes);
  Hierarchy(const Hierarchy &) = delete;
  Hierarchy &operator=(const Hierarchy &) = delete;

  // On several ranks, each update takes the corner of the matrix, and needs these entries of the same rows.
  void set_outside(Entries outside) { outside_ = std::move(outside); }
  // Only entries that are not finite make it fail. It returns a row only on the ranks that have one.
  std::optional<Index> update(const Csr &matrix) override;
  std::optional<Index> update(const Share &matrix) {
    set_outside(copied(context_.exec, *matrix.outside));
    return update(matrix.corner);
  }
  bool has_transpose() const override { return context_.settings.transposes; }
  void apply(Operation operation, const Scalar *r, Scalar *z) override;
  double flops() const override;

  const std::deque<Level> &levels() const { return levels_; }
  // How often the cycle goes to this level from the one above.
  int visits(std::size_t depth) const;
  // The levels at the bottom that were given up, since the cycle amplified errors with them.
  int dropped_levels() const { return dropped_levels_; }
  int modes() const { return top_.modes.count + int(scaling_mode_.has_value()); }
  bool is_scaled() const { return !scaling_.is_identity(); }
  Count bytes() const;

private:
  void build_levels(const Csr &bordered_matrix, const Numbering &points);
  Buffer<Scalar> rescale(const Csr &bordered_matrix, const Halo &halo);
  const Guide &guide_for(std::size_t depth) const { return depth == 0 ? top_ : levels_[depth - 1].coarsening->below; }
  // Takes a bordered matrix, and returns the next level's, if there is one.
  std::optional<Bordered> set_up_level(std::size_t depth, const BothForms &forms, const Halo &halo);
  void pack(std::size_t depth, const Csr &plain, const Csr &pattern, const Numbering &points);
  std::optional<Bordered> coarsen(std::size_t depth, const LevelMatrix &matrix, bool has_live_points);
  void replay_small_levels();
  void set_up_smoother(std::size_t depth, const LevelMatrix &matrix);
  void choose_cycle();
  bool amplifies();
  Real norm_of(std::size_t depth, const Scalar *x) const;

  // Improves x as a solution of op(A) x = b on this level.
  void cycle(Operation operation, std::size_t depth, const Scalar *b, Scalar *x, bool from_zero);
  void smooth_level(Operation operation, std::size_t depth, const Scalar *b, Scalar *x, bool from_zero);
  void solve_coarse(Operation operation, std::size_t depth);

  Context context_;
  Guide top_;
  Entries outside_;
  std::optional<Buffer<Scalar>> scaling_mode_; // a single mode that the scaling turns into the constants
  Scaling scaling_;
  bool annihilates_constants_ = false;
  std::deque<Level> levels_;
  bool visits_twice_ = false; // level 1, in the automatic cycle
  int dropped_levels_ = 0;
  std::optional<Replay> small_levels_; // their part of the plain cycle
  std::size_t first_small_ = 0;
};

} // namespace slant::amg
