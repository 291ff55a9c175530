// Operations on vectors of n rows, on either executor. None allocates or waits, unless it says so.
#pragma once

#include "core/product.hpp"

#include <optional>

namespace slant {

// The product with the identity matrix, which is any of copy, scale, axpy and Jacobi. Here x may be y.
void multiply_by_identity(const Executor &exec, Count n, const Product &product);

void take_dots(const Executor &exec, Count n, const Scalar *y, const Dots &dots);

// For a kernel that has left product.unfused() in y: does the rest.
void finish_in_second_pass(const Executor &exec, Count n, const Product &product);

// The maximum norm, or NaN if there is one. It waits.
Real largest_magnitude(const Executor &exec, Count n, const Scalar *x);

// Numbers between -1 and 1 that depend only on first + i.
void fill_with_noise(const Executor &exec, Count n, Count first, Scalar *x);

// Replaces each value, or its magnitude, by its reciprocal, and zero by `for_zero`. Returns the result if that is the
// same in every row. It waits.
std::optional<Scalar> invert_diagonal(const Executor &exec, Count n, Scalar *values, bool takes_magnitudes,
                                      Real for_zero);

} // namespace slant
