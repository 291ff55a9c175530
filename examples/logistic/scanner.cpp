#include "scanner.hpp"

#include <stdexcept>

std::optional<int> ToInteger(std::string_view text) {
  if (const std::optional<int> plain = ToNumber<int>(text)) return plain;
  const std::optional<double> number = ToNumber<double>(text);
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
