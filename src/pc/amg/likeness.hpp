// Remembers roughly what a matrix was like, in a byte for each entry and each row: the share that the entry, or the
// row's sum, has in the row's 1-norm. Those shares are all that aggregates and transfers depend on.
#pragma once

#include "core/buffer.hpp"
#include "sparse/csr.hpp"

namespace slant::amg {

class Likeness {
public:
  Likeness(const Executor &exec, const Csr &matrix);

  // For the same pattern. It is false if a share has changed by more than about a half, and more than about 1/200.
  bool resembles(const Csr &matrix) const;
  Count bytes() const { return grades_.bytes(); }

private:
  Executor exec_;
  Buffer<std::int8_t> grades_; // the entries', and then the rows'
};

} // namespace slant::amg
