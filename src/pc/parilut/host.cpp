// One core sums a row in a dense array.
#include "pc/parilut/kernels.hpp"

namespace slant::host {

void merge_rows(const Search &search, Rows rows, int) {
  const Split &factors = search.factors;
  const Team alone{0, 1, 1};
  std::vector<Scalar> sum(factors.rows, Scalar(0));
  std::vector<Index> last_row(factors.rows, -1), columns(Count(factors.rows) + 1);
  for (Count r = 0; r < rows.count; ++r) {
    const auto i = Index(rows.row[r]);
    auto end = columns.begin();
    const auto add = [&](const Csr &from, Span list, Scalar factor) {
      for (CsrIndex k = list.begin; k < list.end; ++k) {
        const auto j = Index(from.column[k]);
        *end = j;
        end += std::exchange(last_row[j], i) != i;
        sum[j] += factor * from.value[k];
      }
    };
    add(search.matrix, search.matrix.row(i), 1);
    for (CsrIndex k = factors.row_start[i]; k < factors.diagonal[i]; ++k)
      add(factors, factors.upper(factors.column[k]), -factors.value[k]);

    RowSink sink(search, i);
    if (sink.needs_order()) {
      const auto kept = [&](Index j) { return sink.keeps(j, sink.value_of(j, sum[j])); };
      const auto dropped = std::partition(columns.begin(), end, kept);
      std::for_each(dropped, end, [&](Index j) { sum[j] = 0; });
      end = dropped;
      std::sort(columns.begin(), end);
    }
    for (auto j = columns.begin(); j != end; ++j) sink.add(alone, true, *j, std::exchange(sum[*j], Scalar(0)));
    sink.finish(alone);
  }
}

} // namespace slant::host
