#include "pc/amg/links.hpp"

#include "core/reduce.hpp"
#include "pc/amg/strength.hpp"
#include "sparse/rows.hpp"

#include <limits>

namespace slant::amg {
namespace {

// A point is live if its attracting links outweigh this share of its diagonal: Notay, "An aggregation-based algebraic
// multigrid method", Electron. Trans. Numer. Anal. 37, 2010. If repelling links counted too, an island of high
// conductivity could join a foreign aggregate.
constexpr Real kLeastAttraction = 0.2;

enum LinkTotal { kWeight, kRepelling, kLinks, kStrong, kAll };

Buffer<Scalar> traces_of(const Executor &exec, const BlockCsr &matrix, int fields) {
  Buffer<Scalar> traces(exec, matrix.pattern.entries);
  Scalar *const trace = traces.data();
  for_each_row(
      exec, matrix.pattern, SLANT_LAMBDA(Count i, Team team) {
        const Span row = matrix.pattern.row(i);
        team.share(row, [&](CsrIndex k) {
          Scalar sum = 0;
          for (int f = 0; f < fields; ++f) sum += matrix.value[matrix.block(row, k)(f, f)];
          trace[k] = sum;
        });
      });
  return traces;
}

// Returns whether any point is live.
bool survey_points(const Executor &exec, const ShortRows &traces, Scalar *orientation, Real *diagonal, Real *excess,
                   bool *is_live) {
  auto flag = Buffer<int>::zeros(exec, 1);
  int *const any_live = flag.data();
  for_each_row(
      exec, traces, SLANT_LAMBDA(Count i, Team team) {
        const Span row = traces.short_row(i);
        const CsrIndex middle = find(traces.column, traces.row(i), i, row.size() / 2);
        const Scalar own = middle < 0 ? Scalar(0) : traces.value[middle];
        const Scalar inverse_sign = is_zero(own) ? own : quotient(conjugate(own), magnitude(own));
        Real total = 0, attraction = 0;
        team.share(row, [&](CsrIndex k) {
          const Real weight = k == middle ? 0 : -real_part(inverse_sign * traces.value[k]);
          total += weight;
          attraction += std::max(weight, Real(0));
        });
        total = team.sum(total), attraction = team.sum(attraction);
        if (team.lane > 0) return;
        orientation[i] = inverse_sign;
        diagonal[i] = magnitude(own);
        excess[i] = magnitude(own) - total;
        is_live[i] = attraction > kLeastAttraction * magnitude(own);
        if (is_live[i] && !*any_live) *any_live = 1;
      });
  return fetch(exec, any_live);
}

// Calls visit(column, value in a, value in b) for the columns that either has in row i, ascending.
template <class Visit>
SLANT_HD void visit_both(const ShortRows &a, const Csr &b, Count i, const Visit &visit) {
  if (a.is_long(i)) return;
  for (Span x = a.row(i), y = b.row(i); x.size() > 0 || y.size() > 0;) {
    const bool in_a = x.size() > 0 && (y.size() == 0 || a.column[x.begin] <= b.column[y.begin]);
    const bool in_b = y.size() > 0 && (x.size() == 0 || b.column[y.begin] <= a.column[x.begin]);
    visit(in_a ? a.column[x.begin] : b.column[y.begin], in_a ? a.value[x.begin] : Scalar(0),
          in_b ? b.value[y.begin] : Scalar(0));
    x.begin += in_a, y.begin += in_b;
  }
}

} // namespace

OwnedLinks::OwnedLinks(const Executor &exec, const BlockCsr &matrix, const Halo &halo, int fields)
    : trace_values_(matrix.height > 1 ? traces_of(exec, matrix, fields) : Buffer<Scalar>()),
      bordered_(matrix.pattern.with_values(matrix.height > 1 ? trace_values_.data() : matrix.value)),
      traces_(first_rows(exec, bordered_, halo.points().owned())), orientation_(exec, bordered_.rows),
      diagonal_(exec, bordered_.rows), excess_(exec, traces_.rows), is_live_(exec, bordered_.rows),
      has_live_points_(survey_points(exec, without_dense_rows(traces_), orientation_.data(), diagonal_.data(),
                                     excess_.data(), is_live_.data())) {
  halo.fill(orientation_.data());
  halo.fill(diagonal_.data());
  halo.fill(is_live_.data());
}

OwnedBlockCsr mean_of_both_ways(const Executor &exec, const Links &links, const Csr &flipped) {
  const ShortRows traces = without_dense_rows(links.traces);
  check_entries(2 * traces.entries);
  Buffer<CsrIndex> lengths = tabulate<CsrIndex>(
      exec, Count(traces.rows) + 1, SLANT_LAMBDA(Count i) {
        CsrIndex length = 0;
        if (i < traces.rows) visit_both(traces, flipped, i, [&](Index, Scalar, Scalar) { ++length; });
        return length;
      });
  Pattern pattern = pattern_with_lengths(exec, std::move(lengths), traces.cols);
  const CsrIndex *const start = pattern.row_start.data();
  Index *const column = pattern.column.data();
  OwnedBlockCsr mean(exec, shared(std::move(pattern)));
  Scalar *const value = mean.value.data();
  for_each(
      exec, traces.rows, SLANT_LAMBDA(Count i) {
        CsrIndex next = start[i];
        visit_both(traces, flipped, i, [&](Index j, Scalar forth, Scalar back) {
          column[next] = j;
          value[next++] = (forth + back * links.orientation[j] * conjugate(links.orientation[i])) * Real(0.5);
        });
      });
  return mean;
}

OwnedBlockCsr strong_part(const Executor &exec, const Links &links, Real strength) {
  const Csr traces = links.traces;
  Buffer<CsrIndex> lengths(exec, Count(traces.rows) + 1);
  CsrIndex *const length = lengths.data();
  for_each_row(
      exec, traces, SLANT_LAMBDA(Count i, Team team) {
        const Span row = live_row(links, i);
        const Real bar = strength * strongest_link(links, i, team);
        CsrIndex count = 0;
        team.share(row, [&](CsrIndex k) { count += traces.column[k] == i || reaches(links.weight(i, k), bar); });
        count = team.sum(count);
        if (team.lane == 0) length[i] = count;
      });
  Pattern pattern = pattern_with_lengths(exec, std::move(lengths), traces.cols);
  const CsrIndex *const start = pattern.row_start.data();
  Index *const column = pattern.column.data();
  OwnedBlockCsr strong(exec, shared(std::move(pattern)));
  Scalar *const value = strong.value.data();
  for_each_row(
      exec, traces, SLANT_LAMBDA(Count i, Team team) {
        const Span row = live_row(links, i);
        const Real bar = strength * strongest_link(links, i, team);
        Real total = 0, all = 0;
        team.share(row, [&](CsrIndex k) {
          const Real weight = links.weight(i, k);
          total += reaches(weight, bar) ? weight : 0, all += weight;
        });
        total = team.sum(total), all = team.sum(all);
        const Real excess = std::max(std::min(links.excess[i], links.diagonal[i] - all), Real(0));
        const Real norm = 2 * total + excess, scale = norm > 0 ? 1 / norm : 0;
        team.compact(
            row, start[i], [&](CsrIndex k) { return traces.column[k] == i || reaches(links.weight(i, k), bar); },
            [&](CsrIndex k, CsrIndex out) {
              column[out] = traces.column[k];
              value[out] = scale * (traces.column[k] == i ? total + excess : -links.weight(i, k));
            });
      });
  return strong;
}

Symmetry symmetry_of(const Executor &exec, Ranks &ranks, const BlockCsr &matrix, const Links &links) {
  const Real tolerance = std::sqrt(std::numeric_limits<Real>::epsilon());
  const Csr pattern = matrix.pattern;
  auto flags = Buffer<int>::zeros(exec, 2);
  int *const is_unsymmetric = flags.data(), *const is_not_hermitian = flags.data() + 1;
  for_each_row(
      exec, pattern, SLANT_LAMBDA(Count i, Team team) {
        if (*is_unsymmetric && *is_not_hermitian) return;
        const Span row = live_row(links, i);
        team.share(row, [&](CsrIndex k) {
          const Index j = pattern.column[k];
          if (!links.is_live[j]) return;
          const Span other = pattern.row(j);
          const CsrIndex mirror = find(pattern.column, other, i, row.end - 1 - k);
          if (j > i && mirror >= 0 && !links.is_ghost(j)) return; // the pair is compared once
          const Real noise = tolerance * std::min(links.diagonal[i], links.diagonal[j]);
          for (int r = 0; r < matrix.height; ++r)
            for (int c = 0; c < matrix.width; ++c) {
              const Scalar forth = matrix.value[matrix.block(row, k)(r, c)];
              const Scalar back = mirror < 0 ? Scalar(0) : matrix.value[matrix.block(other, mirror)(c, r)];
              if (magnitude(forth - back) > noise) *is_unsymmetric = 1;
              if (magnitude(forth - conjugate(back)) > noise) *is_not_hermitian = 1;
            }
        });
      });
  const std::vector<int> found = flags.to_host();
  const auto [unsymmetric, not_hermitian] = ranks.totals(found[0], found[1]);
  return not_hermitian == 0 ? Symmetry::Hermitian : unsymmetric == 0 ? Symmetry::ComplexSymmetric : Symmetry::None;
}

LinkStatistics statistics_of(const Executor &exec, Ranks &ranks, const Links &links, Real strength, Symmetry symmetry) {
  const Totals<Real, kAll> own = sum_of(
      exec, links.traces.rows, SLANT_LAMBDA(Count i) {
        const Span row = live_row(links, i);
        Real strongest = 0;
        for (CsrIndex k = row.begin; k < row.end; ++k) strongest = std::max(strongest, links.weight(i, k));
        Totals<Real, kAll> sums{};
        for (CsrIndex k = row.begin; k < row.end; ++k) {
          const Real weight = links.weight(i, k);
          const Real unsymmetric = symmetry == Symmetry::None ? std::abs(weight - links.reverse_weight(i, k)) / 2 : 0;
          sums.of[kWeight] += std::abs(weight);
          sums.of[kRepelling] += std::max(-weight, Real(0)) - unsymmetric;
          sums.of[kLinks] += Real(weight != 0);
          sums.of[kStrong] += Real(reaches(weight, strength * strongest));
        }
        return sums;
      });
  const auto [repelling, weight, strong, all] = ranks.totals(own[kRepelling], own[kWeight], own[kStrong], own[kLinks]);
  return {Real(repelling / weight), Real(strong / all)};
}

} // namespace slant::amg
