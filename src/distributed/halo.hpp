// The link between the ghosts of a numbering and their owners. All of it is collective.
#pragma once

#include "distributed/numbering.hpp"

namespace slant {

class Halo {
public:
  Halo(const Executor &exec, Ranks &ranks, Numbering points);

  const Numbering &points() const { return points_; }
  // Whether no rank has a ghost.
  bool is_idle() const { return !channel_; }
  // It leads forth from the ghosts to their owners.
  Channel &channel() const { return *channel_; }
  // For each item that arrives by that channel, the own point that it stands for.
  const Buffer<Index> &lent() const { return lent_; }

  // `values` has `each` for every point. The ghosts get those of their owners.
  template <class T>
  void fill(T *values, int each = 1) const {
    if (!is_idle()) fill_bytes(reinterpret_cast<char *>(values), int(each * sizeof(T)));
  }
  // The same from the values of the own points.
  template <class T>
  Buffer<T> extended(const Buffer<T> &own, int each = 1) const {
    Buffer<T> all(exec_, Count(points_.size()) * each);
    exec_.copy(all.data(), own.data(), own.bytes());
    fill(all.data(), each);
    return all;
  }

private:
  void fill_bytes(char *values, int each) const;

  Executor exec_;
  Numbering points_;
  std::unique_ptr<Channel> channel_;
  Buffer<Index> lent_;
};

} // namespace slant
