// The cells of a core, and cell-centred finite volumes on them. Cells outside the core are kept, with zero flux, so
// that the matrices are pure diagonals.
#pragma once

#include "deck.hpp"
#include "star_matrix.hpp"

struct Mesh {
  struct Axis {
    std::vector<int> region; // of each cell
    Reals width;

    // Whether cell i and the one before it have both their neighbours in their own region, and so have equal rows.
    bool RepeatsPrevious(std::size_t i) const {
      return i >= 2 && i + 1 < region.size() && region[i - 2] == region[i + 1];
    }
  };

  const Deck *deck = nullptr;
  std::array<Axis, 3> axes;
  OwnedDM da;
  double core_cells = 0;

  int MaterialAt(const Triple &at) const {
    return deck->region(axes[0].region[at[0]], axes[1].region[at[1]], axes[2].region[at[2]]);
  }
  double VolumeAt(const Triple &at) const { return axes[0].width[at[0]] * axes[1].width[at[1]] * axes[2].width[at[2]]; }
};

// The widest that a cell may be along each axis. Each region is cut into the fewest equal cells that obey it.
using CellSize = std::array<double, 3>;

// Counts the cells in the whole box, without building them.
double CountCells(const Deck &deck, const CellSize &cell_size);

// The deck must outlive the mesh.
PetscErrorCode CreateMesh(const Deck &deck, const CellSize &cell_size, const StorageTypes &types, Mesh *mesh);

// Sets the entries of a vector of the mesh's DMDA.
PetscErrorCode SetCellValues(const Mesh &mesh, const std::function<double(const Triple &)> &value_at, Vec x);

// Leakage and removal within one group, integrated over each cell. It is symmetric, and definite if neutrons are lost.
PetscErrorCode CreateGroupMatrix(const Mesh &mesh, int group, StarMatrix *A);
