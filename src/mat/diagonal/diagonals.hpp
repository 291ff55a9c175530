// The values on a layout's diagonals, each diagonal in the coding that its values allow.
#pragma once

#include "mat/diagonal/dictionaries.hpp"

namespace slant {

class Diagonals {
public:
  // Where a member of the layout is stored.
  struct Target {
    Index slot, dictionary;
    Coding coding;
  };

  // Allocates the storage. `dictionaries` may be null if every diagonal varies.
  Diagonals(const Executor &exec, const Layout &layout, std::vector<Coding> codings, const Dictionaries *dictionaries);

  // Copies the values in. One that its diagonal's coding cannot hold is added to the dictionaries, which report the
  // miss.
  void fill(const ShortRows &matrix, const DiagonalListsView &lists, Dictionaries *dictionaries);
  void set_dictionary(Buffer<Scalar> dictionary) { dictionary_ = std::move(dictionary); }

  const std::vector<Coding> &codings() const { return codings_; }
  DiagonalsView view(Index rows, Index cols, const DiagonalListsView &lists) const;
  Count bytes() const;

private:
  Executor exec_;
  std::vector<Coding> codings_;
  Buffer<Target> targets_;
  Buffer<Segment> segments_;
  Buffer<TermRanges> ranges_;
  Buffer<Term> terms_;
  Buffer<Index> dense_offsets_;
  Buffer<Scalar> values_, dictionary_;
  Buffer<PanelMask> masks_;
  Buffer<std::uint8_t> codes_;
};

} // namespace slant
