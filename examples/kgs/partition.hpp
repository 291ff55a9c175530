// The grid, cut into a box for each rank and numbered box by box, as a DMDA would be. A DMDA's setup takes one core
// about as long as a GPU takes for the whole run, and its boxes may be no narrower than the stencil.
#pragma once

#include "driver.hpp"
#include "triple.hpp"

#include <vector>

// Points in which x runs fastest.
struct Box {
  Triple first, size;

  PetscInt points() const { return size[0] * size[1] * size[2]; }
};

// A field on the first rank, with x running fastest through the whole grid, and with `parts` numbers for each point.
using WholeField = std::vector<double>;

class Partition {
public:
  PetscErrorCode SetUp(const Triple &size);

  // This rank's points. There may be none.
  const Box &box() const { return box_; }

  // A point's entry in a global vector.
  PetscInt Index(const Triple &at) const {
    const Span x = spans_[0][at[0]], y = spans_[1][at[1]], z = spans_[2][at[2]];
    const PetscInt before = z.first * size_[0] * size_[1] + z.size * (y.first * size_[0] + y.size * x.first);
    return before + (at[0] - x.first) + x.size * ((at[1] - y.first) + y.size * (at[2] - z.first));
  }

  // Collective. A real field has 1 part, and a complex one 2.
  PetscErrorCode Gather(Vec field, int parts, WholeField *whole) const;
  PetscErrorCode Scatter(const WholeField &whole, int parts, Vec field) const;

private:
  struct Span {
    PetscInt first, size;
  };
  Span SpanOf(int axis, PetscInt piece) const;
  Box BoxOf(PetscInt rank) const;
  template <class Visit>
  void ForEachLine(const Box &box, int parts, const Visit &visit) const;

  Triple size_{}, pieces_{1, 1, 1};
  std::array<std::vector<Span>, 3> spans_; // of the piece that holds each coordinate
  Box box_{};
  PetscMPIInt rank_ = 0, ranks_ = 1;
};
