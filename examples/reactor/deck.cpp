#include "deck.hpp"

namespace {

template <class Test>
bool AnyInUse(const Deck &deck, const Test &test) {
  const std::vector<const Material *> materials = deck.MaterialsInUse();
  return std::any_of(materials.begin(), materials.end(), [&](const Material *material) { return test(*material); });
}

void Reverse(Reals &values) { std::reverse(values.begin(), values.end()); }

void Reverse(PerSide<Reals> &sides) {
  for (auto &pair : sides)
    for (Reals &values : pair) Reverse(values);
}

} // namespace

std::vector<const Material *> Deck::MaterialsInUse() const {
  std::vector<bool> is_used(materials.size());
  for (const int material : regions)
    if (material != kOutside) is_used[material] = true;
  std::vector<const Material *> used;
  for (std::size_t m = 0; m < materials.size(); ++m)
    if (is_used[m]) used.push_back(&materials[m]);
  return used;
}

bool Deck::has_fuel() const {
  return AnyInUse(*this, [](const Material &material) { return material.is_fuel(); });
}

bool Deck::has_source() const {
  return AnyInUse(*this, [](const Material &material) { return HasPositive(material.source); });
}

bool Deck::has_upscatter() const {
  return AnyInUse(*this, [&](const Material &material) {
    for (int from = 0; from < groups; ++from)
      for (int to = 0; to < from; ++to)
        if (material.scattering[from][to] > 0) return true;
    return false;
  });
}

bool Deck::is_symmetric() const {
  const std::array<Reals, 2> continuous{Reals(groups, 1), Reals(groups, 1)};
  return !AnyInUse(*this, [&](const Material &material) {
    return std::count(material.discontinuity.begin(), material.discontinuity.begin() + dim, continuous) < dim;
  });
}

Deck AdjointOf(Deck deck) {
  const int last = deck.groups - 1;
  deck.is_adjoint = true;
  Reverse(deck.sides);
  Reverse(deck.outside);
  for (Material &material : deck.materials) {
    std::swap(material.chi, material.nu_fission);
    for (Reals *values : {&material.diffusion, &material.removal, &material.chi, &material.nu_fission})
      Reverse(*values);
    Reverse(material.discontinuity);
    material.power = material.nu_fission;
    material.source.assign(deck.groups, 0);
    const std::vector<Reals> forward = material.scattering;
    for (int from = 0; from <= last; ++from)
      for (int to = 0; to <= last; ++to) material.scattering[from][to] = forward[last - to][last - from];
  }
  return deck;
}
