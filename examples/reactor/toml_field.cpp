#include "toml_field.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

void Field::Fail(const std::string &complaint) const {
  throw DeckError(node_->source().begin.line, (name_.empty() ? "the deck" : name_) + " " + complaint);
}

const toml::table &Field::Table() const {
  if (!node_->is_table()) Fail("must be a table");
  return *node_->as_table();
}

void Field::AllowKeys(const std::vector<std::string_view> &keys) const {
  for (const auto &[key, value] : Table()) {
    if (std::find(keys.begin(), keys.end(), key.str()) != keys.end()) continue;
    std::string cause = "unknown key '" + std::string(key.str()) + (name_.empty() ? "'" : "' in " + name_);
    for (const std::string_view &known : keys) cause.append(&known == keys.data() ? "; the keys are " : ", ") += known;
    throw DeckError(key.source().begin.line, cause);
  }
}

std::optional<Field> Field::Find(std::string_view key) const {
  const toml::node *value = Table().get(key);
  if (!value) return std::nullopt;
  return Field(*value, (name_.empty() ? "" : name_ + ".") + std::string(key));
}

Field Field::operator[](std::string_view key) const {
  const std::optional<Field> field = Find(key);
  if (!field) Fail("lacks the key '" + std::string(key) + "'");
  return *field;
}

std::vector<Field> Field::Elements() const {
  if (!node_->is_array()) Fail("must be an array");
  std::vector<Field> elements;
  for (const toml::node &element : *node_->as_array()) elements.emplace_back(element, name_);
  if (elements.empty()) Fail("is empty");
  return elements;
}

std::string Field::Text() const {
  if (!node_->is_string()) Fail("must be text in quotes");
  return node_->as_string()->get();
}

int Field::Count() const {
  const int count = node_->is_number() ? node_->value_or(0) : 0;
  if (count < 1) Fail("must be a positive whole number");
  return count;
}

double Field::Number(Sign sign) const {
  const double number = node_->is_number() ? node_->value_or(std::nan("")) : std::nan("");
  if (!std::isfinite(number)) Fail("needs a finite number, without quotes");
  if (sign != Sign::Any && number < 0) Fail("is negative: " + Brief(number));
  if (sign == Sign::Positive && number == 0) Fail("must be positive, not 0");
  return number;
}

std::vector<double> Field::Numbers(Sign sign) const {
  std::vector<double> numbers;
  for (const Field &element : Elements()) numbers.push_back(element.Number(sign));
  return numbers;
}

std::vector<double> Field::PerGroup(int groups, Sign sign) const {
  if (const std::size_t count = Elements().size(); count != std::size_t(groups))
    Fail("has " + std::to_string(count) + " values, but groups = " + std::to_string(groups));
  return Numbers(sign);
}

std::vector<double> Field::PerGroupOrOne(int groups, Sign sign) const {
  return node_->is_array() ? PerGroup(groups, sign) : std::vector<double>(groups, Number(sign));
}

std::string Brief(double number) { return (std::ostringstream() << number).str(); }
