// The processes that share a matrix, as plans see them. The glue puts MPI behind this.
//
// All calls here are collective, but for Channel::begin() and end(). Each throws on every rank if any has failed since
// the last, so no rank waits for one that has given up.
#pragma once

#include "core/executor.hpp"

#include <array>
#include <memory>
#include <vector>

namespace slant {

// Consecutive items that go to one rank, or come from it.
struct Parcel {
  int rank;
  Count items;
};

// The way of each rank's outgoing parcels to their ranks, and back. Items lie in an executor's memory.
class Channel {
public:
  enum class Way { Forth, Back };

  virtual ~Channel() = default;

  // By ascending rank.
  virtual const std::vector<Parcel> &incoming() const = 0;
  Count arrivals() const {
    Count total = 0;
    for (const Parcel &parcel : incoming()) total += parcel.items;
    return total;
  }

  virtual void send(Way way, const void *from, void *to, std::size_t item_bytes) = 0;
  // The same for scalars, while other work runs. These two allocate nothing, and wait only for the work queued
  // before, and for neighbours.
  virtual void begin(Way way, const Scalar *from, Scalar *to) = 0;
  virtual void end() = 0;
};

class Ranks {
public:
  static constexpr int kMostSums = 4;

  virtual ~Ranks() = default;

  virtual int own() const = 0;
  virtual int count() const = 0;
  bool are_several() const { return count() > 1; }
  // Where this rank starts to draw random numbers, so that ranks differ.
  Count seed() const { return scramble(std::uint32_t(own())); }

  template <class... Terms>
  std::array<double, sizeof...(Terms)> totals(Terms... terms) {
    static_assert(sizeof...(Terms) <= kMostSums);
    std::array<double, sizeof...(Terms)> sums{double(terms)...};
    add_up(sums.data(), int(sums.size()));
    return sums;
  }
  template <class T>
  T total(T term) {
    return T(totals(term)[0]);
  }
  bool any(bool holds) { return total(holds); }
  void check() { totals(); }

  // Each rank's number.
  virtual std::vector<Count> gather(Count number) = 0;
  virtual std::unique_ptr<Channel> channel(const Executor &exec, const std::vector<Parcel> &outgoing) = 0;

private:
  virtual void add_up(double *sums, int count) = 0;
};

} // namespace slant
