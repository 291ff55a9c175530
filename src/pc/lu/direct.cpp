#include "pc/lu/direct.hpp"

#include "glue/log.hpp"
#include "pc/lu/matching.hpp"
#include "sparse/graph.hpp"

#include <unistd.h>

#include <numeric>

namespace slant::lu {
namespace {

// The factors may take a quarter of the memory, and twice that while they grow.
Cost most_cost(std::optional<Count> multiplications) {
  constexpr Count kMostMultiplications = 100'000'000'000;
  const Count memory = Count(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return {memory / 4 / Count(sizeof(Scalar) + sizeof(Index)),
          std::min(multiplications.value_or(kMostMultiplications), kMostMultiplications)};
}

// PETSc's nested dissection. Dense rows would leave it no small separator, so they are left out and come last.
PetscErrorCode Dissect(const Csr &graph, std::vector<Index> *order) {
  const ShortRows sparse(graph);
  std::vector<PetscInt> start{0}, columns;
  std::vector<PetscScalar> values;
  const PetscInt *rows;
  IS of_rows, of_columns;
  Mat pattern;
  const auto list_sparse_links = [&] {
    for (Index i = 0; i < graph.rows; ++i) {
      const Span row = sparse.short_row(i);
      std::copy_if(graph.column + row.begin, graph.column + row.end, std::back_inserter(columns),
                   [&](Index j) { return !sparse.is_long(j); });
      start.push_back(PetscInt(columns.size()));
    }
    values.resize(columns.size());
  };

  PetscFunctionBegin;
  SlantCall(list_sparse_links());
  PetscCall(MatCreateSeqAIJWithArrays(PETSC_COMM_SELF, graph.rows, graph.rows, start.data(), columns.data(),
                                      values.data(), &pattern));
  const OwnedMat owned(pattern);
  PetscCall(MatGetOrdering(pattern, MATORDERINGND, &of_rows, &of_columns));
  PetscCall(ISGetIndices(of_rows, &rows));
  SlantCall(order->assign(rows, rows + graph.rows);
            std::stable_partition(order->begin(), order->end(), [&](Index i) { return !sparse.is_long(i); }));
  PetscCall(ISRestoreIndices(of_rows, &rows));
  PetscCall(ISDestroy(&of_rows));
  PetscCall(ISDestroy(&of_columns));
  PetscFunctionReturn(PETSC_SUCCESS);
}

std::vector<Index> identity(Index size) {
  std::vector<Index> indices(size);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

// Whether a row without a diagonal entry has an entry without a mirror image. Unlike a saddle point's, such equations
// are in no order that follows the unknowns'.
bool is_unordered(const Csr &matrix) {
  for (Index i = 0; i < matrix.rows; ++i) {
    const Span row = matrix.row(i);
    const CsrIndex diagonal = find(matrix.column, row, i);
    const auto lacks_mirror = [&](Index j) { return find(matrix.column, matrix.row(j), i) < 0; };
    if ((diagonal < 0 || is_zero(matrix.value[diagonal])) &&
        std::any_of(matrix.column + row.begin, matrix.column + row.end, lacks_mirror))
      return true;
  }
  return false;
}

// Where the diagonal will do, it gives less fill than larger entries beside it.
std::vector<Index> pivot_columns(const Csr &matrix) {
  constexpr Count kMostVisits = 100; // of each entry, which takes about as long as the dissection
  return is_unordered(matrix) ? heaviest_matching(matrix, kMostVisits * matrix.entries) : identity(matrix.rows);
}

// For pivots in these columns of the rows. None if the factors would not fit.
std::optional<Order> fitting_order(const Csr &matrix, const std::vector<Index> &column_of, const Cost &limit) {
  const std::vector<Index> row_of = positions_in(column_of);
  std::vector<Index> moved(matrix.entries);
  std::transform(matrix.column, matrix.column + matrix.entries, moved.begin(), [&](Index j) { return row_of[j]; });
  Csr with_pivots_on_diagonal = matrix;
  with_pivots_on_diagonal.column = moved.data();

  Order order{identity(matrix.rows), {}};
  const OwnedCsr graph = quotient_graph(Executor::host(), with_pivots_on_diagonal, order.rows.data(), matrix.rows);
  ThrowOnError(Dissect(graph.view(), &order.rows));
  if (!may_fit(graph.view(), order.rows, limit)) return std::nullopt;
  for (const Index row : order.rows) order.columns.push_back(column_of[row]);
  return order;
}

std::vector<Parcel> all_to_first(Count items) {
  return items > 0 ? std::vector<Parcel>{{0, items}} : std::vector<Parcel>();
}

} // namespace

Direct::Direct(const Executor &exec, Ranks &ranks, Index rows, std::optional<Count> most_multiplications)
    : exec_(exec), ranks_(ranks), limit_(most_cost(most_multiplications)), own_(rows) {
  first_rows_ = ranks.gather(rows);
  first_rows_.push_back(0);
  std::exclusive_scan(first_rows_.begin(), first_rows_.end(), first_rows_.begin(), Count(0));
  if (ranks.are_several()) to_first_ = ranks.channel(Executor::host(), all_to_first(rows));
}

// The whole matrix on the first rank, and an empty one on the others.
OwnedBlockCsr Direct::collect(const Share &matrix) const {
  const Executor host = Executor::host();
  const Entries own = concatenated(exec_, entries_of(exec_, ranks_, matrix.corner), *matrix.outside);
  const auto on_first = [&](const Buffer<Address> &addresses) {
    std::vector<Address> moved = addresses.to_host();
    for (Address &at : moved) at = address_of(0, first_rows_[rank_of(at)] + index_of(at));
    return Buffer<Address>(host, moved);
  };
  Entries entries{1, 1, on_first(own.row), on_first(own.column), {host, own.value.to_host()}};
  if (ranks_.are_several()) entries = sent(host, ranks_, entries, all_to_first(entries.size()));
  const NumberingView all = Numbering(0, ranks_.own() == 0 ? Index(first_rows_.back()) : 0).view();
  return summed(host, entries, all, all);
}

bool Direct::update(const Share &matrix) {
  constexpr Count kLeastFill = 10; // which also leaves room to collect the matrix
  const Count entries = ranks_.total(matrix.corner.entries + matrix.outside->size());
  factors_.reset();
  if (ranks_.any(entries > std::min<Count>(limit_.entries / kLeastFill, std::numeric_limits<Index>::max() / 2)))
    return false;

  const OwnedBlockCsr collected = collect(matrix);
  if (ranks_.own() > 0) return true;
  const Csr whole = as_plain(collected.view());
  if (!order_) order_ = fitting_order(whole, pivot_columns(whole), limit_);
  if (order_) factors_ = Factors::of(whole, *order_, limit_);
  if (to_first_) whole_.resize(whole.rows);
  return factors_.has_value();
}

void Direct::apply(const Scalar *r, Scalar *z) {
  const auto bytes = Count(own_.size() * sizeof(Scalar));
  Scalar *const whole = to_first_ ? whole_.data() : own_.data();
  ThrowOnError(Copy(exec_, CopyWay::Down, own_.data(), r, bytes));
  if (to_first_) to_first_->send(Channel::Way::Forth, own_.data(), whole, sizeof(Scalar));
  if (factors_) factors_->solve(whole, whole);
  if (to_first_) to_first_->send(Channel::Way::Back, whole, own_.data(), sizeof(Scalar));
  ThrowOnError(Copy(exec_, CopyWay::Up, z, own_.data(), bytes));
}

} // namespace slant::lu
