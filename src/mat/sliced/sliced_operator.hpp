// A matrix of any pattern in slices, with its long rows apart.
#pragma once

#include "mat/long_rows/long_rows.hpp"
#include "mat/operator.hpp"
#include "mat/sliced/values.hpp"

#include <optional>

namespace slant {

// What slices would make of a matrix whose blocks have this size. It waits for queued work if they are not 1 x 1.
struct SlicedEstimate {
  int block; // a divisor of the matrix's, and 1 unless such blocks are well filled
  double bytes_per_entry;
};
SlicedEstimate estimate_slices(const Executor &exec, const Csr &matrix, int block, Precision precision);

class SlicedOperator final : public Operator {
public:
  // Analyses the pattern. `block` is from estimate_slices(). Without a shape, it takes what suits the executor.
  SlicedOperator(const Executor &exec, const Csr &matrix, int block, Precision precision,
                 std::optional<SliceShape> shape = {});

  void update(const Csr &matrix) override;
  void apply(const Product &product) override;

  Format format() const override { return Format::Sliced; }
  Count bytes() const override;
  Description describe() const override;

private:
  Executor exec_;
  int block_;
  Precision wanted_precision_;
  Count blocks_ = 0;
  LongRows long_rows_;
  std::optional<Slices> slices_;
  std::optional<SlicedValues> values_;
};

} // namespace slant
