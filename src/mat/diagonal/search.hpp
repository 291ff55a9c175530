// Picks a layout by counting the bytes that a product would read. Nothing is timed, so the choice repeats.
#pragma once

#include "mat/diagonal/dictionaries.hpp"
#include "mat/operator.hpp"

#include <string>

namespace slant {

// The format that takes over where diagonals do not pay, and its cost.
struct Rival {
  Format format;
  double cost;
};

// What a slot of each coding costs, in values read.
struct SlotWeights {
  double varying, constant, coded;

  double operator[](Coding coding) const {
    if (coding == Coding::Dropped) return 0;
    return coding == Coding::Varying ? varying : coding == Coding::Constant ? constant : coded;
  }
};

// Bytes for each nonzero that a product reads, weighted by how well they can be read.
class CostModel {
public:
  CostModel(const Executor &exec, const ShortRows &matrix, int block, Count long_entries);

  Count short_entries() const { return short_entries_; }
  // Were all that was found constant, and stored without padding. The remainder counts for a little more, since a
  // slight gain would not repay the planning.
  double at_best(const DiagonalRuns &found) const;
  // With every diagonal stored in full.
  double uncompressed(const Layout &layout) const;
  double compressed(const Layout &layout, const Codings &codings, Count remainder) const;

private:
  double total(double diagonal_bytes, const Layout &layout, Count remainder) const;

  double entries_;
  Count short_entries_, long_entries_;
  double remainder_bytes_;
  SlotWeights weights_{};
};

struct Choice {
  Format format; // one with diagonals, or Indexed: only the values can tell whether the rival is better
  Layout layout;
  std::string reason;
};

// Plans the wanted layout or, for Auto, the simplest one within 5% of the cheapest.
Choice choose_layout(const DiagonalRuns &found, int block, Index cols, Format wanted, const CostModel &cost,
                     Rival rival);

// Two decimals.
std::string rounded(double value);

} // namespace slant
