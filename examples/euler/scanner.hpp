// Streams a file that mixes words and binary numbers, plain or gzipped, in bounded memory. Everything here throws the
// cause of a fault.
#pragma once

#include "fields.hpp"

#include <algorithm>
#include <cstring>
#include <unordered_map>

class Scanner {
public:
  explicit Scanner(const std::string &path);

  template <class... Parts>
  [[noreturn]] void Fail(const Parts &...parts) const {
    if (has_binary_) ::Fail("byte ", bytes_, ": ", parts...);
    ::Fail("line ", line_, ": ", parts...);
  }

  // Skips blanks and line breaks, and shows the next character, or EOF.
  int Peek();
  // The file must not end here.
  char Take();
  // Blanks and parentheses end a word.
  std::string Word();
  std::string RestOfLine();
  // Moves past the next occurrence of `text`, whose first character it must not repeat.
  void SkipPast(std::string_view text);

  template <class Value, class... Base>
  Value Text(const char *what, Base... base) {
    const std::string word = Word();
    const std::optional<Value> value = ToNumber<Value>(word, base...);
    if (word.empty() || word[0] == '$') Fail("truncated: ", what, " is missing");
    if (!value) Fail(Quoted(word), " is not ", what);
    return *value;
  }

  template <class Value>
  Value Binary(bool is_swapped = false) {
    std::array<char, sizeof(Value)> bytes;
    has_binary_ = true;
    for (char &byte : bytes) byte = Take();
    if (is_swapped) std::reverse(bytes.begin(), bytes.end());
    Value value;
    std::memcpy(&value, bytes.data(), sizeof(Value));
    if (!std::isfinite(value)) Fail("a number is not finite");
    return value;
  }

  // Calls `read` that many times. The count is not trusted to size anything.
  template <class Read>
  void Repeat(std::int64_t count, Read read) {
    if (count < 0) Fail("a count is negative");
    for (std::int64_t k = 0; k < count; ++k) {
      budget_.Count(count - k);
      read();
    }
  }

private:
  void Advance();

  ByteSource source_;
  std::vector<char> buffer_;
  std::string_view rest_; // of the buffer
  int next_ = 0;
  std::int64_t line_ = 1, bytes_ = 0;
  bool has_binary_ = false;
  ItemBudget budget_;
};

// Points under the numbers that a file gives them, in any order and with gaps.
class NumberedPoints {
public:
  void Add(std::int64_t number, Point point, PetscReal z = 0);
  PetscInt IndexOf(std::int64_t number) const;
  // They must all have the same z.
  std::vector<Point> Take();

private:
  std::vector<Point> points_;
  std::unordered_map<std::int64_t, PetscInt> indices_;
  PetscReal first_z_ = 0, depth_ = 0, width_ = 0;
};
