// Solves with a shared matrix by its LU factors, on the first rank's host. All of it is collective, and throws.
#pragma once

#include "distributed/share.hpp"
#include "pc/lu/pivoted_lu.hpp"

namespace slant::lu {

class Direct {
public:
  // Without a limit on the work, it takes a few minutes at most.
  Direct(const Executor &exec, Ranks &ranks, Index rows, std::optional<Count> most_multiplications);

  // For the same pattern. False, on some rank, if the factors would take too much memory or time.
  bool update(const Share &matrix);
  // r may be z. It waits.
  void apply(const Scalar *r, Scalar *z);
  // On the first rank.
  Count entries() const { return factors_ ? factors_->entries() : 0; }

private:
  OwnedBlockCsr collect(const Share &matrix) const;

  Executor exec_;
  Ranks &ranks_;
  Cost limit_;
  std::vector<Count> first_rows_; // of each rank, and then the number of all
  std::unique_ptr<Channel> to_first_;
  std::vector<Scalar> own_, whole_;
  std::optional<Order> order_;
  std::optional<Factors> factors_;
};

} // namespace slant::lu
