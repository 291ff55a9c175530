// Walks through the lines of a text file that hold more than blanks and comments, and through their fields. Everything
// here throws the cause of a fault.
#pragma once

#include "lines.hpp"
#include "memory.hpp"
#include "mesh.hpp"
#include "numbers.hpp"

// Refuses a mesh's lists once they cannot fit. One that has come far is taken to be as long as it says.
class ItemBudget {
public:
  // Before each item, with the count of those that its list still lacks.
  void Count(std::int64_t left) {
    constexpr std::int64_t kStride = 1 << 20;
    constexpr double kItemBytes = 200; // with the copies that DMPlex makes
    if (++items_ % kStride == 0)
      RequireMemory("a list with " + std::to_string(left) + " more items",
                    kItemBytes * (double(items_) + double(left)));
  }

private:
  std::int64_t items_ = 0;
};

class Fields {
public:
  explicit Fields(const std::string &path) : file_(path) {}

  template <class... Parts>
  [[noreturn]] void Fail(const Parts &...parts) const {
    ::Fail("line ", number(), ": ", parts...);
  }

  // False at the file's end.
  bool NextLine() {
    line_ = file_.NextData();
    return !line_.empty();
  }

  std::string_view Word() { return TakeWord(&line_); }
  PetscInt Natural(const char *what) { return Number<PetscInt>(what, 0); }
  PetscReal Real(const char *what) { return Number<PetscReal>(what, PETSC_MIN_REAL); }
  void Skip(std::size_t characters) { line_ = rest().substr(characters); }
  std::string_view rest() const { return Trimmed(line_); }
  std::int64_t number() const { return file_.number(); }

private:
  template <class Value>
  Value Number(const char *what, Value least) {
    const std::string_view word = Word();
    if (word.empty()) Fail("truncated: ", what, " is missing");
    const std::optional<Value> value = ToNumber<Value>(word);
    if (!value || *value < least) Fail(Quoted(word), " is not ", what);
    return *value;
  }

  LineReader file_;
  std::string_view line_;
};
