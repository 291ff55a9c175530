#include "pc/amg/box_transfers.hpp"

#include "core/parallel.hpp"

namespace slant::amg {
namespace {

// Calls visit(row, coarse row) for the live points of this rank's boxes. It walks along lines, and so seldom divides.
template <class Visit>
void visit_rows_on_host(const BoxGrid &grid, int block, const Visit &visit) {
  for (Index first = 0, length; first < grid.fine.points; first += length) {
    const Grid::Place start = grid.fine.place_of(first);
    length = std::min(grid.fine.points - first, grid.fine.origin.along[0] + grid.fine.brick.side[0] - start.along[0]);
    const auto box_at = [&](Index k) { return grid.box_at({{start.along[0] + k, start.along[1], start.along[2]}}); };
    Index begin = 0, end = length; // a share has consecutive boxes of a line
    while (begin < end && box_at(begin) < 0) ++begin;
    while (begin < end && box_at(end - 1) < 0) --end;
    const Index offset = begin < end ? box_at(begin) - (start.along[0] + begin) / 2 : 0;
    for (Index k = begin; k < end; ++k) {
      const Index point = first + k, box = offset + ((start.along[0] + k) >> 1);
      if (!grid.is_live[point]) continue;
      if (block == 1) visit(point, box);
      else
        for (int field = 0; field < block; ++field) visit(point * block + field, box * block + field);
    }
  }
}

void sum_over_boxes(const Executor &exec, const BoxGrid &grid, int block, const Scalar *fine, Scalar *coarse) {
  if (!exec.on_device()) {
    std::fill_n(coarse, grid.coarse.points * block, Scalar(0));
    return visit_rows_on_host(grid, block, [=](Index row, Index coarse_row) { coarse[coarse_row] += fine[row]; });
  }
  for_each(
      exec, Count(grid.coarse.points) * block, SLANT_LAMBDA(Count t) {
        const Index box = Index(t) / block, field = Index(t) - box * block;
        Scalar sum = 0;
        grid.visit_box(box, [&](Index point) { sum += load_early(fine + point * block + field); });
        coarse[t] = sum;
      });
}

void spread_over_boxes(const Executor &exec, const BoxGrid &grid, int block, const Scalar *coarse, Scalar *fine) {
  if (!exec.on_device())
    return visit_rows_on_host(grid, block, [=](Index row, Index coarse_row) { fine[row] += coarse[coarse_row]; });
  for_each(
      exec, Count(grid.fine.points) * block, SLANT_LAMBDA(Count t) {
        const Index point = Index(t) / block, field = Index(t) - point * block;
        const Index box = grid.box_at(grid.fine.place_of(point));
        if (box < 0) return;
        const Scalar before = fine[t], correction = coarse[box * block + field];
        fine[t] = grid.is_live[point] ? before + correction : before;
      });
}

// The entries of P that lie in the columns of other ranks.
Entries outside_of_prolongator(const Executor &exec, int rank, Index points, int block, const Address *box) {
  const Buffer<Index> chosen = select(
      exec, points, SLANT_LAMBDA(Count i) { return box[i] != kNoAddress && rank_of(box[i]) != rank; });
  const Index *const point = chosen.data();
  const Count count = chosen.size() * block;
  const auto row = SLANT_LAMBDA(Count t) { return address_of(rank, point[t / block] * block + t % block); };
  const auto column = SLANT_LAMBDA(Count t) {
    const Address own = box[point[t / block]];
    return address_of(rank_of(own), index_of(own) * block + t % block);
  };
  return {1, 1, tabulate<Address>(exec, count, row), tabulate<Address>(exec, count, column),
          repeated(exec, count, Scalar(1))};
}

struct Owner {
  int rank;
  GridShare share;
};

} // namespace

Buffer<Address> addresses_of_boxes(const Executor &exec, const Halo &halo, const BoxGrid &grid,
                                   const SharedGrid &coarse) {
  const int own = halo.points().view().rank;
  GridShare footprint = grid.fine;
  footprint.origin = BoxGrid::box_around(grid.fine.origin);
  for (Index &side : footprint.brick.side) side = side / 2 + 1;
  std::vector<Owner> near{{own, grid.coarse}};
  for (int rank = 0; rank < int(coarse.shares.size()); ++rank)
    if (rank != own && footprint.overlaps(coarse.shares[rank])) near.push_back({rank, coarse.shares[rank]});

  const Buffer<Owner> owners(exec, near);
  const Owner *const owner = owners.data();
  const Count candidates = owners.size();
  Buffer<Address> boxes = tabulate<Address>(
      exec, halo.points().size(), SLANT_LAMBDA(Count i) {
        if (i >= grid.fine.points || !grid.is_live[i]) return Address(kNoAddress);
        const Grid::Place place = BoxGrid::box_around(grid.fine.place_of(i));
        for (Count k = 0; k < candidates; ++k)
          if (const Index box = owner[k].share.point_at(place); box >= 0) return address_of(owner[k].rank, box);
        return Address(kNoAddress);
      });
  halo.fill(boxes.data());
  return boxes;
}

BoxTransfers::BoxTransfers(const Context &context, const BoxGrid &grid, const Grid &whole, int block,
                           const Address *boxes)
    : exec_(context.exec),
      is_live_(exec_, grid.is_live, grid.fine.points), grid_{grid.fine, grid.coarse, is_live_.data()}, whole_(whole),
      block_(block) {
  Ranks &ranks = context.ranks;
  Entries outside = boxes ? outside_of_prolongator(exec_, ranks.own(), grid.fine.points, block, boxes) : Entries();
  if (!ranks.any(outside.size() > 0)) return;
  const Index rows = grid.fine.points * block, coarse_rows = grid.coarse.points * block;
  prolongation_.emplace(exec_, ranks, outside, Exchange::Ghosts::InColumns, rows, coarse_rows);
  std::swap(outside.row, outside.column);
  restriction_.emplace(exec_, ranks, outside, Exchange::Ghosts::InRows, coarse_rows, rows);
}

// P R gives each point the sum over its box.
Buffer<std::uint8_t> BoxTransfers::live_corners(Ranks &ranks) {
  const GridShare share = grid_.fine;
  const int block = block_;
  Buffer<Scalar> bits = tabulate<Scalar>(
      exec_, Count(share.points) * block,
      SLANT_LAMBDA(Count t) { return Real(1 << BoxGrid::corner_of(share.place_of(Index(t) / block))); });
  Buffer<Scalar> of_boxes(exec_, Count(grid_.coarse.points) * block);
  ranks.check();
  restrict(Operation::Plain, bits.data(), of_boxes.data());
  exec_.zero(bits.data(), bits.bytes());
  prolong(Operation::Plain, of_boxes.data(), bits.data());
  const Scalar *const sum = bits.data();
  return tabulate<std::uint8_t>(
      exec_, share.points, SLANT_LAMBDA(Count i) { return int(real_part(sum[i * block])); });
}

void BoxTransfers::restrict(Operation, const Scalar *fine, Scalar *coarse) {
  if (restriction_) restriction_->begin(fine);
  sum_over_boxes(exec_, grid_, block_, fine, coarse);
  if (restriction_) restriction_->end({fine, coarse, coarse});
}

void BoxTransfers::prolong(Operation, const Scalar *coarse, Scalar *fine) {
  if (prolongation_) prolongation_->begin(coarse);
  spread_over_boxes(exec_, grid_, block_, coarse, fine);
  if (prolongation_) prolongation_->end({coarse, fine, fine});
}

std::string BoxTransfers::describe() const {
  const Index *const side = whole_.side;
  return "boxes on " + std::to_string(side[0]) + "x" + std::to_string(side[1]) + "x" + std::to_string(side[2]);
}

Count BoxTransfers::bytes() const {
  return is_live_.bytes() + (crosses_ranks() ? restriction_->bytes() + prolongation_->bytes() : 0);
}

} // namespace slant::amg
