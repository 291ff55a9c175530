#include "pc/amg/modes.hpp"

#include "core/dispatch.hpp"
#include "core/team.hpp"
#include "sparse/transpose.hpp"

#include <limits>

namespace slant::amg {
namespace {

// Modified Gram-Schmidt on each aggregate. q has the rows of the points that `members` lists, in the order of `start`.
// It leaves Q there, and R, which must start as zero, in r.
void orthonormalise(const Executor &exec, const Csr &members, const CsrIndex *start, int block, int count, Scalar *q,
                    Scalar *r) {
  const Real dependent = std::sqrt(std::numeric_limits<Real>::epsilon());
  for_each_team(
      exec, members.rows, team_size_for(members.entries * block, members.rows), SLANT_LAMBDA(Count a, Team team) {
        const Span points = members.row(a), rows{0, points.size() * block};
        const auto at = [&](CsrIndex row, int mode) -> Scalar & {
          return q[(Count(start[members.column[points.begin + row / block]]) * block + row % block) * count + mode];
        };
        const auto dot = [&](int left, int right) {
          Scalar sum = 0;
          team.share(rows, [&](CsrIndex row) { sum += conjugate(at(row, left)) * at(row, right); });
          return team.sum(sum);
        };
        for (int j = 0; j < count; ++j) {
          const Real before = std::sqrt(real_part(dot(j, j)));
          for (int i = 0; i < j; ++i) {
            const Scalar overlap = dot(i, j);
            team.share(rows, [&](CsrIndex row) { at(row, j) -= overlap * at(row, i); });
            if (team.lane == 0) r[(a * count + i) * count + j] = overlap;
          }
          const Real norm = std::sqrt(real_part(dot(j, j))), scale = norm > dependent * before ? 1 / norm : 0;
          team.share(rows, [&](CsrIndex row) { at(row, j) = at(row, j) * scale; });
          if (team.lane == 0 && scale > 0) r[(a * count + j) * count + j] = norm;
        }
      });
}

// Replaces the row x by x G^-1, where G is Hermitian and semidefinite and only its upper triangle is given. Directions
// in which G vanishes get zero.
template <int N>
SLANT_HD void divide_by_gram(Scalar (&gram)[N][N], Scalar (&x)[N]) {
  Real inverse[N];
  for (int k = 0; k < N; ++k) inverse[k] = 500 * std::numeric_limits<Real>::epsilon() * real_part(gram[k][k]);
  for (int k = 0; k < N; ++k) {
    inverse[k] = real_part(gram[k][k]) > inverse[k] ? 1 / real_part(gram[k][k]) : 0;
    for (int c = k + 1; c < N; ++c) {
      const Scalar factor = gram[k][c] * inverse[k];
      x[c] -= x[k] * factor;
      for (int r = k + 1; r <= c; ++r) gram[r][c] -= conjugate(gram[k][r]) * factor;
    }
  }
  for (int k = N - 1; k >= 0; --k) {
    for (int c = k + 1; c < N; ++c) x[k] -= x[c] * conjugate(gram[k][c]);
    x[k] = x[k] * inverse[k];
  }
}

// Each row gains d (B' B)^-1 B', where B has the coarse modes of its kept blocks, and d is what its others gave.
template <int N>
void confine_rows(const Executor &exec, const BlockCsr &full, const Scalar *modes, OwnedBlockCsr &result) {
  const BlockCsr kept = result.view();
  Scalar *const value = result.value.data();
  for_each(
      exec, full.rows(), SLANT_LAMBDA(Count t) {
        const Index i = Index(t) / full.height, r = Index(t) % full.height;
        const Span full_row = full.pattern.row(i), row = kept.pattern.row(i);
        const auto mode = [&](Index aggregate, int q, int m) { return modes[(Count(aggregate) * N + q) * N + m]; };
        Scalar lost[N] = {}, gram[N][N] = {};
        for (CsrIndex k = full_row.begin; k < full_row.end; ++k) {
          const Index a = full.pattern.column[k];
          const bool is_kept = find(kept.pattern.column, row, a) >= 0;
          for (int q = 0; q < N; ++q) // B is upper triangular
            for (int m = q; m < N; ++m) {
              if (!is_kept) lost[m] += full.value[full.block(full_row, k)(r, q)] * mode(a, q, m);
              else
                for (int l = q; l <= m; ++l) gram[l][m] += conjugate(mode(a, q, l)) * mode(a, q, m);
            }
        }
        divide_by_gram(gram, lost);
        for (CsrIndex k = row.begin; k < row.end; ++k) {
          const Index a = kept.pattern.column[k];
          const auto from = full.block(full_row, lower_bound(full.pattern.column, full_row, a));
          for (int q = 0; q < N; ++q) {
            Scalar sum = full.value[from(r, q)];
            for (int m = q; m < N; ++m) sum += lost[m] * conjugate(mode(a, q, m));
            value[kept.block(row, k)(r, q)] = sum;
          }
        }
      });
}

} // namespace

void set_mode(const Executor &exec, int which, const Scalar *vector, Modes &modes) {
  const int count = modes.count;
  Scalar *const value = modes.value.data();
  for_each(
      exec, modes.value.size() / count,
      SLANT_LAMBDA(Count i) { value[i * count + which] = vector ? vector[i] : Scalar(1); });
}

Tentative tentative(const Context &context, const Aggregates &aggregates, int block, const Modes &modes) {
  const Executor &exec = context.exec;
  const Csr pattern = aggregates.pattern->view();
  const Numbering points(context.ranks.own(), pattern.rows);
  if (modes.count == 0)
    return {{on_each_field(exec, ones_on(exec, aggregates.pattern), block), points, aggregates.coarse}, {}};

  const int each = block * modes.count;
  Distributed t{{exec, aggregates.pattern, block, modes.count}, points, aggregates.coarse};
  const Scalar *const fine = modes.value.data();
  Scalar *const q = t.local.value.data();
  for_each(
      exec, modes.value.size(), SLANT_LAMBDA(Count k) {
        if (const Span row = pattern.row(k / each); row.size() > 0) q[Count(row.begin) * each + k % each] = fine[k];
      });

  t = redistributed(exec, context.ranks, std::move(t), Owners::OfColumns);
  const Csr whole_columns = t.local.pattern->view();
  Modes coarse{modes.count, Buffer<Scalar>::zeros(exec, Count(whole_columns.cols) * modes.count * modes.count)};
  orthonormalise(exec, Transpose(exec, whole_columns).pattern(), whole_columns.row_start, block, modes.count,
                 t.local.value.data(), coarse.value.data());
  return {redistributed(exec, context.ranks, std::move(t), Owners::OfRows), std::move(coarse)};
}

OwnedBlockCsr on_each_field(const Executor &exec, OwnedBlockCsr matrix, int block) {
  if (block == 1) return matrix;
  OwnedBlockCsr result(exec, matrix.pattern, block, block);
  const BlockCsr blocks = result.view();
  const Scalar *const entry = matrix.value.data();
  Scalar *const value = result.value.data();
  for_each(
      exec, blocks.rows(), SLANT_LAMBDA(Count t) {
        const Span row = blocks.pattern.row(t / block);
        const auto r = int(t % block);
        for (CsrIndex k = row.begin; k < row.end; ++k)
          for (int c = 0; c < block; ++c) value[blocks.block(row, k)(r, c)] = r == c ? entry[k] : Scalar(0);
      });
  return result;
}

OwnedBlockCsr confined(const Executor &exec, const BlockCsr &prolongator, SharedPattern kept, const Modes &coarse) {
  OwnedBlockCsr result(exec, std::move(kept), prolongator.height, prolongator.width);
  with_block_size(coarse.count, [&](auto count) {
    confine_rows<std::max(decltype(count)::value, 1)>(exec, prolongator, coarse.value.data(), result);
  });
  return result;
}

} // namespace slant::amg
