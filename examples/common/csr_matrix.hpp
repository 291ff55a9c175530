// Matrices whose rows go straight into CSR arrays. With DMCreateMatrix() and MatSetValues(), one core takes longer to
// build a large matrix than a GPU takes to solve with it fifty times.
#pragma once

#include "driver.hpp"
#include "owned.hpp"

#include <cstdlib>
#include <memory>

// The row that is being written.
class Row {
public:
  Row() = default;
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

private:
  PetscInt *columns_ = nullptr;
  PetscScalar *values_ = nullptr;
  std::ptrdiff_t size_ = 0;
};

// Owns the arrays too, so it must last as long as anything uses the matrix. The functions are in the order of use.
class CsrMatrix {
public:
  // Gives the array for the lengths of this rank's rows.
  PetscInt *AllocateRows(PetscInt rows);
  void AllocateEntries();
  // Threads may fill different rows.
  Row row(PetscInt index) const { return {&csr_.columns[csr_.start[index]], &csr_.values[csr_.start[index]]}; }
  PetscErrorCode CreateMatrix(MatType type, PetscInt block_size);

  operator Mat() const { return matrix_; }

private:
  struct Free {
    void operator()(void *array) const { std::free(array); }
  };
  template <class Value>
  using Array = std::unique_ptr<Value[], Free>;

  PetscInt rows_ = 0;
  struct Csr {
    Array<PetscInt> start, columns;
    Array<PetscScalar> values;
  } csr_;
  OwnedMat matrix_;
};
