#include "pc/lu/matching.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <queue>

namespace slant::lu {
namespace {

constexpr Index kUnmatched = -1;
constexpr double kFar = std::numeric_limits<double>::infinity();

// An entry costs -log |a|. The prices of its row and its column never add up to more, and for a matched entry they
// add up to just that, which makes the matching the cheapest of its size.
class Matching {
public:
  explicit Matching(const Csr &matrix)
      : matrix_(matrix), cost_(matrix.entries), row_price_(matrix.rows, kFar), column_price_(matrix.rows),
        column_of_(matrix.rows, kUnmatched), row_of_(matrix.rows, kUnmatched), distance_(matrix.rows, kFar),
        reached_from_(matrix.rows) {
    for (Index i = 0; i < matrix.rows; ++i) {
      const Span row = matrix.row(i);
      for (CsrIndex k = row.begin; k < row.end; ++k) {
        const double size = magnitude(matrix.value[k]);
        cost_[k] = std::isnormal(size) ? -std::log(size) : kFar;
        row_price_[i] = std::min(row_price_[i], cost_[k]);
      }
      const CsrIndex diagonal = find(matrix.column, row, i);
      if (diagonal >= 0 && cost_[diagonal] == row_price_[i]) column_of_[i] = row_of_[i] = i;
    }
  }

  std::vector<Index> complete(Count most_visits) && {
    for (Index i = 0; i < matrix_.rows && visits_ < most_visits; ++i)
      if (column_of_[i] == kUnmatched) augment_from(i);
    Index spare = 0;
    for (Index &column : column_of_) {
      if (column != kUnmatched) continue;
      while (row_of_[spare] != kUnmatched) ++spare;
      column = spare++;
    }
    return std::move(column_of_);
  }

private:
  using Reached = std::pair<double, Index>; // a column, after its distance

  // Dijkstra's search, along any entry to its column and along the matched one to its row, for a free column.
  void augment_from(Index root) {
    std::priority_queue<Reached, std::vector<Reached>, std::greater<>> frontier;
    Reached end{kFar, kUnmatched};
    const auto leave = [&](Index i, double so_far) {
      visits_ += matrix_.row(i).size();
      for (CsrIndex k = matrix_.row(i).begin; k < matrix_.row(i).end; ++k) {
        if (cost_[k] == kFar) continue;
        const Index j = matrix_.column[k];
        const double distance = so_far + std::max(cost_[k] - row_price_[i] - column_price_[j], 0.0);
        if (distance >= std::min(distance_[j], end.first)) continue;
        if (distance_[j] == kFar) touched_.push_back(j);
        distance_[j] = distance, reached_from_[j] = i;
        if (row_of_[j] == kUnmatched) end = {distance, j};
        else frontier.emplace(distance, j);
      }
    };

    leave(root, 0);
    while (!frontier.empty() && frontier.top().first < end.first) {
      const auto [distance, j] = frontier.top();
      frontier.pop();
      if (distance == distance_[j]) leave(row_of_[j], distance);
    }
    if (end.second != kUnmatched) reprice(root, end.first), flip_path_to(end.second);
    for (const Index j : touched_) distance_[j] = kFar;
    touched_.clear();
  }

  void reprice(Index root, double length) {
    row_price_[root] += length;
    for (const Index j : touched_)
      if (const double lead = length - distance_[j]; lead > 0) row_price_[row_of_[j]] += lead, column_price_[j] -= lead;
  }

  void flip_path_to(Index column) {
    while (column != kUnmatched) {
      row_of_[column] = reached_from_[column];
      std::swap(column, column_of_[reached_from_[column]]);
    }
  }

  Csr matrix_;
  std::vector<double> cost_, row_price_, column_price_;
  std::vector<Index> column_of_, row_of_;
  std::vector<double> distance_; // of the columns in `touched_`, and else far
  std::vector<Index> reached_from_, touched_;
  Count visits_ = 0;
};

} // namespace

std::vector<Index> heaviest_matching(const Csr &matrix, Count most_visits) {
  return Matching(matrix).complete(most_visits);
}

} // namespace slant::lu
