// A matrix in plain CSR, which suits any pattern and needs no packing.
#pragma once

#include "mat/long_rows/long_rows.hpp"
#include "mat/operator.hpp"
#include "sparse/graph.hpp"

namespace slant {

class CsrOperator final : public Operator {
public:
  CsrOperator(const Executor &exec, const Csr &matrix, bool borrows);

  void update(const Csr &matrix) override;
  void apply(const Product &product) override;

  Format format() const override { return Format::Csr; }
  Count bytes() const override { return copy_.bytes() + long_rows_.bytes(); }
  Description describe() const override { return {Format::Csr, 1, {}, {}}; }

private:
  Executor exec_;
  bool borrows_;
  OwnedCsr copy_;
  Csr view_;
  LongRows long_rows_;
};

} // namespace slant
