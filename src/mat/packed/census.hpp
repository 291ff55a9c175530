// Counts the distinct nonzero values on each diagonal, and gives each a code. Values are compared bit by bit.
#pragma once

#include "mat/packed/format.hpp"
#include "mat/packed/lists.hpp"

namespace slant {

// One hash set for each diagonal. Its operations are in census_ops.hpp.
struct CensusView {
  using Key = unsigned long long; // zero marks an empty bucket

  struct Set {
    Index first_bucket, bucket_count; // a power of two
    Index dictionary, capacity;       // codes run from 1 to capacity
  };

  const Set *sets;
  Key *keys;
  std::uint8_t *codes; // of each bucket
  Scalar *dictionary;
  Index *sizes;         // of each set; past its capacity, a set stops counting
  Index *nonzero_stray; // flag
  Index *missed;        // flag: packing met a value that the census lacked
};

struct Codings {
  std::vector<Coding> of_diagonal;
  bool keep_strays = true; // false when every stray is zero
};

class Census {
public:
  Census(const Executor &exec, const Layout &layout);

  // Counts the values of a fixed sample of rows.
  void sample(const ShortRows &matrix, const ListsView &lists);
  // What the values counted so far call for. `missed` tells whether packing met new values since the last call.
  Codings codings(bool *missed = nullptr);

  CensusView view();
  Index dictionary_of(Index diagonal) const { return sets_[diagonal].dictionary; }
  Buffer<Scalar> take_dictionary() { return std::move(dictionary_); }

private:
  Executor exec_;
  std::vector<CensusView::Set> sets_;
  Buffer<CensusView::Set> stored_sets_;
  Buffer<CensusView::Key> keys_;
  Buffer<std::uint8_t> codes_;
  Buffer<Scalar> dictionary_;
  Buffer<Index> counters_; // the sizes, then the two flags
};

} // namespace slant
