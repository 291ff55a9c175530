// A preconditioner that ends in the sweep engine.
#pragma once

#include "pc/preconditioner.hpp"
#include "pc/sweep/triangles.hpp"

namespace slant {

// For a few products with a matrix as it is.
inline constexpr OperatorSettings kBorrowedCsr{Format::Csr, 1, true, Precision::Full, true};

// update() sets `ordering` and `triangles`, and drops `transposed_triangles`, which prepare_transpose() sets.
class SweepPlan : public Preconditioner {
public:
  explicit SweepPlan(const Executor &exec) : exec_(exec) {}

  // Transposes what the last update left, whatever has become of the matrix since. It lasts until the next update.
  virtual void prepare_transpose() = 0;
  bool has_transpose() const override { return transposed_triangles.has_value(); }
  void apply(Operation operation, const Scalar *r, Scalar *z) override {
    (operation == Operation::Plain ? triangles : transposed_triangles)->apply(r, z);
  }
  double flops() const override { return triangles->flops(); }

  Ordering ordering;
  std::optional<Triangles> triangles, transposed_triangles;

protected:
  Executor exec_;
};

} // namespace slant
