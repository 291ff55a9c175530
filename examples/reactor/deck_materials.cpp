#include "deck_sections.hpp"

#include <cmath>

namespace {

std::vector<Reals> ReadScattering(const Field &field, int groups) {
  std::vector<Reals> matrix;
  for (const Field &row : field.Elements()) {
    if (!row.node().is_array()) row.Fail("needs one array for each group that neutrons leave, as [[0, 0.02], [0, 0]]");
    Reals &into = matrix.emplace_back(row.PerGroup(groups, Sign::Any));
    const std::vector<Field> entries = row.Elements();
    // The diagonal leaves and enters the same group, and a transport correction can make it negative.
    for (std::size_t to = 0; to < into.size(); ++to)
      into[to] = to + 1 == matrix.size() ? 0 : entries[to].Number(Sign::NotNegative);
  }
  if (int(matrix.size()) != groups)
    field.Fail("has " + std::to_string(matrix.size()) + " rows, but groups = " + std::to_string(groups));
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

// An array is for the four upright faces, as a lattice code gives it. A table names the sides.
PerSide<Reals> ReadDiscontinuity(const std::optional<Field> &field, int groups) {
  const bool by_side = field && field->node().is_table();
  if (by_side) field->AllowKeys({kSideNames.begin(), kSideNames.end()});
  PerSide<Reals> factors;
  for (int side = 0; side < 6; ++side) {
    const std::optional<Field> given = by_side ? field->Find(kSideNames[side]) : side < 4 ? field : std::nullopt;
    factors[side / 2][side % 2] = given ? given->PerGroupOrOne(groups, Sign::Positive) : Reals(groups, 1);
  }
  return factors;
}

Reals ReadPower(const Field &field, const Material &material, int groups) {
  const std::optional<Field> given = field.Find("kappa_fission");
  if (!given) return material.nu_fission;
  Reals power = given->PerGroup(groups, Sign::NotNegative);
  if (HasPositive(power) != material.is_fuel()) given->Fail("must be positive if nu_fission is, and only then");
  return power;
}

// TOML reads [materials.3.1] as a table 1 within a material 3.
void RefuseDottedName(const std::string &name, const Field &field) {
  for (const auto &[key, value] : field.Table())
    if (value.is_table() && key != "discontinuity_factors") {
      const std::string whole = name + "." + std::string(key.str());
      if (!value.as_table()->contains("diffusion")) RefuseDottedName(whole, field[key]);
      else
        throw DeckError(key.source().begin.line,
                        "a material's name needs quotes if it has a dot: write [materials.\"" + whole + "\"]");
    }
}

Material ReadMaterial(const Field &root, const Field &field, int groups) {
  const auto own_or_shared = [&](const char *key) { return field.Find(key) ? field.Find(key) : root.Find(key); };
  field.AllowKeys({"diffusion", "absorption", "nu_fission", "kappa_fission", "scattering", "chi", "buckling",
                   "discontinuity_factors", "source"});
  Material material;
  material.diffusion = field["diffusion"].PerGroup(groups, Sign::Positive);
  material.removal = field["absorption"].PerGroup(groups, Sign::NotNegative);
  material.nu_fission = material.chi = material.source = Reals(groups);
  if (const std::optional<Field> given = field.Find("nu_fission"))
    material.nu_fission = given->PerGroup(groups, Sign::NotNegative);
  if (const std::optional<Field> given = field.Find("source"))
    material.source = given->PerGroup(groups, Sign::NotNegative);
  material.power = ReadPower(field, material, groups);
  material.discontinuity = ReadDiscontinuity(field.Find("discontinuity_factors"), groups);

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
    RefuseDottedName(name, materials[name]);
    deck->materials.push_back(ReadMaterial(root, materials[name], deck->groups));
    deck->materials.back().name = name;
  }
}
