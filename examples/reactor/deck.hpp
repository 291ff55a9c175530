// A reactor core, as its deck describes it. Lengths are in cm, and group 0 is the fastest.
#pragma once

#include <petscsys.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <string>
#include <vector>

using Reals = std::vector<double>;

inline double Sum(const Reals &values) { return std::accumulate(values.begin(), values.end(), 0.0); }

inline bool HasPositive(const Reals &values) {
  return std::any_of(values.begin(), values.end(), [](double value) { return value > 0; });
}

// [axis][low or high]
template <class Value>
using PerSide = std::array<std::array<Value, 2>, 3>;

// Each array has one value per group.
struct Material {
  std::string name;
  Reals diffusion, nu_fission, chi, source;
  Reals power;                   // that a unit of flux makes: kappa_fission, or else nu_fission
  Reals removal;                 // absorption, scattering to other groups and buckling
  std::vector<Reals> scattering; // [from][to], with a zero diagonal
  PerSide<Reals> discontinuity;  // the true flux on a region's face over the homogeneous one

  bool is_fuel() const { return HasPositive(nu_fission); }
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
  std::array<Reals, 3> widths; // a 2D core is one layer of unit height
  std::vector<int> regions;    // materials, or kOutside; x runs fastest
  PerSide<Condition> sides;
  Condition outside; // on faces next to kOutside

  bool is_adjoint = false;
  std::vector<std::string> warnings; // each of the form "FILE:LINE: cause"

  int count(int axis) const { return int(widths[axis].size()); }
  std::size_t RegionIndex(int x, int y, int z) const { return x + count(0) * (y + std::size_t(count(1)) * z); }
  // Calls visit(x, y, z, material).
  template <class Visit>
  void ForEachRegion(const Visit &visit) const {
    for (int z = 0; z < count(2); ++z)
      for (int y = 0; y < count(1); ++y)
        for (int x = 0; x < count(0); ++x) visit(x, y, z, regions[RegionIndex(x, y, z)]);
  }

  // These look only at the materials that a map names.
  std::vector<const Material *> MaterialsInUse() const;
  bool has_fuel() const;
  bool has_source() const;
  bool has_upscatter() const;
  bool is_symmetric() const; // within each group, as it is without discontinuity factors
};

// The core whose flux is this one's adjoint, with the groups in reverse order, so that neutrons still scatter down. Its
// power is the importance of a fission neutron.
Deck AdjointOf(Deck deck);

// Collective. A fault in the deck is an error of the form "FILE:LINE: cause".
PetscErrorCode ReadDeck(const std::string &path, Deck *deck);
