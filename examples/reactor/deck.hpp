// A reactor core, as its deck describes it. Lengths are in cm, and group 0 is the fastest.
#pragma once

#include <petscsys.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

using Reals = std::vector<double>;

// Each array has one value per group.
struct Material {
  std::string name;
  Reals diffusion, nu_fission, chi;
  Reals removal;                 // absorption, scattering to other groups and buckling
  std::vector<Reals> scattering; // [from][to], with a zero diagonal

  bool is_fuel() const {
    return std::any_of(nu_fission.begin(), nu_fission.end(), [](double value) { return value > 0; });
  }
};

// Per group, the gamma of D dphi/dn + gamma phi = 0: zero reflects, and infinity makes the flux vanish.
using Condition = Reals;

// The core is a box of regions. x runs east along a map's line, y north against the order of its lines, and z up.
struct Deck {
  static constexpr int kOutside = -1;

  std::string path, title;
  int groups = 0;
  int dim = 2;
  std::vector<Material> materials;
  std::array<Reals, 3> widths;                   // a 2D core is one layer of unit height
  std::vector<int> regions;                      // materials, or kOutside; x runs fastest
  std::array<std::array<Condition, 2>, 3> sides; // [axis][low or high]
  Condition outside;                             // on faces next to kOutside

  bool has_upscatter() const;
  int count(int axis) const { return int(widths[axis].size()); }
  int region(int x, int y, int z) const { return regions[x + count(0) * (y + std::size_t(count(1)) * z)]; }
};

// Collective. A fault in the deck is an error of the form "FILE:LINE: cause".
PetscErrorCode ReadDeck(const std::string &path, Deck *deck);
