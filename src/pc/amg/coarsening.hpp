// The way from a level to the next: a prolongator P, a restrictor R, and the coarse matrix.
#pragma once

#include "core/product.hpp"
#include "distributed/shared_grid.hpp"
#include "pc/amg/links.hpp"
#include "pc/amg/modes.hpp"
#include "pc/amg/spacing.hpp"

#include <optional>
#include <string>

namespace slant::amg {

// Over all ranks.
struct LevelSize {
  Count rows = 0, entries = 0;
  int ranks = 0; // that own a row
};

// A level's matrix, while it is set up.
struct LevelMatrix {
  // The own rows. In memory, the ghost rows follow them.
  Csr plain;
  BlockCsr blocks;
  Links links;

  BlockCsr bordered_blocks;
  Csr bordered_traces;
  const Halo &halo;
  LevelSize size;
};

// How aggregates are smoothed. The first level that has any decides for all.
struct Strategy {
  Symmetry symmetry;
  int steps;
  bool filters; // along the strong links of the traces, and not by the whole matrix
};

// What a level learns from the one above.
struct Guide {
  Modes modes;
  std::optional<SharedGrid> grid;
  std::optional<Strategy> strategy;
  bool is_revisited = false; // a scalar stencil lies above, so the cycle is likely to come twice
  Spacing spacing = {};      // of the grid
};

class Coarsening {
public:
  virtual ~Coarsening() = default;

  // Collective. The coarse matrix for new values, with the pattern that it had; none if P and R do not suit them.
  virtual std::optional<Bordered> reuse(const LevelMatrix &) const { return std::nullopt; }

  // coarse = R fine, and fine += P coarse. In the transposed cycle, P' and R' take each other's place.
  virtual void restrict(Operation operation, const Scalar *fine, Scalar *coarse) = 0;
  virtual void prolong(Operation operation, const Scalar *coarse, Scalar *fine) = 0;

  virtual std::string describe() const = 0;
  // Of P and R.
  virtual Count entries() const = 0;
  virtual Count bytes() const = 0;

  Guide below;
};

// Without a coarsening, there is no coarse level.
struct Coarsened {
  std::unique_ptr<Coarsening> coarsening;
  Bordered matrix;
};

} // namespace slant::amg
