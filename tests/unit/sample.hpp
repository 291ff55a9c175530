// Small matrices, and what their operators must compute.
#pragma once

#include "support.hpp"

#include "mat/operator.hpp"
#include "sparse/graph.hpp"

#include <algorithm>

namespace slant::test {

using Values = std::vector<Scalar>;

inline Scalar noise(Count i, Count j) {
#ifdef PETSC_USE_COMPLEX
  return {Real(Noise(i, j) - 0.5), Real(Noise(j, ~i) - 0.5)};
#else
  return Real(Noise(i, j) - 0.5);
#endif
}

inline Values noise_vector(Count n, int seed) {
  Values values(n);
  for (Count i = 0; i < n; ++i) values[i] = noise(i, seed);
  return values;
}

struct Sample {
  enum Extra { kNothing, kScattered, kLongRow };

  Index rows, cols;
  std::vector<CsrIndex> start{0};
  std::vector<Index> column;
  Values value;
  OwnedCsr stored;

  // fill(i, columns) lists a row's columns in any order. Those outside the matrix are left out.
  template <class Fill>
  Sample(Index height, Index width, Real diagonal, const Fill &fill) : rows(height), cols(width) {
    for (Index i = 0; i < rows; ++i) {
      std::vector<Index> row;
      fill(i, row);
      std::sort(row.begin(), row.end());
      row.erase(std::unique(row.begin(), row.end()), row.end());
      for (const Index j : row)
        if (j >= 0 && j < cols) column.push_back(j), value.push_back(i == j ? Scalar(diagonal) : noise(i, j));
      start.push_back(CsrIndex(column.size()));
    }
    store();
  }

  // Block diagonals with a dominant main one, and what `extra` adds to them.
  Sample(Index height, Index width, int block, Extra extra)
      : Sample(height, width, Real(4 * block), [=](Index i, std::vector<Index> &row) {
          for (const Index offset : {-37, -1, 0, 1})
            for (Index j = (i / block + offset) * block, end = j + block; j < end; ++j) row.push_back(j);
          if (extra == kScattered && i % 7 == 0) row.push_back(Index(Noise(i, 0) * width));
          for (Index j = 0; extra == kLongRow && i == height / 2 && j < width; ++j) row.push_back(j);
        }) {}

  void store() { stored = {{exec, start}, {exec, column}, {exec, value}}; }

  Csr view() const {
    return {rows, cols, Count(column.size()), stored.row_start.data(), stored.column.data(), stored.value.data()};
  }

  Values times(Operation operation, const Values &x) const {
    Values y(operation == Operation::Plain ? rows : cols, Scalar(0));
    for (Index i = 0; i < rows; ++i)
      for (CsrIndex k = start[i]; k < start[i + 1]; ++k)
        if (operation == Operation::Plain) y[i] += value[k] * x[column[k]];
        else y[column[k]] += (operation == Operation::Hermitian ? conjugate(value[k]) : value[k]) * x[i];
    return y;
  }
};

inline Real distance(const Values &a, const Values &b) {
  Real squares = 0, size = std::numeric_limits<Real>::min();
  for (std::size_t i = 0; i < a.size(); ++i) squares += squared_magnitude(a[i] - b[i]), size += squared_magnitude(b[i]);
  return std::sqrt(squares / size);
}

inline Scalar dot(const Values &a, const Values &b, bool conjugates = true) {
  Scalar sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += (conjugates ? conjugate(a[i]) : a[i]) * b[i];
  return sum;
}

inline void expect_right_products(const Sample &sample, Operator &matrix, Operation operation) {
  const bool is_plain = operation == Operation::Plain;
  const Count n = is_plain ? sample.rows : sample.cols;
  const Values x = noise_vector(is_plain ? sample.cols : sample.rows, 1), addend = noise_vector(n, 2),
               weights = noise_vector(n, 3), u = noise_vector(n, 4), w = noise_vector(n, 5),
               ax = sample.times(operation, x);
  const Buffer<Scalar> x_there(exec, x), weights_there(exec, weights), u_there(exec, u), w_there(exec, w);
  Sums sums(exec, Dots::kAll);

  Buffer<Scalar> y(exec, addend);
  Values expected(n);
  for (Count i = 0; i < n; ++i) expected[i] = addend[i] - ax[i] * Real(3);
  const Count allocations = memory_use().allocations;
  matrix.apply({x_there.data(), y.data(), y.data(), -3});
  EXPECT_LE(distance(y.to_host(), expected), kRounding) << "scaled and added in place";

  for (const bool conjugates : {true, false}) {
    for (Count i = 0; i < n; ++i) expected[i] = w[i] + weights[i] * ax[i];
    matrix.apply({x_there.data(),
                  nullptr,
                  y.data(),
                  1,
                  {weights_there.data()},
                  {sums.expect(Dots::kAll), u_there.data(), w_there.data(), conjugates},
                  w_there.data()});
    const Scalar *const found = sums.wait();
    EXPECT_LE(distance(y.to_host(), expected), kRounding) << "weighted";
    EXPECT_LE(distance({found, found + Dots::kAll}, {dot(u, expected, conjugates), dot(expected, expected), dot(u, u),
                                                     dot(w, expected, conjugates), dot(w, u, conjugates)}),
              kRounding);
    EXPECT_EQ(fetch(exec, sums.on_executor()), found[0]);
  }
  EXPECT_EQ(memory_use().allocations, allocations);
}

// The vectors are more than one group, and what lies between them must stay.
inline void expect_right_dense_product(const Sample &sample, Operator &matrix) {
  constexpr int kVectors = kGroupVectors + 3;
  const Count x_stride = sample.cols + 1, y_stride = sample.rows + 2;
  const Values x = noise_vector(kVectors * x_stride, 1);
  Values expected = noise_vector(kVectors * y_stride, 2);
  Buffer<Scalar> x_there(exec, x), y(exec, expected);
  for (int v = 0; v < kVectors; ++v) {
    const Values ax = sample.times(Operation::Plain, {&x[v * x_stride], &x[v * x_stride] + sample.cols});
    for (Count i = 0; i < sample.rows; ++i) expected[v * y_stride + i] += ax[i] * Real(2);
  }
  Product product{x_there.data(), y.data(), y.data(), 2};
  product.vectors = {kVectors, x_stride, y_stride};
  matrix.apply(product);
  EXPECT_LE(distance(y.to_host(), expected), kRounding) << "several vectors";
}

} // namespace slant::test
