#include "distributed/entries.hpp"

#include "core/parallel.hpp"

namespace slant {
namespace {

// A core takes much longer over the GPU's sort of all entries. This deals them out to their rows, most of which are
// then in order.
OwnedBlockCsr summed_on_host(const Entries &entries, NumberingView rows, NumberingView cols) {
  const Executor host = Executor::host();
  const Count count = entries.size();
  Buffer<Index> numbers(host, count);
  Index *const row = numbers.data();
  for (Count k = 0; k < count; ++k) row[k] = rows.number(entries.row.data()[k]);
  std::vector<CsrIndex> next(Count(rows.size()) + 1);
  for (Count k = 0; k < count; ++k) ++next[row[k]];
  host.exclusive_scan(next.data(), rows.size());

  struct Dealt {
    Index column;
    CsrIndex origin;
  };
  Buffer<Dealt> by_rows(host, count);
  Dealt *const dealt = by_rows.data();
  for (CsrIndex k = 0; k < count; ++k) dealt[next[row[k]]++] = {cols.number(entries.column.data()[k]), k};
  const auto dealt_row = [&](Count i) { return Span{i > 0 ? next[i - 1] : 0, next[i]}; };
  const auto is_new = [&](Span span, CsrIndex k) { return k == span.begin || dealt[k].column != dealt[k - 1].column; };
  const auto precedes = [](Dealt a, Dealt b) { return std::pair(a.column, a.origin) < std::pair(b.column, b.origin); };

  Buffer<CsrIndex> lengths = Buffer<CsrIndex>::zeros(host, Count(rows.size()) + 1);
  for (Index i = 0; i < rows.size(); ++i) {
    const Span span = dealt_row(i);
    if (!std::is_sorted(dealt + span.begin, dealt + span.end, precedes))
      std::sort(dealt + span.begin, dealt + span.end, precedes);
    for (CsrIndex k = span.begin; k < span.end; ++k) lengths.data()[i] += is_new(span, k);
  }
  Pattern pattern = pattern_with_lengths(host, std::move(lengths), cols.size());
  Index *const column = pattern.column.data();
  OwnedBlockCsr matrix(host, shared(std::move(pattern)), entries.height, entries.width);
  const BlockCsr result = matrix.view();
  Scalar *const value = matrix.value.data();
  std::fill_n(value, matrix.value.size(), Scalar(0));
  for (Index i = 0; i < rows.size(); ++i) {
    const Span span = dealt_row(i), own = result.pattern.row(i);
    for (CsrIndex k = span.begin, out = own.begin - 1; k < span.end; ++k) {
      column[out += is_new(span, k)] = dealt[k].column;
      const Scalar *given = entries.value.data() + Count(dealt[k].origin) * entries.block_values();
      if (entries.block_values() == 1) value[out] += *given;
      else
        for (int r = 0; r < result.height; ++r)
          for (int c = 0; c < result.width; ++c) value[result.block(own, out)(r, c)] += *given++;
    }
  }
  return matrix;
}

// Those at the given positions.
Entries picked(const Executor &exec, const Entries &entries, const Buffer<CsrIndex> &positions) {
  const CsrIndex *const position = positions.data();
  const Scalar *const value = entries.value.data();
  const int each = entries.block_values();
  return {entries.height, entries.width, gathered(exec, entries.row.data(), positions),
          gathered(exec, entries.column.data(), positions),
          tabulate<Scalar>(
              exec, positions.size() * each, SLANT_LAMBDA(Count t) {
                return value[each == 1 ? position[t] : Count(position[t / each]) * each + t % each];
              })};
}

} // namespace

Entries copied(const Executor &exec, const Entries &entries) {
  return {entries.height,
          entries.width,
          {exec, entries.row.data(), entries.size()},
          {exec, entries.column.data(), entries.size()},
          {exec, entries.value.data(), entries.value.size()}};
}

Entries concatenated(const Executor &exec, const Entries &first, const Entries &second) {
  return {first.height, first.width, concatenated(exec, first.row, second.row),
          concatenated(exec, first.column, second.column), concatenated(exec, first.value, second.value)};
}

Entries sent(const Executor &exec, Ranks &ranks, const Entries &entries, const std::vector<Parcel> &parcels) {
  const std::unique_ptr<Channel> channel = ranks.channel(exec, parcels);
  const Count count = channel->arrivals();
  Entries arrived{entries.height, entries.width, {exec, count}, {exec, count}, {exec, count * entries.block_values()}};
  channel->send(Channel::Way::Forth, entries.row.data(), arrived.row.data(), sizeof(Address));
  channel->send(Channel::Way::Forth, entries.column.data(), arrived.column.data(), sizeof(Address));
  channel->send(Channel::Way::Forth, entries.value.data(), arrived.value.data(),
                entries.block_values() * sizeof(Scalar));
  return arrived;
}

// Each entry has a ticket to one owner or two. A second ticket to the same rank is made out to one past the last.
Entries delivered(const Executor &exec, Ranks &ranks, const Entries &entries, Owners owners) {
  const Count count = entries.size(), tickets = owners == Owners::OfBoth ? 2 * count : count;
  const Address *const first = (owners == Owners::OfColumns ? entries.column : entries.row).data();
  const Address *const second = entries.column.data();
  const int nobody = ranks.count();
  check_entries(tickets);
  Buffer<Key> destinations = tabulate<Key>(
      exec, tickets, SLANT_LAMBDA(Count t) {
        if (t < count) return rank_of(first[t]);
        return rank_of(second[t - count]) == rank_of(first[t - count]) ? nobody : rank_of(second[t - count]);
      });
  Buffer<CsrIndex> order = sort_keys(exec, destinations, bits_below(nobody + 1));
  Key *const destination = destinations.data();
  CsrIndex *const position = order.data();
  for_each(
      exec, tickets, SLANT_LAMBDA(Count t) {
        position[t] -= position[t] < count ? 0 : CsrIndex(count), destination[t] = address_of(int(destination[t]), 0);
      });
  return sent(exec, ranks, picked(exec, entries, order), parcels_for(exec, ranks, destination, tickets));
}

std::vector<Real> magnitudes_by_row(const Entries &entries, Index rows) {
  const std::vector<Address> row = entries.row.to_host();
  const std::vector<Scalar> value = entries.value.to_host();
  std::vector<Real> sums(rows);
  for (std::size_t k = 0; k < row.size(); ++k) sums[index_of(row[k])] += magnitude(value[k]);
  return sums;
}

OwnedBlockCsr summed(const Executor &exec, const Entries &entries, NumberingView rows, NumberingView cols) {
  if (!exec.on_device()) return summed_on_host(entries, rows, cols);
  const Address *const row = entries.row.data(), *const column = entries.column.data();
  const int column_bits = bits_below(cols.size()), each = entries.block_values();
  Buffer<Key> keys = tabulate<Key>(
      exec, entries.size(),
      SLANT_LAMBDA(Count k) { return Key(rows.number(row[k])) << column_bits | Key(cols.number(column[k])); });
  const Buffer<CsrIndex> origins = sort_keys(exec, keys, column_bits + bits_below(rows.size()));
  const Buffer<Index> runs = run_starts(exec, keys);
  const Key *const key = keys.data();
  const CsrIndex *const origin = origins.data();
  const Index *const run = runs.data();
  const Span all{0, CsrIndex(runs.size())};

  const auto start_of_row = SLANT_LAMBDA(Count i) {
    return partition_point(all, [&](CsrIndex k) { return Count(key[run[k]] >> column_bits) < i; });
  };
  const auto column_of_run = SLANT_LAMBDA(Count k) { return key[run[k]] & ((Key(1) << column_bits) - 1); };
  OwnedBlockCsr matrix(exec,
                       shared({cols.size(), tabulate<CsrIndex>(exec, Count(rows.size()) + 1, start_of_row),
                               tabulate<Index>(exec, all.end, column_of_run)}),
                       entries.height, entries.width);
  const BlockCsr result = matrix.view();
  const Scalar *const given = entries.value.data();
  const Count count = entries.size();
  Scalar *const value = matrix.value.data();
  for_each(
      exec, matrix.value.size(), SLANT_LAMBDA(Count t) {
        const auto k = CsrIndex(t / each);
        const auto inside = int(t % each);
        Scalar sum = 0;
        for (Count s = run[k]; s < count && key[s] == key[run[k]]; ++s) sum += given[Count(origin[s]) * each + inside];
        const Span span = result.pattern.row(Count(key[run[k]] >> column_bits));
        value[result.block(span, k)(inside / result.width, inside % result.width)] = sum;
      });
  return matrix;
}

} // namespace slant
