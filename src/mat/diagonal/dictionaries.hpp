// Counts the distinct nonzero values on each diagonal, and gives each a code. Values are compared bit by bit.
#pragma once

#include "mat/diagonal/format.hpp"
#include "mat/diagonal/lists.hpp"

namespace slant {

// One hash set for each diagonal. Its operations are in dictionary_ops.hpp.
struct DictionariesView {
  using Key = unsigned long long; // zero marks an empty bucket

  struct Set {
    Index first_bucket, bucket_count; // a power of two
    Index dictionary, capacity;       // codes run from 1 to capacity
  };

  const Set *sets;
  Key *keys;
  std::uint8_t *codes; // of each bucket
  Scalar *dictionary;
  Index *sizes;             // of each set; past its capacity, a set stops counting
  Index *nonzero_remainder; // flag
  Index *missed;            // flag: packing met a value that the dictionaries lacked
};

struct Codings {
  std::vector<Coding> of_diagonal;
  bool keep_remainder = true; // false when every entry of the remainder is zero
};

class Dictionaries {
public:
  Dictionaries(const Executor &exec, const Layout &layout);

  // Counts the values of a fixed sample of rows.
  void sample(const ShortRows &matrix, const DiagonalListsView &lists);
  // What the values counted so far call for. `missed` tells whether packing met new values since the last call.
  Codings codings(bool *missed = nullptr);

  DictionariesView view();
  Index dictionary_of(Index diagonal) const { return sets_[diagonal].dictionary; }
  Buffer<Scalar> take_dictionary() { return std::move(dictionary_); }

private:
  Executor exec_;
  std::vector<DictionariesView::Set> sets_;
  Buffer<DictionariesView::Set> stored_sets_;
  Buffer<DictionariesView::Key> keys_;
  Buffer<std::uint8_t> codes_;
  Buffer<Scalar> dictionary_;
  Buffer<Index> counters_; // the sizes, then the two flags
};

} // namespace slant
