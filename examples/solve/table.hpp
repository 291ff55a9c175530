// Plain columns of numbers, as MATLAB, NumPy and spreadsheets save them.
#pragma once

#include "lines.hpp"
#include "triplets.hpp"

// Blanks, commas or semicolons part the columns. A heading, and remarks after # or %, are skipped. It throws the cause
// of a failure.
Triplets ReadTable(LineReader &lines);
