#include "pc/amg/aggregation.hpp"

#include "pc/amg/aggregates.hpp"
#include "pc/amg/likeness.hpp"
#include "pc/amg/packed.hpp"
#include "sparse/product.hpp"
#include "sparse/rows.hpp"

#include <numeric>

namespace slant::amg {
namespace {

constexpr double kStalled = 0.7; // if more of the points remain, another level would not repay its cost

// Short rows with repelling links come from quadratic or anisotropic elements in two dimensions. A second step halves
// their iterations, and they can afford its fill.
constexpr Count kShortRow = 12;
constexpr Real kRepellingShare = 0.02;

constexpr Real kFewStrongLinks = 0.4; // below this share, smoothing by whole blocks would fill the coarse levels

// In a graph that is no mesh, smoothing can make the coarse matrix dense. Past these bounds, P is T.
constexpr Count kMostFill = 2, kMostFillOnTheWay = 16;
constexpr CsrIndex kLongestCoarseRow = 2048;

Strategy choose_strategy(const Context &context, const LevelMatrix &matrix, const Modes &modes) {
  const Symmetry symmetry = symmetry_of(context.exec, matrix.blocks, matrix.links);
  const bool has_short_rows = matrix.plain.entries < kShortRow * matrix.plain.rows;
  const bool has_fields = modes.count == 0 && matrix.blocks.height > 1;
  if (!has_short_rows && !has_fields) return {symmetry, 1, modes.count == 0};
  const LinkStatistics links = statistics_of(context.exec, matrix.links, context.settings.strength, symmetry);
  return {symmetry, has_short_rows && links.repelling_share > kRepellingShare ? 2 : 1,
          has_fields ? links.strong_share < kFewStrongLinks : modes.count == 0};
}

// The reciprocal roots of the polynomial p with p(0) = 1 that minimises the largest t p(t)^2 on [0, 1].
Real smoothing_weight(int step, int steps) {
  const double sine = std::sin(M_PI * (steps - step) / (2 * steps + 1));
  return Real(1 / (sine * sine));
}

// Replaces `product`, which is F P, by P - weight D^-1 F P on live points, and by zero on the others.
void finish_step(const Executor &exec, const BlockCsr &p, Real weight, InversePivots pivots, const bool *is_live,
                 OwnedBlockCsr &product) {
  const BlockCsr fp = product.view();
  Scalar *const value = product.value.data();
  for_each_team(
      exec, fp.pattern.rows, team_size_for(fp.pattern.entries * fp.width, fp.pattern.rows),
      SLANT_LAMBDA(Count i, Team team) {
        const Span row = fp.pattern.row(i), old_row = p.pattern.row(i);
        team.share(Span{0, row.size() * fp.width}, [&](CsrIndex t) {
          const CsrIndex k = row.begin + t / fp.width, old = find(p.pattern.column, old_row, fp.pattern.column[k]);
          const auto c = int(t % fp.width);
          const auto at = fp.block(row, k);
          Scalar column[kLargestBlock];
          for (int r = 0; r < fp.height; ++r) column[r] = value[at(r, c)];
          for (int r = 0; r < fp.height; ++r) {
            const Scalar step = (pivots.value ? pivots.row_times(i, r, column) : column[r]) * weight;
            value[at(r, c)] = !is_live[i] ? Scalar(0) : old < 0 ? -step : p.value[p.block(old_row, old)(r, c)] - step;
          }
        });
      });
}

// Dense rows belong to points that are not live, so no transfer reads their part of a product.
ProductLimits skipping_dense_rows(const Csr &left) { return {without_dense_rows(left).limit}; }

// Without pivots, f is already scaled.
OwnedBlockCsr smoothed(const Executor &exec, const BlockCsr &tentative, const BlockCsr &f, InversePivots pivots,
                       const bool *is_live, int steps) {
  OwnedBlockCsr result;
  for (int step = 0; step < steps; ++step) {
    const BlockCsr p = step == 0 ? tentative : result.view();
    const auto pattern = shared(*product_pattern(exec, f.pattern, p.pattern, skipping_dense_rows(f.pattern)));
    OwnedBlockCsr product = product_on(exec, pattern, f, p);
    finish_step(exec, p, smoothing_weight(step, steps), pivots, is_live, product);
    result = std::move(product);
  }
  return result;
}

// One of a matrix and its transpose, as a transfer is smoothed by it.
struct Side {
  BlockCsr blocks;
  Links links;
  InversePivots pivots;
};

OwnedBlockCsr smoothed_transfer(const Context &context, const Side &side, const Tentative &t, Strategy strategy) {
  const Executor &exec = context.exec;
  const BlockCsr tentative = t.prolongator.view();
  const auto strong = [&] { return strong_part(exec, side.links, context.settings.strength); };
  if (strategy.filters)
    return on_each_field(exec, smoothed(exec, tentative, strong().view(), {}, side.links.is_live, strategy.steps),
                         side.blocks.height);
  OwnedBlockCsr full = smoothed(exec, tentative, side.blocks, side.pivots, side.links.is_live, strategy.steps);
  if (t.coarse_modes.count == 0) return full;
  const auto strongly_reached = shared(*product_pattern(exec, strong().pattern->view(), tentative.pattern));
  return confined(exec, full.view(), strongly_reached, t.coarse_modes);
}

struct Transfers {
  OwnedBlockCsr p, r;
  int steps;
};

// The patterns of A P and R (A P).
struct GalerkinPatterns {
  SharedPattern halfway, coarse;
};

std::optional<GalerkinPatterns> galerkin_patterns(const Executor &exec, const BlockCsr &a, const Transfers &transfers) {
  ProductLimits on_the_way = skipping_dense_rows(a.pattern), in_the_end;
  if (transfers.steps > 0) {
    on_the_way.row = in_the_end.row = kLongestCoarseRow;
    on_the_way.entries = kMostFillOnTheWay * a.pattern.entries;
    in_the_end.entries = kMostFill * a.entries() / (Count(transfers.p.width) * transfers.p.width);
  }
  auto halfway = product_pattern(exec, a.pattern, transfers.p.pattern->view(), on_the_way);
  if (!halfway) return std::nullopt;
  auto coarse = product_pattern(exec, transfers.r.pattern->view(), halfway->view(), in_the_end);
  if (!coarse) return std::nullopt;
  return GalerkinPatterns{shared(std::move(*halfway)), shared(std::move(*coarse))};
}

bool has_blocks(const OwnedBlockCsr &matrix) { return matrix.height > 1 || matrix.width > 1; }

// A cycle multiplies by it only once. Without blocks that does not repay packing, so it is read where it lies.
Packed packed_transfer(const Context &context, const OwnedBlockCsr &transfer) {
  return context.in_phase(Phase::Pack, [&] {
    return Packed(context, BothForms(context.exec, transfer.view()).plain(), std::gcd(transfer.height, transfer.width),
                  has_blocks(transfer) ? Format::Sliced : Format::Csr, !has_blocks(transfer));
  });
}

class Aggregation final : public Coarsening {
public:
  Aggregation(const Context &context, Transfers transfers, GalerkinPatterns patterns, Guide guide)
      : context_(context), p_(packed_transfer(context, transfers.p)), r_(packed_transfer(context, transfers.r)),
        transfers_(std::move(transfers)), patterns_(std::move(patterns)) {
    below = std::move(guide);
  }

  OwnedBlockCsr coarse_matrix(const BlockCsr &a) const {
    return context_.in_phase(Phase::Galerkin, [&] {
      const OwnedBlockCsr ap = product_on(context_.exec, patterns_.halfway, a, transfers_.p.view());
      return product_on(context_.exec, patterns_.coarse, transfers_.r.view(), ap.view());
    });
  }

  // Keeps what reuse() needs, or frees it.
  void settle(const LevelMatrix &matrix) {
    if (context_.settings.reuses) {
      likeness_ = context_.in_phase(Phase::Links, [&] { return Likeness(context_.exec, matrix.plain); });
    } else {
      if (has_blocks(transfers_.p)) transfers_ = {{}, {}, transfers_.steps};
      patterns_ = {};
    }
  }

  std::optional<OwnedBlockCsr> reuse(const LevelMatrix &matrix) const override {
    if (!context_.in_phase(Phase::Links, [&] { return suits(matrix); })) return std::nullopt;
    return coarse_matrix(matrix.blocks);
  }

  void restrict(Operation operation, const Scalar *fine, Scalar *coarse) const override {
    (operation == Operation::Plain ? r_ : p_)[operation].apply({fine, nullptr, coarse});
  }
  void prolong(Operation operation, const Scalar *coarse, Scalar *fine) const override {
    (operation == Operation::Plain ? p_ : r_)[operation].apply({coarse, fine, fine});
  }

  std::string describe() const override {
    const char *const how[] = {"unsmoothed aggregates", "smoothed aggregates", "twice smoothed aggregates"};
    return how[transfers_.steps];
  }
  Count entries() const override { return p_.entries() + r_.entries(); }
  Count bytes() const override {
    const Count kept = transfers_.p.bytes() + transfers_.r.bytes() + below.modes.value.bytes();
    return p_.bytes() + r_.bytes() + kept +
           (likeness_ ? likeness_->bytes() + patterns_.halfway->bytes() + patterns_.coarse->bytes() : 0);
  }

private:
  // A matrix that has become symmetric may meet CG, which needs R to be the adjoint of P.
  bool suits(const LevelMatrix &matrix) const {
    if (!likeness_ || !likeness_->resembles(matrix.plain)) return false;
    return below.strategy->symmetry == Symmetry::Hermitian ||
           symmetry_of(context_.exec, matrix.blocks, matrix.links) != Symmetry::Hermitian;
  }

  const Context &context_;
  Packed p_, r_;
  Transfers transfers_;
  GalerkinPatterns patterns_;
  std::optional<Likeness> likeness_;
};

SharedPattern find_aggregates(const Context &context, const Links &links, const std::optional<OwnedBlockCsr> &flipped) {
  if (!flipped) return shared(aggregate(context.exec, links, context.settings.strength));
  const OwnedBlockCsr mean = mean_of_both_ways(context.exec, links, links.through(flipped->view()).traces);
  return shared(aggregate(context.exec, links.through(mean.view()), context.settings.strength));
}

Transfers smoothed_transfers(const Context &context, const LevelMatrix &matrix, InversePivots pivots,
                             const std::optional<OwnedBlockCsr> &flipped_traces, const Tentative &t,
                             Strategy strategy) {
  const Executor &exec = context.exec;
  OwnedBlockCsr p = smoothed_transfer(context, {matrix.blocks, matrix.links, pivots}, t, strategy);
  if (!flipped_traces) {
    OwnedBlockCsr r = transposed(exec, p.view(), strategy.symmetry == Symmetry::Hermitian);
    return {std::move(p), std::move(r), strategy.steps};
  }
  const OwnedBlockCsr flipped = strategy.filters ? OwnedBlockCsr() : transposed(exec, matrix.blocks);
  const Side side{strategy.filters ? matrix.blocks : flipped.view(), matrix.links.through(flipped_traces->view()),
                  pivots.as(Operation::Transposed)};
  return {std::move(p), transposed(exec, smoothed_transfer(context, side, t, strategy).view()), strategy.steps};
}

Transfers unsmoothed_transfers(const Executor &exec, OwnedBlockCsr tentative, int block, Strategy strategy) {
  OwnedBlockCsr p = on_each_field(exec, std::move(tentative), strategy.filters ? block : 1);
  OwnedBlockCsr r = transposed(exec, p.view(), strategy.symmetry == Symmetry::Hermitian);
  return {std::move(p), std::move(r), 0};
}

} // namespace

Coarsened coarsen_by_aggregates(const Context &context, const LevelMatrix &matrix, const Guide &guide,
                                InversePivots pivots) {
  const Executor &exec = context.exec;
  const int block = matrix.blocks.height;
  std::optional<OwnedBlockCsr> flipped_traces;
  const Strategy strategy = context.in_phase(Phase::Links, [&] {
    const Strategy chosen = guide.strategy ? *guide.strategy : choose_strategy(context, matrix, guide.modes);
    if (chosen.symmetry == Symmetry::None) flipped_traces = transposed(exec, as_blocks(matrix.links.traces));
    return chosen;
  });

  const SharedPattern aggregates =
      context.in_phase(Phase::Aggregate, [&] { return find_aggregates(context, matrix.links, flipped_traces); });
  if (aggregates->cols > kStalled * matrix.links.traces.rows) return {};

  Tentative t;
  Transfers transfers = context.in_phase(Phase::Transfer, [&] {
    t = tentative(exec, aggregates, strategy.filters ? 1 : block, guide.modes);
    return smoothed_transfers(context, matrix, pivots, flipped_traces, t, strategy);
  });
  flipped_traces.reset();

  GalerkinPatterns patterns = context.in_phase(Phase::Pattern, [&] {
    if (auto found = galerkin_patterns(exec, matrix.blocks, transfers)) return *found;
    transfers = unsmoothed_transfers(exec, std::move(t.prolongator), block, strategy);
    return *galerkin_patterns(exec, matrix.blocks, transfers);
  });
  t.prolongator = {};

  auto made = std::make_unique<Aggregation>(context, std::move(transfers), std::move(patterns),
                                            Guide{std::move(t.coarse_modes), std::nullopt, strategy});
  OwnedBlockCsr coarse = made->coarse_matrix(matrix.blocks);
  made->settle(matrix);
  return {std::move(made), std::move(coarse)};
}

} // namespace slant::amg
