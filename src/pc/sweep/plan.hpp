// A preconditioner that ends in the sweep engine.
#pragma once

#include "pc/preconditioner.hpp"
#include "pc/sweep/triangles.hpp"

namespace slant {

// update() sets `ordering` and `triangles`, and drops `transposed_triangles`, which prepare_transpose() sets.
class SweepPlan : public Preconditioner {
public:
  bool has_transpose() const override { return transposed_triangles.has_value(); }
  void apply(Operation operation, const Scalar *r, Scalar *z) override {
    (operation == Operation::Plain ? triangles : transposed_triangles)->apply(r, z);
  }
  void smooth(Operator &matrix, const Scalar *b, Scalar *x, bool from_zero, Scalar *scratch) override {
    if (from_zero) return triangles->apply(b, x);
    matrix.apply(Operation::Plain, {x, b, scratch, -1});
    triangles->add_correction(scratch, x);
  }
  double flops() const override { return triangles->flops(); }

  Ordering ordering;
  std::optional<Triangles> triangles, transposed_triangles;
};

} // namespace slant
