// The cells of a core, which the nodal method calls nodes. They are numbered with x running fastest, and each rank owns
// a run of them. Cells outside the core are kept, with zero flux, so that finite differences give pure diagonals.
#pragma once

#include "basis.hpp"
#include "threads.hpp"
#include "triple.hpp"

struct Axis {
  std::vector<int> region; // of each cell
  Reals width;

  PetscInt count() const { return PetscInt(width.size()); }
  void Append(int in_region, double cell_width) {
    region.push_back(in_region);
    width.push_back(cell_width);
  }
  // Whether cell i and the one before it have neighbours like themselves, and so have equal rows.
  bool RepeatsPrevious(PetscInt i) const {
    return i >= 2 && i + 1 < count() && region[i - 2] == region[i + 1] && width[i - 2] == width[i - 1] &&
           width[i - 1] == width[i] && width[i] == width[i + 1];
  }
  // The cells' faces, from 0.
  Reals Faces() const;
};
using Axes = std::array<Axis, 3>;

// The widest that a cell may be along each axis.
using CellSize = std::array<double, 3>;
CellSize SizeOfCells(const Deck &deck, double width, double height);

// Cuts each region into the fewest equal cells that obey the size.
Axis DivideAxis(const Deck &deck, int axis, double size);
Axes DivideEvenly(const Deck &deck, const CellSize &size);
// The cells that this gives in the whole box, without building them.
double CountCellsAlong(const Deck &deck, int axis, double size);
double CountCells(const Deck &deck, const CellSize &size);

// Cuts each region into cells that obey the width at its ends, where the flux bends most, and double towards its
// middle.
Axes DivideGradually(const Deck &deck, double end_width);

struct Cell {
  Triple at;
  PetscInt local; // its number among this rank's
};

struct Mesh {
  const Deck *deck = nullptr;
  Axes axes;
  Basis basis;
  PetscInt first = 0, cells = 0; // this rank's

  std::size_t RegionAt(const Triple &at) const {
    return deck->RegionIndex(axes[0].region[at[0]], axes[1].region[at[1]], axes[2].region[at[2]]);
  }
  int MaterialAt(const Triple &at) const { return deck->regions[RegionAt(at)]; }
  double WidthAt(int axis, const Triple &at) const { return axes[axis].width[at[axis]]; }
  double VolumeAt(const Triple &at) const { return WidthAt(0, at) * WidthAt(1, at) * WidthAt(2, at); }
  PetscInt Stride(int axis) const { return axis == 0 ? 1 : axes[axis - 1].count() * Stride(axis - 1); }
  // In the box, though perhaps outside the core.
  bool HasNeighbour(const Triple &at, int axis, int side) const {
    return side ? at[axis] + 1 < axes[axis].count() : at[axis] > 0;
  }
  // Of one group, on this rank: all moments of the first cell, then those of the next.
  PetscInt rows() const { return cells * basis.size(); }
  double CountUnknowns() const; // in the whole core

  // Visits this rank's cells from `from` to before `to`.
  template <class Visit>
  void ForCells(PetscInt from, PetscInt to, Visit visit) const {
    const PetscInt nx = axes[0].count(), ny = axes[1].count(), start = first + from;
    for (Cell cell{{start % nx, start / nx % ny, start / nx / ny}, from}; cell.local < to; ++cell.local) {
      visit(cell);
      for (int axis = 0; axis < 3 && ++cell.at[axis] == axes[axis].count(); ++axis) cell.at[axis] = 0;
    }
  }
  template <class Visit>
  void ForEachCell(const Visit &visit) const {
    ForCells(0, cells, visit);
  }
  // Shares a large mesh among threads, each with its own copy of `visit`, which must not call PETSc.
  template <class Visit>
  PetscErrorCode ForEachCellConcurrently(const Visit &visit) const {
    return ShareLines(cells, basis.size(), [&](PetscInt from, PetscInt to) { ForCells(from, to, visit); });
  }
};

// The deck must outlive the mesh. Meshes on the same axes share their cells among the ranks alike.
PetscErrorCode CreateMesh(const Deck &deck, const Axes &axes, int order, Mesh *mesh);
