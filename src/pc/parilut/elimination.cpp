#include "pc/parilut/elimination.hpp"

#include "core/ordered.hpp"
#include "core/reduce.hpp"
#include "sparse/rows.hpp"

namespace slant {
namespace {

// One row of new values for the pattern of `factors`.
struct NewRow {
  const Split &factors;
  Count i;
  Scalar *value;
  Team team;

  SLANT_HD void load(const Csr &matrix) const {
    team.share(factors.row(i), [&](CsrIndex e) {
      const CsrIndex k = find(matrix.column, matrix.row(i), factors.column[e]);
      value[e] = k < 0 ? Scalar(0) : matrix.value[k];
    });
    team.synchronize();
  }

  // Subtracts `factor` times the row of U that entry e refers to. It walks the shorter row and searches the longer.
  SLANT_HD void subtract(CsrIndex e, Scalar factor) const {
    const Index *const column = factors.column;
    const Span own{e + 1, factors.row_start[i + 1]}, other = factors.upper(column[e]);
    if (other.size() <= 4 * own.size() + team.size) {
      team.share(other, [&](CsrIndex k) {
        if (const CsrIndex at = find(column, own, column[k]); at >= 0) value[at] -= factor * factors.value[k];
      });
    } else {
      team.share(own, [&](CsrIndex at) {
        if (const CsrIndex k = find(column, other, column[at]); k >= 0) value[at] -= factor * factors.value[k];
      });
    }
    team.synchronize();
  }

  SLANT_HD Scalar inverse_pivot(CsrIndex e) const {
    return inverse_of_pivot(factors.value[factors.diagonal[factors.column[e]]]);
  }
};

} // namespace

OwnedSplit initial_factors(const Executor &exec, const Split &matrix) {
  OwnedSplit factors{{{exec, matrix.row_start, Count(matrix.rows) + 1},
                      {exec, matrix.column, matrix.entries},
                      {exec, matrix.value, matrix.entries}},
                     {exec, matrix.diagonal, matrix.rows}};
  Scalar *const value = factors.value.data();
  for_each_row(
      exec, matrix, SLANT_LAMBDA(Count i, Team team) {
        const NewRow row{matrix, i, value, team};
        team.share(matrix.lower(i), [&](CsrIndex e) { value[e] = value[e] * row.inverse_pivot(e); });
      });
  return factors;
}

Real iterate_fixed_point(const Executor &exec, const Csr &matrix, OwnedSplit &factors) {
  const Split old = factors.view();
  const Buffer<Scalar> old_values = std::exchange(factors.value, {exec, old.entries});
  Scalar *const value = factors.value.data();
  for_each_row(
      exec, old, SLANT_LAMBDA(Count i, Team team) {
        const NewRow row{old, i, value, team};
        row.load(matrix);
        for (CsrIndex e = old.row_start[i]; e < old.diagonal[i]; ++e) row.subtract(e, old.value[e]);
        team.share(old.lower(i), [&](CsrIndex e) { value[e] = value[e] * row.inverse_pivot(e); });
      });
  return largest_of(
      exec, old.entries, SLANT_LAMBDA(Count e) { return magnitude(value[e] - old.value[e]); });
}

void eliminate_exactly(const Executor &exec, const Csr &matrix, OwnedSplit &factors, const CsrIndex *order) {
  const Split f = factors.view();
  auto flags = Buffer<unsigned>::zeros(exec, f.rows);
  unsigned *const is_done = flags.data();
  Scalar *const value = factors.value.data();
  for_each_in_order(
      exec, f.rows, SLANT_LAMBDA(Count turn, Team team) {
        const Count i = order ? order[turn] : turn;
        const NewRow row{f, i, value, team};
        row.load(matrix);
        for (CsrIndex e = f.row_start[i]; e < f.diagonal[i]; ++e) {
          wait_for_flag(&is_done[f.column[e]]);
          const Scalar factor = value[e] * row.inverse_pivot(e);
          row.subtract(e, factor);
          if (team.lane == 0) value[e] = factor;
        }
        raise_flag(team, &is_done[i]);
      });
}

std::optional<Index> first_failed_row(const Executor &exec, const Split &factors) {
  const Count rows_from_failure = largest_of(
      exec, factors.rows, SLANT_LAMBDA(Count i) {
        bool is_sound = is_usable_pivot(factors.value[factors.diagonal[i]]);
        for (CsrIndex e = factors.row_start[i]; e < factors.row_start[i + 1]; ++e)
          is_sound &= is_finite(factors.value[e]);
        return is_sound ? 0 : factors.rows - i;
      });
  return rows_from_failure ? std::optional(Index(factors.rows - rows_from_failure)) : std::nullopt;
}

} // namespace slant
