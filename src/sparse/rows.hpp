// A loop over the rows of a matrix.
#pragma once

#include "core/team.hpp"
#include "sparse/csr.hpp"

namespace slant {

// Calls body(i, team) for each row, with teams that suit the mean length of a row. A matrix that fills the GPU
// anyway gives each lane more entries, since those share the cost of finding and finishing the row.
template <class Body>
void for_each_row(const Executor &exec, const Csr &matrix, const Body &body) {
  const Count gain = matrix.entries < 1 << 21 ? 1 : 2;
  for_each_team(exec, matrix.rows, team_size_for(matrix.entries, gain * matrix.rows), body);
}

} // namespace slant
