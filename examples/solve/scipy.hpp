// Matrices as NumPy and SciPy save them. These functions throw the cause of a failure.
#pragma once

#include "npy.hpp"
#include "triplets.hpp"

#include <map>

// Of one or two axes. One makes a column.
Triplets FromDenseArray(const NpyArray &array);

// The arrays of a .npz file, by their names without .npy: those of scipy.sparse.save_npz(), or a single dense one.
Triplets FromArrays(const std::map<std::string, NpyArray> &arrays);
