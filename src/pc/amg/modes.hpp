// The near-null space, which the coarse levels must be able to represent: Vaněk, Mandel and Brezina, "Algebraic
// multigrid by smoothed aggregation for second and fourth order elliptic problems", Computing 56, 1996.
#pragma once

#include "distributed/matrix.hpp"
#include "pc/amg/aggregates.hpp"

namespace slant::amg {

// With none, the constants of each field take their place.
struct Modes {
  int count = 0;
  Buffer<Scalar> value; // `count` for each row, row after row
};

// Sets one of them. A null vector is constant.
void set_mode(const Executor &exec, int which, const Scalar *vector, Modes &modes);

// The prolongator T before smoothing. T times the coarse modes gives the fine ones.
struct Tentative {
  Distributed prolongator;
  Modes coarse_modes; // of the own aggregates
};

// Collective. T holds the modes, made orthonormal on each aggregate. A mode that depends on the others there gets a
// zero column.
Tentative tentative(const Context &context, const Aggregates &aggregates, int block, const Modes &modes);

// Each entry of a matrix without blocks, times the identity of this size.
OwnedBlockCsr on_each_field(const Executor &exec, OwnedBlockCsr matrix, int block);

// The blocks of a prolongator in `kept`, a part of its pattern, changed as little as possible to keep its product with
// the coarse modes: Mandel, Brezina and Vaněk, "Energy optimization of algebraic multigrid bases", Computing 62, 1999.
OwnedBlockCsr confined(const Executor &exec, const BlockCsr &prolongator, SharedPattern kept, const Modes &coarse);

} // namespace slant::amg
