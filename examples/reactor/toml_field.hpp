// Checked access to a TOML document. Every check throws a DeckError with the line at fault.
#pragma once

#include <toml++/toml.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

struct DeckError : std::runtime_error {
  DeckError(std::size_t at, const std::string &cause) : std::runtime_error(cause), line(at) {}
  std::size_t line;
};

enum class Sign { Any, NotNegative, Positive };

// A value, and its dotted name for messages.
class Field {
public:
  Field(const toml::node &node, std::string name) : node_(&node), name_(std::move(name)) {}

  const toml::node &node() const { return *node_; }
  const std::string &name() const { return name_; }
  // The message is the name, and then `complaint`.
  [[noreturn]] void Fail(const std::string &complaint) const;

  const toml::table &Table() const;
  void AllowKeys(const std::vector<std::string_view> &keys) const;
  std::optional<Field> Find(std::string_view key) const;
  Field operator[](std::string_view key) const;

  std::vector<Field> Elements() const; // at least one
  std::string Text() const;
  int Count() const; // at least one
  double Number(Sign sign) const;
  std::vector<double> Numbers(Sign sign) const;
  std::vector<double> PerGroup(int groups, Sign sign) const;
  // Also takes one number for all groups.
  std::vector<double> PerGroupOrOne(int groups, Sign sign) const;

private:
  const toml::node *node_;
  std::string name_;
};

// As %g prints it.
std::string Brief(double number);
