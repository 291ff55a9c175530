#include "pc/amg/aggregation.hpp"

#include "pc/amg/aggregates.hpp"
#include "pc/amg/likeness.hpp"
#include "pc/amg/transfer.hpp"
#include "sparse/product.hpp"
#include "sparse/rows.hpp"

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
  const Symmetry symmetry = symmetry_of(context.exec, context.ranks, matrix.blocks, matrix.links);
  if (modes.count > 0) return {symmetry, 1, false};
  const bool has_short_rows = matrix.size.entries < kShortRow * matrix.size.rows;
  const bool has_fields = matrix.blocks.height > 1;
  if (!has_short_rows && !has_fields) return {symmetry, 1, true};
  const LinkStatistics links =
      statistics_of(context.exec, context.ranks, matrix.links, context.settings.strength, symmetry);
  return {symmetry, has_short_rows && links.repelling_share > kRepellingShare ? 2 : 1,
          !has_fields || links.strong_share < kFewStrongLinks};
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

// One of a matrix and its transpose, as a transfer is smoothed by it.
struct Side {
  BlockCsr blocks;
  Links links;
  InversePivots pivots;
  const Halo &halo;
};

// `tentative` has its ghost rows. Without pivots, f is already scaled.
Distributed smoothed(const Context &context, const Distributed &tentative, const BlockCsr &f, InversePivots pivots,
                     const Side &side, int steps) {
  const Executor &exec = context.exec;
  Distributed result;
  for (int step = 0; step < steps; ++step) {
    if (step > 0) result = with_ghost_rows(exec, context.ranks, side.halo, std::move(result));
    const Distributed &before = step == 0 ? tentative : result;
    const BlockCsr p = before.local.view();
    const auto pattern = shared(*product_pattern(exec, f.pattern, p.pattern, skipping_dense_rows(f.pattern)));
    OwnedBlockCsr product = product_on(exec, pattern, f, p);
    finish_step(exec, p, smoothing_weight(step, steps), pivots, side.links.is_live, product);
    result = Distributed{std::move(product), before.rows.without_ghosts(), before.cols};
  }
  return result;
}

Distributed smoothed_transfer(const Context &context, const Side &side, const Tentative &t, Strategy strategy) {
  const Executor &exec = context.exec;
  const auto strong = [&] { return strong_part(exec, side.links, context.settings.strength); };
  Distributed p = strategy.filters ? smoothed(context, t.prolongator, strong().view(), {}, side, strategy.steps)
                                   : smoothed(context, t.prolongator, side.blocks, side.pivots, side, strategy.steps);
  if (strategy.filters) p.local = on_each_field(exec, std::move(p.local), side.blocks.height);
  if (const int count = t.coarse_modes.count; count > 0) {
    const auto strongly_reached =
        shared(*product_pattern(exec, strong().pattern->view(), t.prolongator.local.pattern->view()));
    const Modes modes{count, Halo(exec, context.ranks, p.cols).extended(t.coarse_modes.value, count * count)};
    p.local = confined(exec, p.local.view(), strongly_reached, modes);
  }
  return p;
}

// A rank holds the columns of R that belong to its points, and so only a share of each row.
Distributed turned(const Executor &exec, const Distributed &own_rows, bool conjugates) {
  return {transposed(exec, first_rows(exec, own_rows.local.view(), own_rows.rows.owned()), conjugates), own_rows.cols,
          own_rows.rows.without_ghosts()};
}

struct Transfers {
  Distributed p, r; // P has its ghost rows
  int steps;
  bool covers_dense_rows = false;
};

// The patterns of A P and R (A P).
struct GalerkinPatterns {
  SharedPattern halfway, coarse;
};

Count most_coarse_blocks(const LevelMatrix &matrix, const Transfers &transfers) {
  return kMostFill * matrix.size.entries / (Count(transfers.p.local.width) * transfers.p.local.width);
}

std::optional<GalerkinPatterns> galerkin_patterns(const Context &context, const LevelMatrix &matrix,
                                                  const Transfers &transfers) {
  const Csr a = matrix.blocks.pattern;
  ProductLimits on_the_way = transfers.covers_dense_rows ? ProductLimits() : skipping_dense_rows(a), in_the_end;
  if (transfers.steps > 0) {
    const Count mean_share =
        matrix.size.entries / matrix.size.ranks / (Count(matrix.blocks.height) * matrix.blocks.width);
    on_the_way.row = in_the_end.row = kLongestCoarseRow;
    on_the_way.entries = kMostFillOnTheWay * std::max(a.entries, mean_share);
    in_the_end.entries = most_coarse_blocks(matrix, transfers);
  }
  auto halfway = product_pattern(context.exec, a, transfers.p.local.pattern->view(), on_the_way);
  auto coarse = halfway ? product_pattern(context.exec, transfers.r.local.pattern->view(), halfway->view(), in_the_end)
                        : std::nullopt;
  if (context.ranks.any(!coarse)) return std::nullopt;
  return GalerkinPatterns{shared(std::move(*halfway)), shared(std::move(*coarse))};
}

Bordered galerkin_product(const Context &context, const Distributed &r, const BlockCsr &a, const Distributed &p,
                          const GalerkinPatterns &patterns) {
  const Executor &exec = context.exec;
  return context.in_phase(Phase::Galerkin, [&] {
    OwnedBlockCsr share =
        product_on(exec, patterns.coarse, r.local.view(), product_on(exec, patterns.halfway, a, p.local.view()).view());
    return bordered(exec, context.ranks, {std::move(share), r.rows, p.cols});
  });
}

class Aggregation final : public Coarsening {
public:
  Aggregation(const Context &context, Transfers transfers, GalerkinPatterns patterns, Guide guide,
              std::string description)
      : context_(context), p_(context, std::move(transfers.p), Exchange::Ghosts::InColumns),
        r_(context, std::move(transfers.r), Exchange::Ghosts::InRows), patterns_(std::move(patterns)),
        description_(std::move(description)) {
    below = std::move(guide);
  }

  // Keeps what reuse() needs, or frees it.
  void settle(const LevelMatrix &matrix) {
    if (!context_.settings.reuses) patterns_ = {};
    else likeness_ = context_.in_phase(Phase::Links, [&] { return Likeness(context_.exec, matrix.plain); });
  }

  std::optional<Bordered> reuse(const LevelMatrix &matrix) const override {
    if (!context_.in_phase(Phase::Links, [&] { return suits(matrix); })) return std::nullopt;
    Distributed r, p;
    return galerkin_product(context_, r_.whole(r), matrix.blocks, p_.whole(p), patterns_);
  }

  void restrict(Operation operation, const Scalar *fine, Scalar *coarse) override {
    (operation == Operation::Plain ? r_ : p_).apply(operation, {fine, nullptr, coarse});
  }
  void prolong(Operation operation, const Scalar *coarse, Scalar *fine) override {
    (operation == Operation::Plain ? p_ : r_).apply(operation, {coarse, fine, fine});
  }

  std::string describe() const override { return description_; }
  Count entries() const override { return p_.entries() + r_.entries(); }
  Count bytes() const override {
    return p_.bytes() + r_.bytes() + below.modes.value.bytes() +
           (likeness_ ? likeness_->bytes() + patterns_.halfway->bytes() + patterns_.coarse->bytes() : 0);
  }

private:
  // A matrix that has become symmetric may meet CG, which needs R to be the adjoint of P.
  bool suits(const LevelMatrix &matrix) const {
    if (!likeness_ || context_.ranks.any(!likeness_->resembles(matrix.plain))) return false;
    return below.strategy->symmetry == Symmetry::Hermitian ||
           symmetry_of(context_.exec, context_.ranks, matrix.blocks, matrix.links) != Symmetry::Hermitian;
  }

  const Context &context_;
  Transfer p_, r_;
  GalerkinPatterns patterns_;
  std::string description_;
  std::optional<Likeness> likeness_;
};

// The links of the transposed matrix.
class FlippedLinks {
public:
  FlippedLinks(const Executor &exec, const LevelMatrix &matrix)
      : traces_(transposed(exec, as_blocks(matrix.bordered_traces))),
        view_(matrix.links.through(first_rows(exec, as_plain(traces_.view()), matrix.links.traces.rows))) {}

  const Links &view() const { return view_; }

private:
  OwnedBlockCsr traces_;
  Links view_;
};

Aggregates find_aggregates(const Context &context, const LevelMatrix &matrix,
                           const std::optional<FlippedLinks> &flipped, const Guide &guide) {
  const int rows_each = guide.modes.count > 0 ? guide.modes.count : matrix.blocks.height;
  if (!flipped) return aggregate(context, matrix.links, matrix.halo, rows_each, guide.is_revisited);
  const OwnedBlockCsr mean = mean_of_both_ways(context.exec, matrix.links, flipped->view().traces);
  return aggregate(context, matrix.links.through(as_plain(mean.view())), matrix.halo, rows_each, guide.is_revisited);
}

Transfers smoothed_transfers(const Context &context, const LevelMatrix &matrix, InversePivots pivots,
                             const std::optional<FlippedLinks> &flipped_links, const Tentative &t, Strategy strategy) {
  const Executor &exec = context.exec;
  Distributed p = smoothed_transfer(context, {matrix.blocks, matrix.links, pivots, matrix.halo}, t, strategy);
  Distributed r;
  if (flipped_links) {
    const OwnedBlockCsr flipped = strategy.filters ? OwnedBlockCsr() : transposed(exec, matrix.bordered_blocks);
    const Side side{strategy.filters ? matrix.blocks : first_rows(exec, flipped.view(), matrix.blocks.pattern.rows),
                    flipped_links->view(), pivots.as(Operation::Transposed), matrix.halo};
    r = turned(exec, smoothed_transfer(context, side, t, strategy), false);
  } else {
    r = turned(exec, p, strategy.symmetry == Symmetry::Hermitian);
  }
  return {with_ghost_rows(exec, context.ranks, matrix.halo, std::move(p)), std::move(r), strategy.steps};
}

// `tentative` has its ghost rows.
Transfers unsmoothed_transfers(const Executor &exec, Distributed tentative, int fields, bool conjugates) {
  tentative.local = on_each_field(exec, std::move(tentative.local), fields);
  Distributed r = turned(exec, tentative, conjugates);
  return {std::move(tentative), std::move(r), 0};
}

Tentative tentative_with_ghost_rows(const Context &context, const LevelMatrix &matrix, const Aggregates &aggregates,
                                    int block, const Modes &modes) {
  Tentative t = tentative(context, aggregates, block, modes);
  t.prolongator = with_ghost_rows(context.exec, context.ranks, matrix.halo, std::move(t.prolongator));
  return t;
}

struct Projection {
  GalerkinPatterns patterns;
  Bordered coarse;
};

// None if smoothed transfers give too much fill. Ranks' shares overlap, so only their sum can show that for certain.
std::optional<Projection> project(const Context &context, const LevelMatrix &matrix, const Transfers &transfers) {
  auto patterns = context.in_phase(Phase::Pattern, [&] { return galerkin_patterns(context, matrix, transfers); });
  if (!patterns) return std::nullopt;
  Bordered coarse = galerkin_product(context, transfers.r, matrix.blocks, transfers.p, *patterns);
  const Count blocks = first_rows(context.exec, coarse.local.pattern->view(), coarse.points.owned()).entries;
  if (transfers.steps > 0 && context.ranks.total(blocks) > most_coarse_blocks(matrix, transfers)) return std::nullopt;
  return Projection{std::move(*patterns), std::move(coarse)};
}

} // namespace

Coarsened coarsen_by_aggregates(const Context &context, const LevelMatrix &matrix, const Guide &guide,
                                InversePivots pivots) {
  const Executor &exec = context.exec;
  const int block = matrix.blocks.height;
  std::optional<FlippedLinks> flipped;
  const Strategy strategy = context.in_phase(Phase::Links, [&] {
    const Strategy chosen = guide.strategy ? *guide.strategy : choose_strategy(context, matrix, guide.modes);
    if (chosen.symmetry == Symmetry::None) flipped.emplace(exec, matrix);
    return chosen;
  });

  const Aggregates aggregates =
      context.in_phase(Phase::Aggregate, [&] { return find_aggregates(context, matrix, flipped, guide); });
  if (double(aggregates.total * block) > kStalled * double(matrix.size.rows)) return {};

  Tentative t;
  Transfers transfers = context.in_phase(Phase::Transfer, [&] {
    t = tentative_with_ghost_rows(context, matrix, aggregates, strategy.filters ? 1 : block, guide.modes);
    return smoothed_transfers(context, matrix, pivots, flipped, t, strategy);
  });
  flipped.reset();

  std::optional<Projection> projection = project(context, matrix, transfers);
  if (!projection) {
    transfers = context.in_phase(Phase::Transfer, [&] {
      return unsmoothed_transfers(exec, std::move(t.prolongator), strategy.filters ? block : 1,
                                  strategy.symmetry == Symmetry::Hermitian);
    });
    projection = project(context, matrix, transfers);
  }
  t.prolongator = {};

  const char *const how =
      std::array{"unsmoothed aggregates", "smoothed aggregates", "twice smoothed aggregates"}[transfers.steps];
  auto made =
      std::make_unique<Aggregation>(context, std::move(transfers), std::move(projection->patterns),
                                    Guide{std::move(t.coarse_modes), std::nullopt, strategy, guide.is_revisited}, how);
  made->settle(matrix);
  return {std::move(made), std::move(projection->coarse)};
}

Coarsened gather_level(const Context &context, const LevelMatrix &matrix) {
  const int block = matrix.blocks.height;
  Transfers transfers = context.in_phase(Phase::Transfer, [&] {
    const Aggregates points = single_points(context, matrix.blocks.pattern.rows, block);
    return unsmoothed_transfers(context.exec, tentative_with_ghost_rows(context, matrix, points, 1, {}).prolongator,
                                block, false);
  });
  transfers.covers_dense_rows = true;
  Projection projection = *project(context, matrix, transfers);
  return {
      std::make_unique<Aggregation>(context, std::move(transfers), std::move(projection.patterns), Guide(), "gathered"),
      std::move(projection.coarse)};
}

} // namespace slant::amg
