// Reads a file in any of the formats, which its contents tell apart. These functions throw the cause of a failure.
#pragma once

#include "entries.hpp"

#include <string>

// A right-hand side beside the matrix is given only if it is wanted.
StoredSystem ReadSystem(const std::string &path, bool wants_rhs);

// The right-hand sides beside a matrix, if there are any, or else the file's own columns. It may be a plain table.
Triplets ReadColumns(const std::string &path);
