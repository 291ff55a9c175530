#include "scanner.hpp"

#include <charconv>
#include <cmath>
#include <stdexcept>

std::optional<double> ToReal(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  const char *const end = text.data() + text.size();
  double number = 0;
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end || !std::isfinite(number)) return {};
  return number;
}

std::optional<int> ToInteger(std::string_view text) {
  const std::optional<double> number = ToReal(text);
  if (!number || *number < std::numeric_limits<int>::min() || *number > std::numeric_limits<int>::max()) return {};
  if (int(*number) != *number) return {};
  return int(*number);
}

bool Scanner::NextLine() {
  do rest_ = lines_.Next();
  while (!rest_.empty() && rest_.front() == '#');
  rest_ = rest_.substr(0, rest_.find('#'));
  return !rest_.empty();
}

void Scanner::Fail(const std::string &cause) const {
  throw std::runtime_error("line " + std::to_string(lines_.number()) + ": " + cause);
}
