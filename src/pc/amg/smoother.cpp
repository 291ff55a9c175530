#include "pc/amg/smoother.hpp"

#include "core/reduce.hpp"
#include "core/vectors.hpp"
#include "pc/dense_block.hpp"
#include "sparse/rows.hpp"

namespace slant::amg {
namespace {

constexpr double kLowestDamped = 1.0 / 3; // a wider interval can amplify the modes of upwind convection
constexpr int kPowerSteps = 10;
constexpr Real kPowerMargin = 1.1; // the steps themselves stay stable up to 4/3 of their bound

// An empty row gets a unit pivot.
Buffer<Scalar> inverse_norms(const Executor &exec, const Links &links) {
  const Csr a = links.traces;
  Buffer<Scalar> inverses(exec, a.rows);
  Scalar *const inverse = inverses.data();
  for_each_row(
      exec, a, SLANT_LAMBDA(Count i, Team team) {
        Real norm = 0;
        team.share(a.row(i), [&](CsrIndex k) { norm += magnitude(a.value[k]); });
        norm = team.sum(norm);
        const Scalar sign = is_zero(links.orientation[i]) ? Scalar(1) : links.orientation[i];
        if (team.lane == 0) inverse[i] = norm > 0 ? sign * (1 / norm) : sign;
      });
  return inverses;
}

// A row without entries, as of a mode that its aggregate cannot carry, gets a unit pivot. A singular block gives way
// to its rows' 1-norms.
template <int B>
void invert_diagonal_blocks(const Executor &exec, const BlockCsr &a, Scalar *inverses) {
  for_each(
      exec, a.pattern.rows, SLANT_LAMBDA(Count i) {
        const Span row = a.pattern.row(i);
        const CsrIndex middle = find(a.pattern.column, row, i, row.size() / 2);
        const auto entry = [&](int r, int c) { return middle < 0 ? Scalar(0) : a.value[a.block(row, middle)(r, c)]; };
        const auto norm = [&](int r) {
          Real sum = 0;
          for (int t = 0; t < row.size() * B; ++t) sum += magnitude(a.value[a.block(row, row.begin)(r, t)]);
          return sum;
        };
        Scalar values[B * B];
        BlockLine lines[B];
        const DenseBlock pivot{values, B};
        for (int r = 0; r < B; ++r) {
          for (int c = 0; c < B; ++c) pivot(r, c) = entry(r, c);
          if (is_zero(pivot(r, r)) && norm(r) == 0) pivot(r, r) = 1;
        }
        if (invert(pivot, lines) >= 0)
          for (int r = 0; r < B; ++r) {
            for (int c = 0; c < B; ++c) pivot(r, c) = 0;
            pivot(r, r) = norm(r) > 0 ? reciprocal(sign_of(entry(r, r)) * norm(r)) : Scalar(1);
          }
        for (int k = 0; k < B * B; ++k) inverses[i * B * B + k] = values[k];
      });
}

// Divides each point's inverse pivot by the largest 1-norm of its rows of D^-1 A.
template <int B>
void divide_by_row_norms(const Executor &exec, const BlockCsr &a, Scalar *inverses) {
  for_each_team(
      exec, a.pattern.rows, team_size_for(a.pattern.entries * B, 2 * Count(a.pattern.rows)),
      SLANT_LAMBDA(Count i, Team team) {
        const Span row = a.pattern.row(i);
        const auto at = a.block(row, row.begin);
        Scalar *const inverse = inverses + i * B * B;
        Real norm[B] = {}, largest = 1;
        team.share(Span{0, row.size() * B}, [&](CsrIndex t) {
          Scalar column[B] = {};
          for (int c = 0; c < B; ++c)
            for (int r = 0; r < B; ++r) column[r] += inverse[c * B + r] * a.value[at(c, int(t))];
          for (int r = 0; r < B; ++r) norm[r] += magnitude(column[r]);
        });
        for (int r = 0; r < B; ++r) largest = std::max(largest, team.sum(norm[r]));
        team.synchronize();
        team.share(Span{0, B * B}, [&](CsrIndex k) { inverse[k] = inverse[k] * (1 / largest); });
      });
}

template <int B>
void add_divided_on_host(Index rows, InversePivots pivots, const Scalar *base, const Scalar *r, Scalar *y) {
  const auto with_strides = [&](int row_stride, int column_stride) {
    const InversePivots known{pivots.value, B, pivots.scale, row_stride, column_stride};
    for (Index point = 0, first = 0; first < rows; ++point, first += B) {
      Scalar change[B];
      for (int k = 0; k < B; ++k) change[k] = known.row_times(point, k, r + first);
      for (int k = 0; k < B; ++k) y[first + k] = (base ? base[first + k] : Scalar(0)) + change[k];
    }
  };
  pivots.row_stride == 1 ? with_strides(1, B) : with_strides(pivots.row_stride, pivots.column_stride);
}

// y = base + D^-1 r. A null base is zero, and it may be y.
void add_divided(const Executor &exec, Index rows, InversePivots pivots, const Scalar *base, const Scalar *r,
                 Scalar *y) {
  if (!exec.on_device())
    return with_block_size(pivots.size, [&](auto size) {
      add_divided_on_host<std::max(decltype(size)::value, 1)>(rows, pivots, base, r, y);
    });
  for_each(
      exec, rows, SLANT_LAMBDA(Count i) {
        const Index point = Index(i) / pivots.size, first = point * pivots.size;
        y[i] = (base ? base[i] : Scalar(0)) + pivots.row_times(point, Index(i) - first, r + first);
      });
}

Real spectral_radius(const Context &context, Index rows, Packed &matrix, InversePivots pivots) {
  const Executor &exec = context.exec;
  Buffer<Scalar> iterate(exec, rows), product(exec, rows), last(exec, rows);
  Scalar *const x = iterate.data(), *const y = last.data();
  fill_with_noise(exec, rows, context.ranks.seed(), x);
  context.ranks.check();
  for (int step = 1; step <= kPowerSteps; ++step) {
    matrix.apply(Operation::Plain, {x, nullptr, product.data()});
    add_divided(exec, rows, pivots, nullptr, product.data(), step < kPowerSteps ? x : y);
  }
  const Totals<Real, 2> squares = sum_of(
      exec, rows, SLANT_LAMBDA(Count i) {
        return Totals<Real, 2>{{squared_magnitude(x[i]), squared_magnitude(y[i])}};
      });
  const auto [before, after] = context.ranks.totals(squares[0], squares[1]);
  const auto radius = Real(std::sqrt(after / before));
  return radius > 1 ? radius : 1; // the mean eigenvalue
}

} // namespace

Smoother::Smoother(const Context &context, const LevelMatrix &matrix, Packed &packed, Level level)
    : exec_(context.exec), rows_(matrix.plain.rows), block_(matrix.blocks.height),
      steps_(context.settings.smoothing_steps) {
  if (block_ == 1) {
    inverse_ = inverse_norms(exec_, matrix.links);
    if (level == Level::Finest) knots_.emplace(context, matrix);
    return;
  }
  inverse_ = {exec_, Count(rows_) * block_};
  with_block_size(block_, [&](auto size) {
    constexpr int kSize = std::max(decltype(size)::value, 2);
    invert_diagonal_blocks<kSize>(exec_, matrix.blocks, inverse_.data());
    if (level == Level::Stencil) divide_by_row_norms<kSize>(exec_, matrix.blocks, inverse_.data());
  });
  if (level == Level::Stencil) return;
  radius_ = spectral_radius(context, rows_, packed, pivots());
  bound_ = kPowerMargin * radius_;
}

Real Smoother::weight(int step) const {
  return Real(2 / (1 + kLowestDamped + (1 - kLowestDamped) * std::cos(M_PI * (step + 0.5) / steps_)));
}

InversePivots Smoother::pivots() const { return {inverse_.data(), block_, 1 / radius_, 1, block_}; }

void Smoother::smooth(Operation operation, Packed &packed, const Scalar *b, Scalar *x, bool from_zero, Scalar *scratch,
                      bool freezes_ghosts) {
  if (block_ == 1) return smooth_points(operation, packed, b, x, from_zero, scratch, freezes_ghosts);
  InversePivots weighted = pivots().as(operation);
  for (int step = 0; step < steps_; ++step, from_zero = false) {
    weighted.scale = weight(step) / bound_;
    if (!from_zero) packed.apply(operation, {x, b, scratch, -1});
    add_divided(exec_, rows_, weighted, from_zero ? nullptr : x, from_zero ? b : scratch, x);
  }
}

// A step is one kernel, which cannot work in place. So the iterate goes back and forth, and ends in x.
void Smoother::smooth_points(Operation operation, Packed &packed, const Scalar *b, Scalar *x, bool from_zero,
                             Scalar *scratch, bool freezes_ghosts) {
  Scalar *from = x, *to = scratch;
  if (steps_ % 2 == 1) {
    if (!from_zero) exec_.copy(scratch, x, rows_ * sizeof(Scalar));
    std::swap(from, to);
  }
  ShareOperator &matrix = packed.as(operation);
  for (int step = 0; step < steps_; ++step, std::swap(from, to)) {
    const Weights weights{inverse_.data(), weight(step)};
    const Product product{from, b, to, -1, weights, {}, from};
    const bool starts_at_zero = from_zero && step == 0;
    if (starts_at_zero) multiply_by_identity(exec_, rows_, {b, nullptr, to, 1, weights});
    else if (step == 0 || !freezes_ghosts) matrix.apply(product);
    else if (from_zero) matrix.apply_without_ghosts(product);
    else matrix.apply_with_old_ghosts(product);
    if (knots_) knots_->correct(operation, inverse_.data(), starts_at_zero ? nullptr : from, to);
  }
}

} // namespace slant::amg
