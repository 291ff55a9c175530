// Assembled matrices in the formats of Duff, Grimes and Lewis: Harwell-Boeing, and its successor Rutherford-Boeing.
// These functions throw the cause of a failure.
#pragma once

#include "entries.hpp"
#include "lines.hpp"

// Whether this is a header's third line, as in "RUA 100 100 460 0".
bool IsHarwellBoeingType(std::string_view line);

StoredSystem ReadHarwellBoeing(LineReader &lines);
