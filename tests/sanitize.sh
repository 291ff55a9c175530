#!/usr/bin/env bash
# Runs the kernels under compute-sanitizer. Each launch and allocation takes milliseconds there, so these are the tests
# that reach them with the fewest, in groups that run side by side. Two are left out for their reports: one
# runs out of memory on purpose, and one calls a product of cuSPARSE that reads unset scratch.
#
#   tests/sanitize.sh BUILD [memcheck|racecheck|initcheck]...
set -euo pipefail

bin=$1/bin
shift
(($#)) || set -- memcheck racecheck initcheck

slices='Slices.*:Transposes.*'
with_global_memory=(
  "slant-unit-tests $slices"
  "slant-unit-tests -$slices:Operators.ScaleAdd*:Buffers.RunningOut*"
  'slant-tests MatProducts.*Worst*/bdia:MatProducts.*GpuIsFull/diaadaptive:MatLayouts.Notice*:Bdia.*GpuIsFull:Bdia.Unstructured*'
  'slant-tests MatDense.*/bdia:MatArrays.ANan*/bdia:MatDerived.Interpolation*/bdia:MatDerived.*Staggered*/bdia'
  'slant-tests Tgmres.Crosses*:Tgmres.*InnerSolver*:Krylov.*Monitors*:Krylov.*Shells*:Krylov.*Guess*:Krylov.*GpuIsFull*:Bicgstab.Restarts*'
  'slant-tests Lusgs.BlockPivots*:Lusgs.RowsOfEvery*:Lusgs.*Transpose:Precision.Changes*/lusgs'
  'slant-tests Parilut.FallsBack*:Parilut.KeepsItsPattern*:Parilut.Colours*'
  'slant-tests Auto.ChoosesBy*:Auto.KeepsMultigrid*:Auto.Pivots*'
  'slant-tests Auto.SaddlePoints*'
  'slant-tests Amg.DeviceMatches*:Amg.Undoes*:Amg.Leaves*')
with_shared_memory=(
  'slant-tests MatProducts.RepeatBitForBit/diaadaptive:Tgmres.Repeats*:Krylov.*Limit*'
  'slant-tests Lusgs.BlockPivots*'
  'slant-tests Parilut.FallsBack*')

# under TOOL GROUP...: a group is a program and a filter of its tests.
under() {
  # shellcheck disable=SC2016 # the inner shell expands them
  printf '%s\n' "${@:2}" | SLANT_LOCATION=gpu xargs -P 0 -L 1 bash -c 'compute-sanitizer --tool "$0" --error-exitcode 1 \
    --print-limit 5 --show-backtrace device "$1/$2" --gtest_brief=1 --gtest_filter="$3" -needs_gpu -use_gpu_aware_mpi 0' "$1" "$bin"
}

for tool in "$@"; do
  if [[ $tool == racecheck ]]; then under "$tool" "${with_shared_memory[@]}"; else under "$tool" "${with_global_memory[@]}"; fi
done
