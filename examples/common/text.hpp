// Users' text, made safe to print or to compare.
#pragma once

#include <string>
#include <string_view>

// One plain line: each line break or other control character, in ASCII or UTF-8, becomes a space.
std::string Printable(std::string_view text);

// For the value of an attribute in double quotes.
std::string EscapedForXml(std::string_view text);

// Changes only ASCII letters.
std::string LowerCase(std::string_view text);
