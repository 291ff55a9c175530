// One rank's matrix in packed form: diagonals, a remainder and long rows. Both matrix types are this class, with
// 1 x 1 blocks for diaadaptive.
#pragma once

#include "mat/diagonal/diagonals.hpp"
#include "mat/diagonal/long_rows.hpp"
#include "mat/diagonal/remainder.hpp"
#include "mat/diagonal/search.hpp"

#include <optional>

namespace slant {

struct PackSettings {
  static constexpr int kDetectBlock = 0, kLargestBlock = 4096;

  Format format = Format::Auto;
  int block = 1;
  bool compress = true;

  bool operator==(const PackSettings &other) const {
    return format == other.format && block == other.block && compress == other.compress;
  }
};

class PackedMatrix {
public:
  // Analyses the pattern, which must be in the executor's memory. No packed array is allocated yet.
  PackedMatrix(const Executor &exec, const Csr &csr, const PackSettings &settings);

  // Packs the values of a matrix with that pattern. It may find that CSR serves them better.
  void pack(const Csr &csr);

  // Requires format() != Format::Csr.
  void multiply(Operation operation, const Product &product);

  Format format() const { return diagonals_ ? choice_.format : Format::Csr; }
  int block() const { return choice_.layout.block; }
  Count bytes() const;
  const std::string &reason() const { return diagonals_ ? choice_.reason : reason_for_csr_; }
  std::string contents() const;

private:
  bool pack_compressed(const ShortRows &matrix);
  void pack_uncompressed(const ShortRows &matrix);
  bool arrange(const Codings &codings, const Dictionaries *dictionaries);

  Executor exec_;
  Index rows_, cols_;
  PackSettings settings_;
  Choice choice_{Format::Csr, {}, {}};
  std::string reason_for_csr_;
  Count remainder_entries_ = 0;
  bool keep_remainder_ = true;

  // Set by the analysis, unless the pattern alone calls for CSR.
  std::optional<CostModel> cost_;
  std::optional<DiagonalLists> lists_;
  std::optional<LongRows> long_rows_;
  // Set by packing, unless the values call for CSR.
  std::optional<Diagonals> diagonals_;
  std::optional<Remainder> remainder_;
};

} // namespace slant
