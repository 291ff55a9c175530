#include "pc/parilut/candidates.hpp"

#include "core/error.hpp"
#include "core/reduce.hpp"
#include "pc/parilut/kernels.hpp"
#include "pc/parilut/threshold.hpp"
#include "sparse/blocks.hpp"

namespace slant {
namespace {

// The rows that are searched: all, or an even sample. They are sorted by bin.
class BinnedRows {
public:
  BinnedRows(const Executor &exec, const Search &search, Count count) : exec_(exec) { bin(search, count); }

  void run(const Search &search) const {
    for (int b = 0; b <= kMergeBins; ++b) {
      const Rows rows{rows_.data() + first_[b], first_[b + 1] - first_[b]};
      if (rows.count > 0)
        b < kMergeBins ? SLANT_RUN(exec_, merge_rows, search, rows, b) : sort_rows(exec_, search, rows);
    }
  }

  // The constructor's work, which nvcc wants in a public function.
  void bin(const Search &s, Count count) {
    constexpr int kLeast = kMostLists[0], kMost = kMostLists[kMergeBins - 1];
    const bool has_dense_rows =
        largest_of(
            exec_, s.factors.rows, SLANT_LAMBDA(Count k) { return s.factors.upper(k).size(); }) > s.dense_length;
    const bool is_one_bin = !exec_.on_device(); // a core does best to take the rows in their order
    auto keys = tabulate<Key>(
        exec_, count, SLANT_LAMBDA(Count r) {
          const Count i = sampled_row(r, count, s.factors.rows);
          const Span lower = s.factors.lower(i);
          bool is_sorted = lower.size() >= kMost;
          for (CsrIndex k = lower.begin; has_dense_rows && !is_sorted && k < lower.end; ++k)
            is_sorted = s.is_dense(s.factors.column[k], i);
          int b = 0;
          while (!is_one_bin && b < kMergeBins - 1 && lower.size() >= kLeast << b) ++b;
          return is_sorted ? kMergeBins : b;
        });
    rows_ = sort_keys(exec_, keys, bits_below(kMergeBins + 1));
    CsrIndex *const row = rows_.data();
    for_each(
        exec_, count, SLANT_LAMBDA(Count r) { row[r] = CsrIndex(sampled_row(row[r], count, s.factors.rows)); });
    const Key *const sorted = keys.data();
    const auto first = tabulate<CsrIndex>(
        exec_, kMergeBins + 2, SLANT_LAMBDA(Count b) {
          return lower_bound(sorted, {0, CsrIndex(count)}, Key(b));
        });
    first_ = first.to_host();
  }

private:
  Executor exec_;
  Buffer<CsrIndex> rows_;
  std::vector<CsrIndex> first_;
};

Buffer<Scalar> invert_pivots(const Executor &exec, const Split &factors) {
  return tabulate<Scalar>(
      exec, factors.rows, SLANT_LAMBDA(Count i) { return inverse_of_pivot(factors.value[factors.diagonal[i]]); });
}

Search search_in(const Csr &matrix, const Split &factors, const FillRestrictions &restrictions,
                 const Buffer<Scalar> &inverse_pivots) {
  Search search{};
  search.matrix = matrix;
  search.factors = factors;
  search.inverse_pivot = inverse_pivots.data();
  search.restriction = restrictions.by_domain.data();
  search.domain = restrictions.domain.data();
  search.dense_length = ShortRows(factors).limit;
  search.cutoffs = Cutoffs::lowest();
  return search;
}

// What the search's cutoffs keep of each row. Rows that are not searched keep nothing.
struct KeptCounts {
  Buffer<Kept> by_row;
  Tally total;
};

KeptCounts count_kept(const Executor &exec, Search search, const BinnedRows &rows) {
  auto by_row = Buffer<Kept>::zeros(exec, search.factors.rows);
  const Kept *const kept = search.kept = by_row.data();
  search.job = Search::Job::CountKept;
  rows.run(search);
  const Tally total = sum_of(
      exec, by_row.size(), SLANT_LAMBDA(Count i) {
        return Tally{{kept[i].lower, kept[i].upper}};
      });
  return {std::move(by_row), total};
}

OwnedSplit write_kept(const Executor &exec, Search search, const BinnedRows &rows, const KeptCounts &counts) {
  if (const Count entries = counts.total.of[kLower] + counts.total.of[kUpper];
      entries >= std::numeric_limits<Index>::max())
    throw Error(Error::Cause::TooLarge, "the factors would need " + std::to_string(entries) +
                                            " entries on one rank, but the limit is 2^31; lower the fill");
  const Kept *const kept = counts.by_row.data();
  Offsets offsets = offsets_of(
      exec, search.factors.rows, SLANT_LAMBDA(Count i) { return kept[i].lower + kept[i].upper; });
  OwnedSplit result{{std::move(offsets.start), {exec, offsets.total}, {exec, offsets.total}}, {}};
  const CsrIndex *const start = search.start = result.row_start.data();
  result.diagonal = tabulate<CsrIndex>(
      exec, search.factors.rows, SLANT_LAMBDA(Count i) { return start[i] + kept[i].lower; });
  search.column = result.column.data();
  search.value = result.value.data();
  search.job = Search::Job::Write;
  rows.run(search);
  return result;
}

// Looks for a cutoff that keeps between one and one and a half budgets of one side.
class Bracket {
public:
  // `fixed` of the entries are kept by any cutoff.
  Bracket(Side side, Count budget, Count fixed)
      : budget_(budget), fixed_(fixed), lowest_(Cutoffs::lowest().of[side]), low_(lowest_),
        high_(lowest_ | ~Key(0) >> 1) {}

  bool is_settled() const { return is_settled_; }
  // What a sample of this share of the rows should keep.
  Count aim(double share) const { return Count(std::ceil(share * (double(fixed_) + aim_ * double(budget_ - fixed_)))); }

  // Bisects once samples have misled it a few times.
  Key next(Key suggested) {
    constexpr int kSuggestions = 3;
    const bool trusts = attempts_++ < kSuggestions && suggested >= low_ && suggested < high_;
    if (!is_settled_) cutoff_ = trusts ? suggested : low_ + (high_ - low_) / 2;
    return cutoff_;
  }

  void record(Count kept) {
    constexpr Count kSlack = 1024;
    const bool too_few = kept < budget_ && cutoff_ > lowest_;
    const bool too_many = kept > budget_ + budget_ / 2 + kSlack && cutoff_ + 1 < high_;
    if (too_few) high_ = cutoff_;
    if (too_many) low_ = cutoff_;
    is_settled_ = !too_few && !too_many;
    aim_ *= std::min(kAim * double(budget_ - fixed_) / double(std::max<Count>(kept - fixed_, 1)), 10.0);
  }

private:
  static constexpr double kAim = 1.2;

  Count budget_, fixed_;
  Key lowest_, low_, high_, cutoff_ = 0;
  double aim_ = kAim;
  int attempts_ = 0;
  bool is_settled_ = false;
};

Count sample_size(Count rows) { return std::min(rows, std::clamp<Count>(rows / 32, 128, 4096)); }

// The other rows are empty.
OwnedSplit sample_candidates(const Executor &exec, const Search &search, Count sampled) {
  const BinnedRows sample(exec, search, sampled);
  return write_kept(exec, search, sample, count_kept(exec, search, sample));
}

} // namespace

OwnedSplit find_candidates(const Executor &exec, const Csr &matrix, const Split &factors,
                           const FillRestrictions &restrictions, Tally budget) {
  const Count n = factors.rows, sampled = sample_size(n);
  const double share = double(sampled) / double(std::max<Count>(n, 1));
  const Buffer<Scalar> inverse_pivots = invert_pivots(exec, factors);
  Search search = search_in(matrix, factors, restrictions, inverse_pivots);
  const Ranking sample(exec, sample_candidates(exec, search, sampled).view());
  const BinnedRows rows(exec, search, n);
  Bracket lower(kLower, budget.of[kLower], 0), upper(kUpper, budget.of[kUpper], n);
  for (;;) {
    const Cutoffs suggested = sample.cutoffs_for({{lower.aim(share), std::max(sampled, upper.aim(share))}});
    search.cutoffs = {{lower.next(suggested.of[kLower]), upper.next(suggested.of[kUpper])}};
    const KeptCounts counts = count_kept(exec, search, rows);
    lower.record(counts.total.of[kLower]);
    upper.record(counts.total.of[kUpper]);
    if (lower.is_settled() && upper.is_settled()) return write_kept(exec, search, rows, counts);
  }
}

Real regret(const Executor &exec, const Csr &matrix, const Split &factors, const FillRestrictions &restrictions,
            Tally budget) {
  const Count n = factors.rows, sampled = sample_size(n);
  const auto share_of = [&](Count count) {
    return Count(double(count) * double(sampled) / double(std::max<Count>(n, 1)));
  };
  const Buffer<Scalar> inverse_pivots = invert_pivots(exec, factors);
  const OwnedSplit sample = sample_candidates(exec, search_in(matrix, factors, restrictions, inverse_pivots), sampled);
  const Split all = sample.view();
  const Cutoffs best =
      Ranking(exec, all).cutoffs_for({{share_of(budget.of[kLower]), std::max(sampled, share_of(budget.of[kUpper]))}});
  const auto left_out = sum_of(
      exec, n, SLANT_LAMBDA(Count i) {
        Totals<Real, 2> squares{};
        for (CsrIndex k = all.row_start[i]; k < all.row_start[i + 1]; ++k) {
          if (find(factors.column, factors.row(i), all.column[k]) < 0) squares.of[0] += squared_magnitude(all.value[k]);
          if (!best.keeps(key_of(i, all.column[k], all.value[k]))) squares.of[1] += squared_magnitude(all.value[k]);
        }
        return squares;
      });
  const Real negligible = Real(sampled) * std::numeric_limits<Real>::epsilon();
  return n == 0 ? 1 : std::sqrt((left_out[0] + negligible) / (left_out[1] + negligible));
}

Real relative_residual(const Executor &exec, const Csr &matrix, const Split &factors,
                       const FillRestrictions &restrictions) {
  Buffer<Real> by_row(exec, factors.rows);
  Search search = search_in(matrix, factors, restrictions, {});
  const Real *const squares = search.squares = by_row.data();
  search.job = Search::Job::Measure;
  BinnedRows(exec, search, factors.rows).run(search);
  const Real residual = sum_of(
      exec, factors.rows, SLANT_LAMBDA(Count i) { return squares[i]; });
  const Real size = sum_of(
      exec, matrix.entries, SLANT_LAMBDA(Count k) { return squared_magnitude(matrix.value[k]); });
  return size > 0 ? std::sqrt(residual / size) : 0;
}

} // namespace slant
