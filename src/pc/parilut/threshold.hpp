// Brings factors back to their budget of entries.
#pragma once

#include "pc/parilut/rank.hpp"
#include "pc/parilut/split.hpp"

namespace slant {

Tally count_entries(const Executor &exec, const Split &factors);

// The keys of all entries, from which cutoffs can be chosen.
class Ranking {
public:
  Ranking(const Executor &exec, const Split &factors);

  // The lowest that keep at most `budget` entries, which must have room for the diagonal.
  Cutoffs cutoffs_for(Tally budget) const;

private:
  Executor exec_;
  Tally entries_;
  Buffer<Key> keys_;
};

OwnedSplit filtered(const Executor &exec, const Split &factors, Cutoffs cutoffs);

// Factors without values, whose L has the mirror image of this U's pattern.
OwnedSplit mirrored(const Executor &exec, const Split &factors);

} // namespace slant
