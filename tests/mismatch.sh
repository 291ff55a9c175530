#!/usr/bin/env bash
# Each build's library must refuse a program of every other build, whose PETSc differs, with a message.
#
#   tests/mismatch.sh BUILD BUILD...
#   tests/mismatch.sh --debug OPTIMISED_BUILD DEBUG_BUILD
#
# Of two builds that differ only in debugging, the optimised library must pass the other's tests.
set -euo pipefail

# refuses PROGRAM_BUILD LIBRARY_BUILD
refuses() {
  local output
  if output=$("$1/bin/empty-program" -dll_append "$2/lib/libslant.so" 2>&1); then
    echo "FAILED: $1 accepted the library of $2"
    exit 1
  fi
  grep -m 1 'Slant was built for' <<<"$output" || { echo "FAILED: $1 with $2: $output" && exit 1; }
}

if [[ $1 == --debug ]]; then
  refuses "$2" "$3"
  # A sanitizer's runtime must come first, and the debug PETSc before the one that the library names.
  first=$(ldd "$3/bin/slant-tests" | awk '/libasan/ { asan = $3 } /libpetsc/ { petsc = $3 } END { print asan, petsc }')
  ASAN_OPTIONS=detect_leaks=0 LD_PRELOAD="$first $2/lib/libslant.so" \
    "$3/bin/slant-tests" --gtest_brief=1 --gtest_filter='MatArrays.*:PcInPetsc.*:Cg.*'
  exit
fi

for program in "$@"; do
  for library in "$@"; do
    [[ $program == "$library" ]] || refuses "$program" "$library"
  done
done
