// The pivots whose product is largest, by shortest augmenting paths: Duff and Koster, "On algorithms for permuting
// large entries to the diagonal of a sparse matrix", SIAM J. Matrix Anal. Appl. 22(4), 2001.
#pragma once

#include "sparse/csr.hpp"

#include <vector>

namespace slant::lu {

// A different column for each row of a square matrix on the host. Rows get columns in which they have no entry if the
// matrix is structurally singular, or once the searches have visited `most_visits` entries.
std::vector<Index> heaviest_matching(const Csr &matrix, Count most_visits);

} // namespace slant::lu
