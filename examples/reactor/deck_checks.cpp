// Slips that each material's own keys do not show, and that would give a plausible but wrong result.
#include "deck_sections.hpp"

namespace {

using Materials = std::vector<const Material *>;

constexpr char kRowRule[] = "row g must hold what scatters from group g into each group";

// The units of the two differ, so one core cannot mix them.
void CheckPowerUnits(const Field &fields, const Materials &materials) {
  const Material *with = nullptr, *without = nullptr;
  for (const Material *material : materials)
    if (material->is_fuel()) (fields[material->name].Find("kappa_fission") ? with : without) = material;
  if (with && without)
    fields[without->name].Fail("lacks the key 'kappa_fission', which the fuel " + with->name + " has");
}

// No real material scatters far more into the fastest group than out of it.
void WarnOfTransposedScattering(const Field &fields, const Material &material, Deck *deck) {
  constexpr double kMostRatio = 5;
  double up = 0;
  for (const Reals &from : material.scattering) up += from[0];
  if (up <= kMostRatio * Sum(material.scattering[0])) return;
  const Field field = fields[material.name]["scattering"];
  deck->warnings.push_back(deck->path + ":" + std::to_string(field.node().source().begin.line) + ": " + field.name() +
                           " seems transposed, as far more scatters up into group 1 than down from it; " + kRowRule);
}

} // namespace

void CheckMaterialsInUse(const Field &materials, Deck *deck) {
  const Materials used = deck->MaterialsInUse();
  CheckPowerUnits(materials, used);
  for (const Material *material : used) WarnOfTransposedScattering(materials, *material, deck);
}
