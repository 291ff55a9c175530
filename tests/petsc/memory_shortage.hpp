// Lets one rank run out of host memory.
#pragma once

#include "support.hpp"

#if defined(__linux__) && !SLANT_SANITIZE // the sanitizer needs memory of its own
#define SLANT_CAN_LIMIT_MEMORY

#include <sys/resource.h>

#include <array>
#include <forward_list>
#include <optional>

namespace slant::test {

// While it lives, this rank has only about so many megabytes to give.
class MemoryShortage {
public:
  explicit MemoryShortage(int megabytes) : spare_(megabytes) {
    OK(getrlimit(RLIMIT_DATA, &before_));
    const rlimit none{1, before_.rlim_max};
    OK(setrlimit(RLIMIT_DATA, &none));
    try {
      for (;;) hoard_.emplace_front(); // what the allocator had in reserve
    } catch (const std::bad_alloc &) {
      spare_.clear();
    }
  }
  MemoryShortage(const MemoryShortage &) = delete;
  MemoryShortage &operator=(const MemoryShortage &) = delete;
  ~MemoryShortage() { EXPECT_EQ(setrlimit(RLIMIT_DATA, &before_), 0); }

private:
  using Chunk = std::array<char, 1 << 20>;

  rlimit before_{};
  std::forward_list<Chunk> spare_, hoard_;
};

// The call must fail on every rank when the last has only so many megabytes.
inline void ExpectAllToFailForOne(int megabytes, const std::function<PetscErrorCode()> &call) {
  const bool is_short = OwnRank() == Ranks() - 1;
  PetscErrorCode code = kSuccess;
  const std::string error = ErrorOf([&] {
    std::optional<MemoryShortage> shortage;
    if (is_short) shortage.emplace(megabytes);
    return code = call();
  });
  EXPECT_EQ(code, PETSC_ERR_MEM);
  EXPECT_NE(error.find(is_short ? "alloc" : "Rank " + std::to_string(Ranks() - 1) + " has failed"), std::string::npos)
      << error;
}

} // namespace slant::test
#endif
