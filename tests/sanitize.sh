#!/usr/bin/env bash
# Runs every kernel under compute-sanitizer.
#
#   tests/sanitize.sh BUILD [memcheck|racecheck|initcheck]...
set -euo pipefail

tests=$1/bin/slant-tests
shift
(($#)) || set -- memcheck racecheck initcheck

kernels='MatProducts.*Worst*:MatProducts.*Model*/bdia:MatProducts.*Rect*/diaadaptive:MatLayouts.Notice*:*GpuIsFull:*GpuIsFull/diaadaptive'
kernels+=':Bdia.*EveryBlockSize:Tgmres.Crosses*:Tgmres.*Flexible*'
for tool in "$@"; do
  filter=$kernels
  [[ $tool == racecheck ]] && filter='MatProducts.RepeatBitForBit/diaadaptive:Tgmres.Repeats*' # those with shared memory
  compute-sanitizer --tool "$tool" --error-exitcode 1 --print-limit 5 \
    "$tests" --gtest_brief=1 --gtest_filter="$filter" -needs_gpu -use_gpu_aware_mpi 0
done
