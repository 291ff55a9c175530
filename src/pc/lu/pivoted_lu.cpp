#include "pc/lu/pivoted_lu.hpp"

#include <algorithm>
#include <limits>
#include <queue>

namespace slant::lu {
namespace {

// The least share of its row's largest entry that a pivot has: the planned one, and any other.
constexpr Real kPlannedThreshold = 0.001, kPivotThreshold = 0.1;
constexpr Index kNone = -1;

} // namespace

std::vector<Index> positions_in(const std::vector<Index> &order) {
  std::vector<Index> position(order.size());
  for (std::size_t k = 0; k < order.size(); ++k) position[order[k]] = Index(k);
  return position;
}

// Row k of L is the part of the elimination tree between k and its earlier neighbours: Liu, SIAM J. Matrix Anal. Appl.
// 11(1), 1990.
bool may_fit(const Csr &graph, const std::vector<Index> &order, const Cost &limit) {
  const std::vector<Index> step = positions_in(order);
  std::vector<Index> parent(graph.rows, kNone), seen_in(graph.rows, kNone), length(graph.rows);
  Cost cost;
  for (Index k = 0; k < graph.rows && !cost.exceeds(limit); ++k)
    for (CsrIndex e = graph.row(order[k]).begin; e < graph.row(order[k]).end; ++e)
      for (Index j = step[graph.column[e]]; j < k && seen_in[j] != k; j = parent[j]) {
        seen_in[j] = k;
        if (parent[j] == kNone) parent[j] = k;
        cost.entries += 2, cost.multiplications += 2 * length[j]++ + 1;
      }
  return !cost.exceeds(limit);
}

// The row that is being eliminated, spread over all columns.
class Factors::Elimination {
public:
  Elimination(Factors &factors, const Csr &matrix, const std::vector<Index> &columns)
      : factors_(factors), matrix_(matrix), position_(positions_in(columns)), first_free_(columns.begin()),
        value_(matrix.cols), seen_in_(matrix.cols, kNone), step_of_(matrix.cols, kNone) {}

  // Returns the multiplications that it took.
  Count eliminate(Index row, Index planned_column) {
    const Rows &upper = factors_.upper_;
    Count multiplications = 0;
    row_ = row;
    for (CsrIndex k = matrix_.row(row).begin; k < matrix_.row(row).end; ++k)
      at(matrix_.column[k]) = matrix_.value[k] * factors_.row_scales_[row] * factors_.column_scales_[matrix_.column[k]];
    while (!earlier_steps_.empty()) {
      const Index step = earlier_steps_.top();
      earlier_steps_.pop();
      const Scalar factor = value_[factors_.pivots_[step].column];
      if (is_zero(factor)) continue;
      factors_.lower_.append(step, factor);
      for (Count k = upper.start[step]; k < upper.start[step + 1]; ++k) at(upper.index[k]) -= factor * upper.value[k];
      multiplications += upper.start[step + 1] - upper.start[step];
    }
    factors_.lower_.end_row();
    pivot(pivot_column(planned_column));
    return multiplications;
  }

private:
  Scalar &at(Index column) {
    if (seen_in_[column] != row_) {
      seen_in_[column] = row_, value_[column] = 0;
      if (step_of_[column] == kNone) free_columns_.push_back(column);
      else earlier_steps_.push(step_of_[column]);
    }
    return value_[column];
  }

  // The planned one if it will do, and else the earliest column in the order that does, which keeps the fill near.
  Index pivot_column(Index planned) {
    while (step_of_[*first_free_] != kNone) ++first_free_;
    const Index preferred = step_of_[planned] == kNone ? planned : *first_free_;
    const Real own = magnitude(at(preferred));
    Real largest = 0;
    for (const Index j : free_columns_) largest = std::max(largest, magnitude(value_[j]));
    if (own >= kPlannedThreshold * largest) return preferred;
    const auto rank = [&](Index j) {
      return std::pair(magnitude(value_[j]) < kPivotThreshold * largest, position_[j]);
    };
    return *std::min_element(free_columns_.begin(), free_columns_.end(),
                             [&](Index a, Index b) { return rank(a) < rank(b); });
  }

  void pivot(Index column) {
    const bool is_lost = magnitude(value_[column]) <= std::numeric_limits<Real>::epsilon();
    const Scalar inverse = is_lost ? Scalar(1) : reciprocal(value_[column]);

    for (const Index j : free_columns_)
      if (j != column && !is_zero(value_[j])) factors_.upper_.append(j, value_[j] * inverse);
    factors_.upper_.end_row();
    step_of_[column] = Index(factors_.pivots_.size());
    factors_.pivots_.push_back({row_, column, inverse});
    free_columns_.clear();
  }

  Factors &factors_;
  Csr matrix_;
  std::vector<Index> position_; // in the order
  std::vector<Index>::const_iterator first_free_;
  Index row_ = kNone;
  std::vector<Scalar> value_;
  std::vector<Index> seen_in_, step_of_, free_columns_;
  std::priority_queue<Index, std::vector<Index>, std::greater<>> earlier_steps_;
};

std::optional<Factors> Factors::of(const Csr &matrix, const Order &order, const Cost &limit) {
  Factors factors;
  factors.equilibrate(matrix);
  Elimination elimination(factors, matrix, order.columns);
  Cost cost;
  for (Index k = 0; k < matrix.rows; ++k) {
    cost.multiplications += elimination.eliminate(order.rows[k], order.columns[k]);
    cost.entries = factors.entries();
    if (cost.exceeds(limit)) return std::nullopt;
  }
  factors.forward_.resize(matrix.rows);
  return factors;
}

// Brings the largest entry of each row and column to about one: Ruiz, report RAL-TR-2001-034.
void Factors::equilibrate(const Csr &matrix) {
  constexpr int kSteps = 10;
  row_scales_.assign(matrix.rows, 1), column_scales_.assign(matrix.cols, 1);
  const auto rescale = [](std::vector<Real> &scales, const std::vector<Real> &largest) {
    for (std::size_t i = 0; i < scales.size(); ++i) scales[i] /= largest[i] > 0 ? std::sqrt(largest[i]) : 1;
  };
  for (int step = 0; step < kSteps; ++step) {
    std::vector<Real> in_row(matrix.rows), in_column(matrix.cols);
    for (Index i = 0; i < matrix.rows; ++i)
      for (CsrIndex k = matrix.row(i).begin; k < matrix.row(i).end; ++k) {
        const Index j = matrix.column[k];
        const Real size = magnitude(matrix.value[k]) * row_scales_[i] * column_scales_[j];
        in_row[i] = std::max(in_row[i], size), in_column[j] = std::max(in_column[j], size);
      }
    rescale(row_scales_, in_row), rescale(column_scales_, in_column);
  }
}

Scalar Factors::Rows::dot(Count row, const Scalar *x) const {
  Scalar sum = 0;
  for (Count k = start[row]; k < start[row + 1]; ++k) sum += value[k] * x[index[k]];
  return sum;
}

void Factors::solve(const Scalar *b, Scalar *x) {
  const auto steps = Index(pivots_.size());
  for (Index k = 0; k < steps; ++k) {
    const auto &[row, column, inverse] = pivots_[k];
    forward_[k] = (b[row] * row_scales_[row] - lower_.dot(k, forward_.data())) * inverse;
  }
  for (Index k = steps - 1; k >= 0; --k) x[pivots_[k].column] = forward_[k] - upper_.dot(k, x);
  for (Index j = 0; j < steps; ++j) x[j] = x[j] * column_scales_[j];
}

} // namespace slant::lu
