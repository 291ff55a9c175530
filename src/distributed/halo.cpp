#include "distributed/halo.hpp"

#include "core/parallel.hpp"

#include <cstring>

namespace slant {
namespace {

Buffer<Index> indices_of_ghosts(const Executor &exec, NumberingView points) {
  return tabulate<Index>(
      exec, points.ghost_points, SLANT_LAMBDA(Count k) { return index_of(points.ghost[k]); });
}

template <class Word>
Buffer<char> words_of_points(const Executor &exec, const char *values, int each, const Buffer<Index> &points) {
  const Index *const point = points.data();
  Buffer<char> bytes(exec, points.size() * each);
  char *const out = bytes.data();
  for_each(
      exec, points.size(), SLANT_LAMBDA(Count k) {
        for (int b = 0; b < each; b += sizeof(Word))
          std::memcpy(out + k * each + b, values + Count(point[k]) * each + b, sizeof(Word));
      });
  return bytes;
}

Buffer<char> bytes_of_points(const Executor &exec, const char *values, int each, const Buffer<Index> &points) {
  return each % sizeof(Index) == 0 ? words_of_points<Index>(exec, values, each, points)
                                   : words_of_points<char>(exec, values, each, points);
}

} // namespace

Halo::Halo(const Executor &exec, Ranks &ranks, Numbering points) : exec_(exec), points_(std::move(points)) {
  if (!ranks.any(points_.ghosts() > 0)) return;
  channel_ = ranks.channel(exec, parcels_for(exec, ranks, points_.view().ghost, points_.ghosts()));
  lent_ = {exec, channel_->arrivals()};
  channel_->send(Channel::Way::Forth, indices_of_ghosts(exec, points_.view()).data(), lent_.data(), sizeof(Index));
}

void Halo::fill_bytes(char *values, int each) const {
  channel_->send(Channel::Way::Back, bytes_of_points(exec_, values, each, lent_).data(),
                 values + Count(points_.owned()) * each, each);
}

} // namespace slant
