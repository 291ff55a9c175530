// Picks a layout by counting the bytes that a product would read. Nothing is timed, so the choice repeats.
#pragma once

#include "mat/diagonal/dictionaries.hpp"
#include "mat/operator.hpp"

#include <string>

namespace slant {

// Bytes for each nonzero that a product reads, weighted by how well they can be read.
class CostModel {
public:
  CostModel(const Executor &exec, const ShortRows &matrix, int block, Count long_entries);

  Count short_entries() const { return short_entries_; }
  double csr() const;
  // With every diagonal stored in full.
  double uncompressed(const Layout &layout) const;
  double compressed(const Layout &layout, const Codings &codings, Count remainder) const;

private:
  double total(double diagonal_bytes, const Layout &layout, Count remainder) const;

  double entries_, rows_;
  Count short_entries_, long_entries_;
  double remainder_bytes_;
};

struct Choice {
  Format format; // neither Auto nor Csr: only the values can tell whether CSR is better
  Layout layout;
  std::string reason;
};

// Plans the wanted layout or, for Auto, the simplest one within 5% of the cheapest.
Choice choose_layout(const DiagonalRuns &found, int block, Index cols, Format wanted, const CostModel &cost);

// Two decimals.
std::string rounded(double value);

} // namespace slant
