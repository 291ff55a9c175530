// The grid's Laplacian: the sum over the axes of central second differences, of order 2, 4, 6 or 8. Beyond a wall a
// field goes on as its negative mirror image. So the matrix is symmetric, which is all that the invariants need.
#pragma once

#include "csr_matrix.hpp"
#include "state.hpp"
#include "threads.hpp"

class Laplacian {
public:
  explicit Laplacian(const State &state);

  // Builds a matrix with Components rows for each point. add(row, point, weight, entries) is called for each point of a
  // row's stencil. It must give one entry for a neighbour, and Components for the centre.
  template <int Components, class Add>
  PetscErrorCode Assemble(const Add &add, CsrMatrix *matrix) const;

private:
  struct Term {
    PetscInt coordinate;
    PetscReal weight;
  };
  // A row of the second difference along one axis. Terms that fall on the same point are added up.
  struct Difference {
    PetscReal centre = 0;
    std::vector<Term> below, above; // rising
  };
  static Difference DifferenceAt(const Settings &s, int axis, PetscInt coordinate);

  // Calls visit(point, its place within this rank's box) for all points, in several threads.
  template <class Visit>
  PetscErrorCode ForEachPoint(const Visit &visit) const;
  // Calls visit(point, weight), mostly in rising order.
  template <class Visit>
  void ForEachTerm(const Triple &place, const Visit &visit) const;
  Triple Coordinates(const Triple &place) const {
    const Triple &first = state_.partition.box().first;
    return {first[0] + place[0], first[1] + place[1], first[2] + place[2]};
  }

  const State &state_;
  std::array<std::vector<Difference>, 3> differences_; // by the place within this rank's box
};

template <class Visit>
PetscErrorCode Laplacian::ForEachPoint(const Visit &visit) const {
  const Triple &size = state_.partition.box().size;
  return ShareLines(size[1] * size[2], size[0], [&](PetscInt first, PetscInt end) {
    for (PetscInt line = first; line < end; ++line)
      for (PetscInt i = 0; i < size[0]; ++i) visit(line * size[0] + i, Triple{i, line % size[1], line / size[1]});
  });
}

template <class Visit>
void Laplacian::ForEachTerm(const Triple &place, const Visit &visit) const {
  const Triple centre = Coordinates(place);
  const auto along = [&](int axis, const std::vector<Term> &terms) {
    Triple at = centre;
    for (const Term &term : terms) {
      at[axis] = term.coordinate;
      visit(state_.partition.Index(at), term.weight);
    }
  };
  const Difference &x = differences_[0][place[0]], &y = differences_[1][place[1]], &z = differences_[2][place[2]];
  along(2, z.below);
  along(1, y.below);
  along(0, x.below);
  visit(state_.partition.Index(centre), x.centre + y.centre + z.centre);
  along(0, x.above);
  along(1, y.above);
  along(2, z.above);
}

template <int Components, class Add>
PetscErrorCode Laplacian::Assemble(const Add &add, CsrMatrix *matrix) const {
  PetscInt *const lengths = matrix->AllocateRows(Components * state_.points());
  const auto count = [&](PetscInt p, const Triple &place) {
    PetscInt length = Components;
    for (int axis = 0; axis < 3; ++axis) {
      const Difference &difference = differences_[axis][place[axis]];
      length += PetscInt(difference.below.size() + difference.above.size());
    }
    std::fill_n(lengths + Components * p, Components, length);
  };
  const auto fill = [&](PetscInt p, const Triple &place) {
    const PetscInt first_row = Components * state_.partition.Index(Coordinates(place));
    std::array<Row, Components> rows;
    for (int c = 0; c < Components; ++c) rows[c] = matrix->row(Components * p + c);
    ForEachTerm(place, [&](PetscInt point, PetscReal weight) {
      for (int c = 0; c < Components; ++c) add(first_row + c, point, weight, rows[c]);
    });
  };

  PetscFunctionBeginUser;
  PetscCall(ForEachPoint(count));
  matrix->AllocateEntries();
  PetscCall(ForEachPoint(fill));
  PetscCall(matrix->CreateMatrix(state_.types.mat.c_str(), Components));
  PetscFunctionReturn(kSuccess);
}
