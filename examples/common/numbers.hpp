// Numbers as text, whatever the locale.
#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>

// Empty unless the whole word is a finite number. An integer may have another base than ten.
template <class Value, class... Base>
std::optional<Value> ToNumber(std::string_view word, Base... base) {
  if (word.size() > 1 && word[0] == '+' && word[1] != '-') word.remove_prefix(1);
  Value value{};
  const char *const end = word.data() + word.size();
  const auto [stop, error] = std::from_chars(word.data(), end, value, base...);
  return error == std::errc() && stop == end && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

// The fewest digits that give the number back.
template <class Number>
std::string Exactly(Number number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}
