// A loop over the rows of a matrix.
#pragma once

#include "core/team.hpp"
#include "sparse/csr.hpp"

namespace slant {

// Calls body(i, team) for each row, with teams that suit the mean length of a row.
template <class Body>
void for_each_row(const Executor &exec, const Csr &matrix, const Body &body) {
  for_each_team(exec, matrix.rows, team_size_for(matrix.entries, matrix.rows), body);
}

} // namespace slant
