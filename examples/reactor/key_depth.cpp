// toml++ limits the nesting of values, but recurses over the parts of a dotted key until the stack is gone.
#include "deck_sections.hpp"

#include <algorithm>

namespace {

// The position of the last quote of the string that opens at `at`, or one past the text.
std::size_t EndOfString(std::string_view text, std::size_t at) {
  const char quote = text[at];
  const std::size_t width = text.substr(at, 3) == std::string(3, quote) ? 3 : 1;
  const std::string_view closing = text.substr(at, width);
  for (at += width; at < text.size() && text.substr(at, width) != closing; ++at)
    if (quote == '"' && text[at] == '\\') ++at;
  return width == 1 ? at : std::min(text.find_first_not_of(quote, at), text.size()) - 1; // its text may end in quotes
}

} // namespace

void CheckKeyDepth(std::string_view text) {
  constexpr int kMostParts = 8;
  int parts = 1; // a number or a date has two at most
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"' || c == '\'') at = EndOfString(text, at);
    else if (c == '#') at = std::min(text.find('\n', at), text.size()) - 1;
    else if (c == '\n' || c == ',' || c == '=') parts = 1;
    else if (c == '.' && ++parts > kMostParts)
      throw DeckError(1 + std::count(text.begin(), text.begin() + at, '\n'),
                      "a key has at most " + std::to_string(kMostParts) +
                          " parts between dots, and numbers need commas between them");
  }
}
