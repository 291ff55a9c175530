#include "deck_sections.hpp"
#include "text.hpp"

#include <limits>
#include <map>
#include <sstream>

namespace {

using Names = std::map<std::string, int>;

// Spaces or commas separate the entries. A word that names a material stays whole, commas and all.
std::vector<int> ReadMapRow(const std::string &text, std::size_t line, const Names &names) {
  std::istringstream words(text.substr(0, text.find('#')));
  std::vector<int> row;
  bool may_have_comma = false;
  for (std::string word; words >> word;) {
    const bool is_name = names.count(word) > 0;
    for (std::size_t at = 0; at < word.size();) {
      const std::size_t end = is_name ? word.size() : std::min(word.find(',', at), word.size());
      if (end > at) {
        const std::string name = word.substr(at, end - at);
        const auto found = names.find(name);
        if (found == names.end()) throw DeckError(line, "unknown material '" + name + "' in the map");
        row.push_back(found->second);
      } else if (!may_have_comma) {
        throw DeckError(line, "the map has an empty entry before a comma; write . for a position outside the core");
      }
      may_have_comma = end > at;
      at = std::max(end, at + 1);
    }
  }
  return row;
}

// Appends one layer of regions.
void ReadMap(const Field &map, const Names &names, Deck *deck) {
  const std::string text = map.Text();
  // TOML drops a line break after the opening quotes, so count the lines back from the closing ones.
  const toml::source_region &source = map.node().source();
  const std::size_t breaks = std::count(text.begin(), text.end(), '\n');
  const bool as_typed = breaks <= source.end.line - source.begin.line; // and not by escapes
  std::size_t line = as_typed ? source.end.line - breaks : source.begin.line;

  std::vector<std::vector<int>> rows;
  std::istringstream lines(text);
  for (std::string row_text; std::getline(lines, row_text); line += as_typed) {
    std::vector<int> row = ReadMapRow(row_text, line, names);
    if (row.empty()) continue;
    if (int(row.size()) != deck->count(0))
      throw DeckError(line, "ragged map: this row has " + std::to_string(row.size()) +
                                " entries, but column_widths has " + std::to_string(deck->count(0)) +
                                "; write . for a position outside the core");
    rows.push_back(std::move(row));
  }
  if (int(rows.size()) != deck->count(1))
    map.Fail("has " + std::to_string(rows.size()) + " rows, but row_widths has " + std::to_string(deck->count(1)));
  for (auto row = rows.rbegin(); row != rows.rend(); ++row)
    deck->regions.insert(deck->regions.end(), row->begin(), row->end());
}

Condition ReadCondition(const Field &field, int groups) {
  const std::map<std::string, double> gamma_of{
      {"reflective", 0}, {"vacuum", 0.5}, {"zero_flux", std::numeric_limits<double>::infinity()}};
  if (const auto named = gamma_of.find(LowerCase(field.node().value_or(""))); named != gamma_of.end())
    return Condition(groups, named->second);
  if (!field.node().is_table() || field.Table().size() != 1)
    field.Fail(R"(must be "reflective", "zero_flux", "vacuum", { albedo = A } or { gamma = G })");
  field.AllowKeys({"albedo", "gamma"});
  if (const std::optional<Field> gamma = field.Find("gamma")) return gamma->PerGroupOrOne(groups, Sign::NotNegative);

  Condition condition;
  for (const double albedo : field["albedo"].PerGroupOrOne(groups, Sign::NotNegative)) {
    if (albedo > 1) field["albedo"].Fail("must be at most 1, not " + Brief(albedo));
    condition.push_back((1 - albedo) / (2 * (1 + albedo)));
  }
  return condition;
}

} // namespace

void ReadGeometry(const Field &geometry, Deck *deck) {
  geometry.AllowKeys({"column_widths", "row_widths", "map", "layers"});
  deck->widths[0] = geometry["column_widths"].Numbers(Sign::Positive);
  deck->widths[1] = geometry["row_widths"].Numbers(Sign::Positive);
  std::reverse(deck->widths[1].begin(), deck->widths[1].end());
  Names names{{".", Deck::kOutside}};
  for (std::size_t m = 0; m < deck->materials.size(); ++m) names[deck->materials[m].name] = int(m);

  const std::optional<Field> map = geometry.Find("map"), layers = geometry.Find("layers");
  if (map && !layers) {
    deck->widths[2] = {1};
    ReadMap(*map, names, deck);
  } else if (layers && !map) {
    deck->dim = 3;
    for (const Field &layer : layers->Elements()) {
      layer.AllowKeys({"height", "map"});
      deck->widths[2].push_back(layer["height"].Number(Sign::Positive));
      ReadMap(layer["map"], names, deck);
    }
  } else {
    geometry.Fail("needs either a map, for a 2D core, or [[geometry.layers]], for a 3D one");
  }
  if (!deck->has_fuel() && !deck->has_source())
    map.value_or(geometry).Fail("has no fuel: none of its materials has a positive nu_fission, or a source");
}

void ReadBoundary(const Field &boundary, Deck *deck) {
  std::vector<std::string_view> keys(kSideNames.begin(), kSideNames.begin() + 2 * deck->dim);
  keys.emplace_back("outside");
  boundary.AllowKeys(keys);
  for (int side = 0; side < 2 * deck->dim; ++side)
    deck->sides[side / 2][side % 2] = ReadCondition(boundary[keys[side]], deck->groups);

  if (const std::optional<Field> outside = boundary.Find("outside"))
    deck->outside = ReadCondition(*outside, deck->groups);
  else if (std::count(deck->regions.begin(), deck->regions.end(), Deck::kOutside) > 0)
    boundary.Fail("lacks the key 'outside', the condition next to a . in a map");
}
