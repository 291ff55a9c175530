// A matrix as diagonals, a remainder and long rows. Both matrix types pack into this, with 1 x 1 blocks for
// diaadaptive.
#pragma once

#include "mat/diagonal/diagonals.hpp"
#include "mat/diagonal/remainder.hpp"
#include "mat/diagonal/search.hpp"
#include "mat/long_rows/long_rows.hpp"

#include <optional>

namespace slant {

class DiagonalOperator final : public Operator {
public:
  // Analyses the pattern, which must have entries, in blocks of a known size. No packed array is allocated yet.
  DiagonalOperator(const Executor &exec, const Csr &csr, const OperatorSettings &settings, Rival rival);

  // It may find that the rival serves these values better. It then holds nothing, and must not be applied.
  void update(const Csr &csr) override;
  bool pays() const { return diagonals_.has_value(); }
  void apply(const Product &product) override;

  Format format() const override { return choice_.format; }
  Count bytes() const override;
  Description describe() const override;

private:
  bool can_beat_rival(double cost, const std::string &qualifier);
  bool pack_compressed(const ShortRows &matrix);
  void pack_uncompressed(const ShortRows &matrix);
  bool arrange(const Codings &codings, const Dictionaries *dictionaries);

  Executor exec_;
  Index rows_, cols_;
  OperatorSettings settings_;
  Choice choice_{Format::Csr, {}, {}};
  Rival rival_;
  std::string reason_for_rival_;
  Count remainder_entries_ = 0;
  bool keep_remainder_ = true;

  LongRows long_rows_;
  CostModel cost_;
  // Set by the analysis, if some values could make diagonals pay.
  std::optional<DiagonalLists> lists_;
  // Set by packing, unless the values call for the rival.
  std::optional<Diagonals> diagonals_;
  std::optional<Remainder> remainder_;
};

} // namespace slant
