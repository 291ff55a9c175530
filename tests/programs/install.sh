#!/usr/bin/env bash
# An installation works wherever it is put, and says how to use it.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
skip_without "$SLANT_BUILD/cmake_install.cmake"

succeeds "$1" --install "$SLANT_BUILD" --prefix "$PWD/first"
prints "-dll_append $PWD/first/lib/libslant.so -ksp_type slant"
mv first moved
[[ -e moved/include/slant.h ]] || fail "the header is missing"
succeeds ldd moved/bin/slant-bench
prints "libslant.so.[0-9]+ => $PWD/moved/"
succeeds moved/bin/slant-bench -problems laplace3d:12 -solve -cases a -a_mat_type diaadaptive -a_ksp_type tgmres
omits 'not converged'
