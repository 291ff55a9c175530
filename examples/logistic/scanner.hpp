// The words and numbers of LIBLINEAR's files. Everything here throws the cause of a failure.
#pragma once

#include "lines.hpp"
#include "numbers.hpp"

#include <limits>
#include <optional>

// LIBLINEAR's labels are ints, and so is its count of features with the bias.
using Label = int;
inline constexpr int kMostFeatures = std::numeric_limits<int>::max() - 1;

// Empty unless all of `text` is a whole number that an int holds, however it is spelled.
std::optional<int> ToInteger(std::string_view text);

class Scanner {
public:
  explicit Scanner(const std::string &path) : lines_(path, kMegabytesOfLine) {}

  // Moves to the next line that holds more than a comment, which runs from a #. Gives false at the file's end.
  bool NextLine();
  // Empty at the line's end.
  std::string_view NextWord() { return TakeWord(&rest_); }

  // Names the line.
  [[noreturn]] void Fail(const std::string &cause) const;

private:
  static constexpr std::size_t kMegabytesOfLine = 256; // for an example with ten million entries

  LineReader lines_;
  std::string_view rest_; // of the line
};
