#include "pc/amg/knots.hpp"

#include "pc/dense_block.hpp"
#include "sparse/rows.hpp"

namespace slant::amg {
namespace {

constexpr Real kTied = 0.6; // both entries of a pair exceed this share of the diagonals' geometric mean
constexpr int kLargestKnot = 8;

// Also counts the others that name each point.
Buffer<Index> leaders_of(const Executor &exec, const Links &links, int *followers) {
  const Csr a = links.traces;
  Buffer<Index> leaders(exec, a.rows);
  Index *const leader = leaders.data();
  for_each_row(
      exec, a, SLANT_LAMBDA(Count i, Team team) {
        auto lowest = Index(i);
        team.share(a.row(i), [&](CsrIndex k) {
          const Index j = a.column[k];
          if (j >= lowest) return;
          const Real bar = kTied * kTied * links.diagonal[i] * links.diagonal[j];
          if (squared_magnitude(a.value[k]) <= bar) return;
          const CsrIndex mirror = find(a.column, a.row(j), i);
          if (mirror >= 0 && squared_magnitude(a.value[mirror]) > bar) lowest = j;
        });
        lowest = team.min(lowest);
        if (team.lane > 0) return;
        leader[i] = lowest;
        if (lowest != i) atomic_add(followers + lowest, 1);
      });
  return leaders;
}

struct KnotLists {
  Offsets members, inverses;
  Buffer<Index> member;
};

KnotLists find_knots(const Executor &exec, const Links &links) {
  const Csr a = links.traces;
  auto counts = Buffer<int>::zeros(exec, a.rows);
  const Buffer<Index> leaders = leaders_of(exec, links, counts.data());
  const int *const followers = counts.data();
  const Index *const leader = leaders.data();
  const auto size_at = SLANT_LAMBDA(Count i) { return followers[i] + int(leader[i] == i); };
  const Buffer<Index> heads = select(
      exec, a.rows, SLANT_LAMBDA(Count i) { return size_at(i) >= 2 && size_at(i) <= kLargestKnot; });
  if (heads.size() == 0) return {};

  const Index *const head = heads.data();
  KnotLists lists;
  lists.members = offsets_of(
      exec, heads.size(), SLANT_LAMBDA(Count k) { return size_at(head[k]); });
  lists.inverses = offsets_of(
      exec, heads.size(), SLANT_LAMBDA(Count k) { return size_at(head[k]) * size_at(head[k]); });
  lists.member = {exec, lists.members.total};
  const CsrIndex *const start = lists.members.start.data();
  Index *const member = lists.member.data();
  for_each(
      exec, heads.size(), SLANT_LAMBDA(Count knot) {
        const Index i = head[knot];
        CsrIndex next = start[knot];
        if (leader[i] == i) member[next++] = i;
        for (CsrIndex k = a.row(i).begin; k < a.row(i).end; ++k)
          if (a.column[k] != i && !links.is_ghost(a.column[k]) && leader[a.column[k]] == i)
            member[next++] = a.column[k];
      });
  return lists;
}

// A knot's pivot is its block of the matrix, with the magnitudes of its rows' other entries added to the diagonal. If
// that is singular, the whole rows' 1-norms take its place.
Buffer<Scalar> invert_knots(const Executor &exec, const Links &links, const KnotLists &lists) {
  Buffer<Scalar> inverses(exec, lists.inverses.total);
  const Csr a = links.traces;
  const CsrIndex *const start = lists.members.start.data(), *const inverse_start = lists.inverses.start.data();
  const Index *const member = lists.member.data();
  Scalar *const inverse = inverses.data();
  for_each(
      exec, lists.members.start.size() - 1, SLANT_LAMBDA(Count knot) {
        const Span members{start[knot], start[knot + 1]};
        Scalar values[kLargestKnot * kLargestKnot];
        BlockLine lines[kLargestKnot];
        const DenseBlock pivot{values, int(members.size())};
        for (const bool is_whole : {true, false}) {
          for (int k = 0; k < pivot.size * pivot.size; ++k) values[k] = 0;
          for (int r = 0; r < pivot.size; ++r) {
            const Index i = member[members.begin + r];
            Real norm = 0;
            for (CsrIndex k = a.row(i).begin; k < a.row(i).end; ++k) {
              const CsrIndex inside = is_whole && a.column[k] != i ? find(member, members, a.column[k]) : -1;
              if (inside >= 0) pivot(r, int(inside - members.begin)) = a.value[k];
              else norm += magnitude(a.value[k]);
            }
            pivot(r, r) = sign_of(conjugate(links.orientation[i])) * norm;
          }
          if (invert(pivot, lines) < 0) break;
        }
        for (int k = 0; k < pivot.size * pivot.size; ++k) inverse[inverse_start[knot] + k] = values[k];
      });
  return inverses;
}

} // namespace

Knots::Knots(const Executor &exec, const Links &links) : exec_(exec) {
  KnotLists lists = find_knots(exec, links);
  if (lists.member.size() == 0) return;
  inverse_ = invert_knots(exec, links, lists);
  start_ = std::move(lists.members.start);
  inverse_start_ = std::move(lists.inverses.start);
  member_ = std::move(lists.member);
}

void Knots::correct(Operation operation, const Scalar *point_inverse, const Scalar *x, Scalar *y) const {
  if (points() == 0) return;
  const bool is_plain = operation == Operation::Plain;
  const CsrIndex *const start = start_.data(), *const inverse_start = inverse_start_.data();
  const Index *const members = member_.data();
  const Scalar *const inverses = inverse_.data();
  for_each(
      exec_, start_.size() - 1, SLANT_LAMBDA(Count knot) {
        const auto size = int(start[knot + 1] - start[knot]);
        const Index *const member = members + start[knot];
        const Scalar *const inverse = inverses + inverse_start[knot];
        Scalar residual[kLargestKnot];
        for (int c = 0; c < size; ++c)
          residual[c] = quotient(y[member[c]] - entry_or_zero(x, member[c]), point_inverse[member[c]]);
        for (int r = 0; r < size; ++r) {
          Scalar sum = 0;
          for (int c = 0; c < size; ++c) sum += inverse[is_plain ? c * size + r : r * size + c] * residual[c];
          y[member[r]] = entry_or_zero(x, member[r]) + sum;
        }
      });
}

Count Knots::bytes() const { return start_.bytes() + inverse_start_.bytes() + member_.bytes() + inverse_.bytes(); }

} // namespace slant::amg
