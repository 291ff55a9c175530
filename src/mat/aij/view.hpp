// What -mat_view ::ascii_info and -ksp_view say about the packed copy.
#pragma once

#include "mat/aij/decoration.hpp"

namespace slant {

// Safe to repeat.
void WrapView(Mat A, Decoration &decoration);

// Gives `copy` the view that A has beneath the wrapper.
void InheritView(Mat A, const Decoration &decoration, Mat copy);

} // namespace slant
