// The part of a product that crosses ranks. It collects a message from x, and while the message travels, the corner
// multiplies. What arrives is then added to the rows on the boundary.
#pragma once

#include "distributed/entries.hpp"
#include "distributed/halo.hpp"
#include "mat/operator.hpp"

namespace slant {

class Exchange {
public:
  // Where the outside entries of every rank's share lie. With ghost columns, values of x travel, and with ghost rows,
  // partial sums.
  enum class Ghosts { InColumns, InRows };

  // Collective. The corner has so many rows and columns. Some rank must have an outside entry.
  Exchange(const Executor &exec, Ranks &ranks, const Entries &outside, Ghosts ghosts, Index rows, Index cols);

  // Takes other outside entries, which need no other ghosts.
  void update(const Entries &outside);
  // For one vector. The dots are this rank's share. It allocates nothing, but waits for the neighbours.
  void multiply(Operator &corner, const Product &product);
  // The same around any other work that writes the corner's part of y. The product must have no dots.
  void begin(const Scalar *x);
  void end(const Product &product);
  // As end(), but with what arrived last time, and so without a message.
  void repeat(const Product &product);
  Count bytes() const;

private:
  Executor exec_;
  Ghosts ghosts_;
  Numbering rows_, cols_;
  Halo halo_;
  std::unique_ptr<Operator> collect_, spread_; // x to the message; what arrives to the boundary's rows
  Buffer<Index> boundary_;
  Buffer<Scalar> departing_, arriving_, boundary_sums_, corner_dot_;
};

} // namespace slant
