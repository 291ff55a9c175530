#include "pc/amg/knots.hpp"

#include "pc/dense_block.hpp"
#include "sparse/rows.hpp"

namespace slant::amg {
namespace {

constexpr Real kTied = 0.6; // both entries of a pair exceed this share of the diagonals' geometric mean
constexpr int kLargestKnot = 8;

// For own points and ghosts.
struct Ties {
  NumberingView points;
  const Address *leader; // the point that each names
  const int *followers;  // how many name it, itself included

  SLANT_HD bool leads_knot(Count i) const { return followers[i] >= 2 && followers[i] <= kLargestKnot; }
  SLANT_HD bool is_in_knot(Count i) const { return leads_knot(points.number(leader[i])); }
};

Buffer<Address> leaders_of(const Executor &exec, const Links &links, const Halo &halo) {
  const Csr a = links.traces;
  const NumberingView points = halo.points().view();
  Buffer<Address> leaders(exec, a.cols);
  Address *const leader = leaders.data();
  for_each_row(
      exec, a, SLANT_LAMBDA(Count i, Team team) {
        Address lowest = points.address(i);
        team.share(a.row(i), [&](CsrIndex k) {
          const Index j = a.column[k];
          if (points.address(j) >= lowest) return;
          const Real bar = kTied * kTied * links.diagonal[i] * links.diagonal[j];
          if (squared_magnitude(a.value[k]) <= bar) return;
          const CsrIndex mirror = find(a.column, a.row(j), i);
          if (mirror >= 0 && squared_magnitude(a.value[mirror]) > bar) lowest = points.address(j);
        });
        lowest = team.min(lowest);
        if (team.lane == 0) leader[i] = lowest;
      });
  halo.fill(leader);
  return leaders;
}

Buffer<int> followers_of(const Executor &exec, const Halo &halo, const Address *leader) {
  const NumberingView points = halo.points().view();
  auto counts = Buffer<int>::zeros(exec, points.size());
  int *const followers = counts.data();
  for_each(
      exec, points.size(), SLANT_LAMBDA(Count i) {
        if (rank_of(leader[i]) == points.rank) atomic_add(followers + index_of(leader[i]), 1);
      });
  halo.fill(followers);
  return counts;
}

// Of the points in knots: their rank, and their place among its members.
Buffer<Address> member_addresses(const Executor &exec, const Halo &halo, const Buffer<Index> &members) {
  const int rank = halo.points().view().rank;
  auto addresses = Buffer<Address>::zeros(exec, halo.points().size());
  Address *const address = addresses.data();
  const Index *const member = members.data();
  for_each(
      exec, members.size(), SLANT_LAMBDA(Count m) { address[member[m]] = address_of(rank, m); });
  halo.fill(address);
  return addresses;
}

struct Knot {
  int size = 0;
  Index member[kLargestKnot];

  // All who name a point are its neighbours.
  SLANT_HD Knot(const Ties &ties, const Csr &a, Index head) {
    const Address name = ties.points.address(head);
    if (ties.leader[head] == name) member[size++] = head;
    for (CsrIndex k = a.row(head).begin; k < a.row(head).end; ++k)
      if (a.column[k] != head && ties.leader[a.column[k]] == name) member[size++] = a.column[k];
  }

  // Or `size`.
  SLANT_HD int place_of(const Ties &ties, Address point) const {
    int place = 0;
    while (place < size && ties.points.address(member[place]) != point) ++place;
    return place;
  }
};

// The inverses of the knots that this rank leads. A knot's pivot is its block of the matrix, with the magnitudes of its
// rows' other entries added to the diagonal. If that is singular, the whole rows' 1-norms take its place.
Entries inverted_pivots(const Executor &exec, const Links &links, const DistributedView &ghost_rows, const Ties &ties,
                        const Address *member_address) {
  const Buffer<Index> heads = select(
      exec, links.traces.rows, SLANT_LAMBDA(Count i) { return ties.leads_knot(i); });
  const Index *const head = heads.data();
  const Offsets blocks = offsets_of(
      exec, heads.size(), SLANT_LAMBDA(Count k) { return ties.followers[head[k]] * ties.followers[head[k]]; });
  Entries inverses{1, 1, {exec, blocks.total}, {exec, blocks.total}, {exec, blocks.total}};
  const CsrIndex *const start = blocks.start.data();
  Address *const row = inverses.row.data(), *const column = inverses.column.data();
  Scalar *const value = inverses.value.data();
  const Csr of_ghosts = as_plain(ghost_rows.local);
  for_each(
      exec, heads.size(), SLANT_LAMBDA(Count h) {
        const Knot knot(ties, links.traces, head[h]);
        Scalar values[kLargestKnot * kLargestKnot];
        BlockLine lines[kLargestKnot];
        const DenseBlock pivot{values, knot.size};
        for (const bool is_whole : {true, false}) {
          for (int k = 0; k < knot.size * knot.size; ++k) values[k] = 0;
          for (int r = 0; r < knot.size; ++r) {
            const Index i = knot.member[r];
            const Csr &a = links.is_ghost(i) ? of_ghosts : links.traces;
            const NumberingView &columns = links.is_ghost(i) ? ghost_rows.cols : ties.points;
            Real norm = 0;
            for (CsrIndex k = a.row(i).begin; k < a.row(i).end; ++k) {
              const int c = is_whole ? knot.place_of(ties, columns.address(a.column[k])) : r;
              if (c < knot.size && c != r) pivot(r, c) = a.value[k];
              else norm += magnitude(a.value[k]);
            }
            pivot(r, r) = sign_of(conjugate(links.orientation[i])) * norm;
          }
          if (invert(pivot, lines) < 0) break;
        }
        CsrIndex next = start[h];
        for (int r = 0; r < knot.size; ++r)
          for (int c = 0; c < knot.size; ++c, ++next)
            row[next] = member_address[knot.member[r]], column[next] = member_address[knot.member[c]],
            value[next] = pivot(r, c);
      });
  return inverses;
}

Buffer<Index> points_in_knots(const Executor &exec, const Ties &ties) {
  return select(
      exec, ties.points.owned(), SLANT_LAMBDA(Count i) { return ties.is_in_knot(i); });
}

} // namespace

Knots::Knots(const Context &context, const LevelMatrix &matrix) : exec_(context.exec) {
  Ranks &ranks = context.ranks;
  const Halo &halo = matrix.halo;
  const NumberingView points = halo.points().view();
  const Buffer<Address> leaders = leaders_of(exec_, matrix.links, halo);
  const Buffer<int> followers = followers_of(exec_, halo, leaders.data());
  const Ties ties{points, leaders.data(), followers.data()};
  members_ = points_in_knots(exec_, ties);
  if (!ranks.any(members_.size() > 0)) return;

  const Entries fetched =
      halo.is_idle() ? Entries() : ghost_rows_of(exec_, ranks, halo, {as_blocks(matrix.plain), points, points});
  const Distributed ghost_rows = summed(exec_, ranks, fetched, halo.points(), points.owned());
  Entries inverses =
      inverted_pivots(exec_, matrix.links, ghost_rows.view(), ties, member_addresses(exec_, halo, members_).data());
  if (!halo.is_idle()) inverses = delivered(exec_, ranks, inverses, Owners::OfRows);
  const auto count = Index(members_.size());
  inverse_.emplace(context, summed(exec_, ranks, inverses, {ranks.own(), count}, count).view(),
                   Exchange::Ghosts::InColumns, OperatorSettings{Format::Csr});
  residual_ = {exec_, count};
  step_ = {exec_, count};
}

void Knots::correct(Operation operation, const Scalar *point_inverse, const Scalar *x, Scalar *y) {
  if (!inverse_) return;
  const Index *const member = members_.data();
  Scalar *const residual = residual_.data(), *const step = step_.data();
  for_each(
      exec_, points(), SLANT_LAMBDA(Count m) {
        residual[m] = quotient(y[member[m]] - entry_or_zero(x, member[m]), point_inverse[member[m]]);
      });
  inverse_->apply(operation, {residual, nullptr, step});
  for_each(
      exec_, points(), SLANT_LAMBDA(Count m) { y[member[m]] = entry_or_zero(x, member[m]) + step[m]; });
}

Count Knots::bytes() const {
  return members_.bytes() + residual_.bytes() + step_.bytes() + (inverse_ ? inverse_->bytes() : 0);
}

} // namespace slant::amg
