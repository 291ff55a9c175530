#include "distributed/exchange.hpp"

#include "core/summing_loop.hpp"
#include "core/vectors.hpp"

namespace slant {
namespace {

// Row k has a one in column chosen[k].
OwnedBlockCsr selection(const Executor &exec, const Buffer<Index> &chosen, Index cols) {
  return ones_on(exec,
                 shared({cols, ascending<CsrIndex>(exec, chosen.size() + 1), {exec, chosen.data(), chosen.size()}}));
}

Buffer<Index> rows_with_entries(const Executor &exec, const Csr &matrix) {
  return select(
      exec, matrix.rows, SLANT_LAMBDA(Count i) { return matrix.row(i).size() > 0; });
}

Buffer<CsrIndex> starts_of_rows(const Executor &exec, const Csr &matrix, const Buffer<Index> &rows) {
  const Index *const row = rows.data();
  const Count count = rows.size();
  return tabulate<CsrIndex>(
      exec, count + 1, SLANT_LAMBDA(Count k) { return matrix.row_start[k < count ? row[k] : matrix.rows]; });
}

std::unique_ptr<Operator> outside_operator(const Executor &exec, const Csr &matrix) {
  return make_operator(exec, matrix, {repays_packing(exec, matrix) ? Format::Sliced : Format::Csr});
}

// The first dot is linear in y, so the boundary only adds to the corner's.
void add_to_boundary(const Executor &exec, const Buffer<Index> &boundary, const Scalar *sums, const Product &p,
                     const Scalar *corner_dot) {
  const Index *const row = boundary.data();
  const Count count = boundary.size();
  run_pass<1>(
      exec, {std::max<Count>(count, 1), Direction::Forward, p.dots.sums}, SLANT_LAMBDA(SummingLoop<1> loop) {
        loop([=](Count k, Scalar *dot) {
          if (k == 0 && p.dots.sums.count > 0) *dot += *corner_dot;
          if (k == count) return;
          const Scalar change = p.weights[row[k]] * (sums[k] * p.scale), u = entry_or_zero(p.dots.u, row[k]);
          p.y[row[k]] += change;
          *dot += (p.dots.conjugates ? conjugate(u) : u) * change;
        });
      });
}

} // namespace

Exchange::Exchange(const Executor &exec, Ranks &ranks, const Entries &outside, Ghosts ghosts, Index rows, Index cols)
    : exec_(exec), ghosts_(ghosts), rows_(ranks.own(), rows), cols_(ranks.own(), cols),
      halo_(exec, ranks, {exec, ranks, 0, ghosts == Ghosts::InColumns ? outside.column : outside.row}),
      departing_(exec, halo_.lent().size()), arriving_(exec, halo_.points().size()), corner_dot_(exec, 1) {
  if (ghosts == Ghosts::InRows) std::swap(departing_, arriving_);
  update(outside);
}

void Exchange::update(const Entries &outside) {
  const NumberingView foreign = halo_.points().view();
  const bool has_ghost_rows = ghosts_ == Ghosts::InRows;
  const OwnedBlockCsr collecting =
      has_ghost_rows ? summed(exec_, outside, foreign, cols_.view()) : selection(exec_, halo_.lent(), cols_.owned());
  const OwnedBlockCsr spreading = has_ghost_rows
                                      ? transposed(exec_, selection(exec_, halo_.lent(), rows_.owned()).view())
                                      : summed(exec_, outside, rows_.view(), foreign);
  collect_ = outside_operator(exec_, as_plain(collecting.view()));

  Csr compressed = as_plain(spreading.view());
  boundary_ = rows_with_entries(exec_, compressed);
  const Buffer<CsrIndex> starts = starts_of_rows(exec_, compressed, boundary_);
  compressed.rows = Index(boundary_.size()), compressed.row_start = starts.data();
  spread_ = outside_operator(exec_, compressed);
  boundary_sums_ = {exec_, boundary_.size()};
}

// The other dots are taken in a second pass. Corrected like the first, they would be differences of large numbers.
void Exchange::multiply(Operator &corner, const Product &product) {
  const bool has_one_dot = product.dots.sums.count == 1;
  Product in_corner = product, on_boundary = product;
  in_corner.dots.sums = has_one_dot ? SumsView{1, corner_dot_.data(), corner_dot_.data()} : SumsView{};
  if (!has_one_dot) on_boundary.dots = {};

  begin(product.x);
  corner.apply(in_corner);
  end(on_boundary);
  if (!has_one_dot) take_dots(exec_, rows_.owned(), product.y, product.dots);
}

void Exchange::begin(const Scalar *x) {
  collect_->apply({x, nullptr, departing_.data()});
  halo_.channel().begin(ghosts_ == Ghosts::InRows ? Channel::Way::Forth : Channel::Way::Back, departing_.data(),
                        arriving_.data());
}

void Exchange::end(const Product &product) {
  halo_.channel().end();
  spread_->apply({arriving_.data(), nullptr, boundary_sums_.data()});
  repeat(product);
}

void Exchange::repeat(const Product &product) {
  add_to_boundary(exec_, boundary_, boundary_sums_.data(), product, corner_dot_.data());
}

Count Exchange::bytes() const {
  return halo_.lent().bytes() + collect_->bytes() + spread_->bytes() + boundary_.bytes() + departing_.bytes() +
         arriving_.bytes() + boundary_sums_.bytes();
}

} // namespace slant
