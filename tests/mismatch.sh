#!/usr/bin/env bash
# Each build's library must refuse a program of every other build, whose PETSc differs, with a message.
#
#   tests/mismatch.sh BUILD BUILD...
set -euo pipefail

for program in "$@"; do
  for library in "$@"; do
    [[ $program == "$library" ]] && continue
    if output=$("$program/bin/empty-program" -dll_append "$library/lib/libslant.so" 2>&1); then
      echo "FAILED: $program accepted the library of $library"
      exit 1
    fi
    grep -m 1 'Slant was built for' <<<"$output" || { echo "FAILED: $program with $library: $output" && exit 1; }
  done
done
