// The setup of the levels. cycle.cpp has what runs on them.
#include "pc/amg/hierarchy.hpp"

#include "pc/amg/aggregation.hpp"
#include "pc/amg/boxes.hpp"
#include "pc/amg/row_sums.hpp"

#include <algorithm>

namespace slant::amg {

Count Level::bytes() const {
  return (inverse ? inverse->bytes() : matrix->bytes() + smoother->bytes()) + (coarsening ? coarsening->bytes() : 0) +
         b.bytes() + x.bytes() + scratch.bytes();
}

Hierarchy::Hierarchy(Context context, Modes modes) : context_(std::move(context)) {
  if (context_.settings.block == 1 && is_a_scale(context_, modes)) scaling_mode_ = std::move(modes.value);
  else top_.modes = std::move(modes);
}

std::optional<Index> Hierarchy::update(const Csr &matrix) {
  const Executor &exec = context_.exec;
  small_levels_.reset();
  const BorderedShare whole = context_.in_phase(Phase::Links, [&] {
    const Entries outside = std::exchange(outside_, {});
    return BorderedShare(exec, context_.ranks, {matrix, &outside}, context_.settings.block);
  });
  const RowSums sums = context_.in_phase(
      Phase::Links, [&] { return check_row_sums(exec, first_rows(exec, whole.view(), matrix.rows)); });
  const auto [failures, with_sums] = context_.ranks.totals(sums.first_not_finite.has_value(), !sums.all_vanish);
  if (failures > 0) return levels_.clear(), sums.first_not_finite;
  annihilates_constants_ = with_sums == 0;

  build_levels(whole.view(), whole.points());
  context_.in_phase(Phase::Pack, [&] { replay_small_levels(); });
  context_.in_phase(Phase::Probe, [&] { choose_cycle(); });
  return std::nullopt;
}

void Hierarchy::build_levels(const Csr &bordered_matrix, const Numbering &points) {
  const auto halo_of = [&](const Numbering &numbering) {
    return context_.in_phase(Phase::Links, [&] { return Halo(context_.exec, context_.ranks, numbering); });
  };
  const auto both_forms = [&](const auto &...given) {
    return context_.in_phase(Phase::Links, [&] { return BothForms(context_.exec, given...); });
  };
  const Halo halo = halo_of(points);
  const Buffer<Scalar> scaled = context_.in_phase(Phase::Links, [&] { return rescale(bordered_matrix, halo); });
  const Csr finest = is_scaled() ? bordered_matrix.with_values(scaled.data()) : bordered_matrix;
  std::optional<Bordered> coarse = set_up_level(0, both_forms(finest, context_.settings.block), halo);
  for (std::size_t depth = 1; coarse; ++depth)
    coarse = set_up_level(depth, both_forms(coarse->local.view()), halo_of(coarse->points));
}

// Returns the values of the scaled matrix, if it is one.
Buffer<Scalar> Hierarchy::rescale(const Csr &bordered_matrix, const Halo &halo) {
  if (context_.settings.block > 1 || top_.modes.count > 0) return {};
  const Index rows = halo.points().owned();
  if (context_.ranks.total(Count(rows)) <= context_.settings.coarse_size) return {};
  scaling_ = find_scaling(context_, first_rows(context_.exec, bordered_matrix, rows), halo, scaling_mode_);
  return is_scaled() ? scaled_values(context_.exec, bordered_matrix, scaling_) : Buffer<Scalar>();
}

// A level that exists already has the pattern of this matrix, since a new coarsening removes all levels below it.
std::optional<Bordered> Hierarchy::set_up_level(std::size_t depth, const BothForms &forms, const Halo &halo) {
  const Executor &exec = context_.exec;
  const BlockCsr blocks = first_rows(exec, forms.blocks(), halo.points().owned());
  const Csr plain = first_rows(exec, forms.plain(), Index(blocks.rows()));
  if (depth == levels_.size()) {
    const auto [rows, entries, ranks] = context_.ranks.totals(plain.rows, plain.entries, plain.rows > 0);
    Level &made = levels_.emplace_back();
    made.rows = plain.rows, made.entries = plain.entries, made.block = blocks.height;
    made.size = {Count(rows), Count(entries), int(ranks)};
    made.b = {exec, plain.rows};
    if (depth > 0) made.x = {exec, plain.rows};
  }
  Level &level = levels_[depth];
  if (level.size.rows <= context_.settings.coarse_size && level.size.ranks <= 1) {
    context_.in_phase(Phase::Invert,
                      [&] { level.inverse.emplace(exec, plain, annihilates_constants_ && modes() == 0); });
    return std::nullopt;
  }

  context_.in_phase(Phase::Pack, [&] { pack(depth, plain, blocks.pattern, halo.points()); });
  const int fields = std::min(context_.settings.block, level.block);
  const OwnedLinks links =
      context_.in_phase(Phase::Links, [&] { return OwnedLinks(exec, forms.blocks(), halo, fields); });
  return coarsen(depth, {plain, blocks, links.view(), forms.blocks(), links.bordered_traces(), halo, level.size},
                 context_.ranks.any(links.has_live_points()));
}

void Hierarchy::pack(std::size_t depth, const Csr &plain, const Csr &pattern, const Numbering &points) {
  Level &level = levels_[depth];
  const DistributedView own_rows{as_blocks(plain), points.without_ghosts().view(level.block), points.view(level.block)};
  if (level.matrix) return level.matrix->update(own_rows);
  if (depth == 0 && top_.modes.count == 0)
    top_.grid = guess_shared_grid(context_.exec, context_.ranks, pattern, points.view());
  const bool may_have_diagonals =
      guide_for(depth).grid && (depth == 0 || levels_[depth - 1].matrix->format() != Format::Sliced);
  level.matrix.emplace(context_, own_rows, Exchange::Ghosts::InColumns,
                       OperatorSettings{may_have_diagonals ? Format::Auto : Format::Sliced, level.block});
  level.scratch = {context_.exec, level.rows};
}

// The first of these that works: the coarsening that the level has, gathering it whole, boxes, and aggregates.
std::optional<Bordered> Hierarchy::coarsen(std::size_t depth, const LevelMatrix &matrix, bool has_live_points) {
  const Guide &guide = guide_for(depth);
  Level &level = levels_[depth];
  std::optional<Bordered> coarse = level.coarsening ? level.coarsening->reuse(matrix) : std::nullopt;
  const auto adopt = [&](Coarsened made) {
    level.coarsening = std::move(made.coarsening);
    if (level.coarsening) coarse = std::move(made.matrix);
  };

  level.is_reused = coarse.has_value();
  if (!coarse) level.coarsening.reset(), levels_.resize(depth + 1);
  if (!coarse && level.size.rows <= context_.settings.coarse_size) adopt(gather_level(context_, matrix));
  if (!coarse && has_live_points && guide.grid && context_.settings.tries_boxes)
    adopt(context_.in_phase(Phase::Boxes, [&] { return coarsen_by_boxes(context_, matrix, guide); }));
  context_.in_phase(Phase::Smoother, [&] { set_up_smoother(depth, matrix); });
  if (!coarse && has_live_points) adopt(coarsen_by_aggregates(context_, matrix, guide, level.smoother->pivots()));
  return coarse;
}

// The transfers need the pivots of Chebyshev's steps in any case, and those steps serve where sweeps find no pivot.
void Hierarchy::set_up_smoother(std::size_t depth, const LevelMatrix &matrix) {
  Level &level = levels_[depth];
  const auto kind = level.has_boxes() ? Smoother::Level::Stencil
                    : depth == 0      ? Smoother::Level::Finest
                                      : Smoother::Level::Coarse;
  level.smoother.emplace(context_, matrix, *level.matrix, kind);
  if (context_.settings.smoothing != Smoothing::Lusgs) return;
  if (!level.sweeps) level.sweeps.emplace(context_);
  if (!level.sweeps->update(matrix)) level.sweeps.reset();
}

Count Hierarchy::bytes() const {
  Count total = top_.modes.value.bytes() + (scaling_mode_ ? scaling_mode_->bytes() : 0) + scaling_.bytes();
  for (const Level &level : levels_) total += level.bytes();
  return total;
}

} // namespace slant::amg
