// Matrices for a grid's star stencil. Their rows go straight into CSR arrays: with DMCreateMatrix() and MatSetValues(),
// one core takes longer to build a large matrix than a GPU takes to solve with it fifty times.
#pragma once

#include "grid.hpp"

#include <cstdlib>
#include <memory>

// The row that is being written. It must be given all of its point's own columns, and one of each neighbour's.
class Row {
public:
  Row(PetscInt *columns, PetscScalar *values) : columns_(columns), values_(values) {}

  // Columns are global and differ from each other. Rising order is the fastest.
  void Add(PetscInt column, PetscScalar value) {
    PetscInt at = size_++;
    for (; at > 0 && columns_[at - 1] > column; --at) {
      columns_[at] = columns_[at - 1];
      values_[at] = values_[at - 1];
    }
    columns_[at] = column;
    values_[at] = value;
  }

  // Adds a value for each point of the star, in a matrix with one row per point.
  void Add(const Star &star, const std::array<PetscScalar, Star::kSize> &values) {
    for (int slot = 0; slot < Star::kSize; ++slot)
      if (star.index[slot] >= 0) Add(star.index[slot], values[slot]);
  }

private:
  PetscInt *columns_;
  PetscScalar *values_;
  std::ptrdiff_t size_ = 0;
};

// Owns the arrays too, so it must last as long as anything uses the matrix.
class StarMatrix {
public:
  using Fill = std::function<void(const Star &, PetscInt component, Row &)>;

  // Builds a matrix of the grid's type, with `components` rows for each point. Threads fill runs of rows, each
  // with its own copy of `fill`.
  PetscErrorCode Assemble(DM da, PetscInt components, const Fill &fill);

  operator Mat() const { return matrix_; }

private:
  struct Free {
    void operator()(void *array) const { std::free(array); }
  };
  template <class Value>
  using Array = std::unique_ptr<Value[], Free>;

  struct Csr {
    Array<PetscInt> start, columns;
    Array<PetscScalar> values;
  } csr_;
  OwnedMat matrix_;
};
