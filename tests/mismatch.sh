#!/usr/bin/env bash
# A library must refuse a program whose PETSc differs from its own, with a message.
#
#   tests/mismatch.sh PROGRAM_BUILD LIBRARY_BUILD
#
# But an optimised library must pass its tests under a libpetsc that differs only in debugging.
#
#   tests/mismatch.sh --debug DEBUG_LIBPETSC BUILD
set -euo pipefail

if [[ $1 == --debug ]]; then
  debug_petsc=$(realpath -e "$2")
  LD_PRELOAD=$debug_petsc "$3/bin/slant-tests" --gtest_brief=1 --gtest_filter='MatArrays.*:PcInPetsc.*:Cg.*'
  exit
fi

if output=$("$1/bin/empty-program" -dll_append "$2/lib/libslant.so" 2>&1); then
  echo "FAILED: $1 accepted the library of $2"
  exit 1
fi
grep -m 1 'Slant was built for' <<<"$output" || { echo "FAILED: $1 with $2: $output" && exit 1; }
