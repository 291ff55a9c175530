#include "text.hpp"

namespace {

// The bytes of the control character that starts `text`, or 0.
std::size_t ControlLength(std::string_view text) {
  const auto first = static_cast<unsigned char>(text.front());
  if (first < ' ' || first == 0x7F) return 1;
  if (text.substr(0, 2) >= "\xC2\x80" && text.substr(0, 2) <= "\xC2\x9F") return 2;
  return text.substr(0, 3) == "\u2028" || text.substr(0, 3) == "\u2029" ? 3 : 0;
}

} // namespace

std::string Printable(std::string_view text) {
  std::string line;
  while (!text.empty()) {
    const std::size_t control = ControlLength(text);
    line += control ? ' ' : text.front();
    text.remove_prefix(control ? control : 1);
  }
  return line;
}

std::string EscapedForXml(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("&<>\"\t\n\r").find(c) == std::string_view::npos) escaped += c;
    else escaped += "&#" + std::to_string(int(c)) + ";";
  }
  return escaped;
}

std::string LowerCase(std::string_view text) {
  std::string lower(text);
  for (char &c : lower)
    if (c >= 'A' && c <= 'Z') c = char(c - 'A' + 'a');
  return lower;
}
