#include "deck_sections.hpp"

#include <cmath>
#include <numeric>

namespace {

double Sum(const Reals &values) { return std::accumulate(values.begin(), values.end(), 0.0); }

std::vector<Reals> ReadScattering(const Field &field, int groups) {
  std::vector<Reals> matrix;
  for (const Field &row : field.Elements()) {
    if (!row.node().is_array()) row.Fail("needs one array for each group that neutrons leave, as [[0, 0.02], [0, 0]]");
    matrix.push_back(row.PerGroup(groups, Sign::NotNegative));
  }
  if (int(matrix.size()) != groups)
    field.Fail("has " + std::to_string(matrix.size()) + " rows, but groups = " + std::to_string(groups));
  for (int g = 0; g < groups; ++g) matrix[g][g] = 0; // it leaves and enters the same group
  return matrix;
}

Reals ReadSpectrum(const Field &field, int groups) {
  constexpr double kRounding = 0.01; // published spectra have few digits
  Reals chi = field.PerGroup(groups, Sign::NotNegative);
  const double sum = Sum(chi);
  if (std::abs(sum - 1) > kRounding) field.Fail("must add up to 1, not " + Brief(sum));
  for (double &share : chi) share /= sum;
  return chi;
}

Material ReadMaterial(const Field &root, const Field &field, int groups) {
  const auto own_or_shared = [&](const char *key) { return field.Find(key) ? field.Find(key) : root.Find(key); };
  field.AllowKeys({"diffusion", "absorption", "nu_fission", "scattering", "chi", "buckling"});
  Material material;
  material.diffusion = field["diffusion"].PerGroup(groups, Sign::Positive);
  material.removal = field["absorption"].PerGroup(groups, Sign::NotNegative);
  material.nu_fission = material.chi = Reals(groups);
  if (const std::optional<Field> given = field.Find("nu_fission"))
    material.nu_fission = given->PerGroup(groups, Sign::NotNegative);

  if (material.is_fuel()) {
    if (const std::optional<Field> chi = own_or_shared("chi")) material.chi = ReadSpectrum(*chi, groups);
    else if (groups == 1) material.chi = {1};
    else field.Fail("is fuel, so it needs a fission spectrum: give chi here or at the top of the deck");
  } else if (const std::optional<Field> unused = field.Find("chi")) {
    unused->PerGroup(groups, Sign::NotNegative);
  }

  const bool scatters = groups > 1 || field.Find("scattering");
  material.scattering = scatters ? ReadScattering(field["scattering"], groups) : std::vector<Reals>{{0}};
  for (int g = 0; g < groups; ++g) material.removal[g] += Sum(material.scattering[g]);

  if (const std::optional<Field> given = own_or_shared("buckling")) {
    const Reals buckling = given->PerGroupOrOne(groups, Sign::Any);
    for (int g = 0; g < groups; ++g) {
      material.removal[g] += material.diffusion[g] * buckling[g];
      if (material.removal[g] < 0)
        given->Fail("makes the removal from group " + std::to_string(g + 1) + " of " + field.name() + " negative");
    }
  }
  return material;
}

} // namespace

void ReadMaterials(const Field &root, Deck *deck) {
  const Field materials = root["materials"];
  for (const auto &[key, value] : materials.Table()) {
    const std::string name(key.str());
    if (name.empty() || name == "." || name.find_first_of(" \t\r\n#") != std::string::npos)
      throw DeckError(key.source().begin.line, "a map cannot name the material '" + name + "'; use one word");
    deck->materials.push_back(ReadMaterial(root, materials[name], deck->groups));
    deck->materials.back().name = name;
  }
}
