// File work that the first rank does for all. These functions are collective, and their errors start with the path.
#pragma once

#include "driver.hpp"

#include <functional>
#include <ostream>

// Calls `work` on the first rank. What it throws becomes an error on every rank.
PetscErrorCode OnFirstRank(const std::string &path, const std::function<void()> &work);

// Has `write` fill a temporary file on the first rank, and renames that. If it throws, the file at `path` is kept.
PetscErrorCode ReplaceFile(const std::string &path, const std::function<void(const std::string &temporary)> &write);

// ReplaceFile() for what goes through a binary stream.
PetscErrorCode WriteFile(const std::string &path, const std::function<void(std::ostream &)> &write);

// Fails now if ReplaceFile() would fail at the end of a long run. An empty path passes.
PetscErrorCode CheckWritable(const std::string &path);
