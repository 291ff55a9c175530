#!/usr/bin/env bash
# Runs every kernel under compute-sanitizer.
#
#   tests/sanitize.sh BUILD [memcheck|racecheck|initcheck]...
set -euo pipefail

bin=$1/bin
shift
(($#)) || set -- memcheck racecheck initcheck

matrices='MatProducts.*Worst*:MatProducts.*Model*/bdia:MatProducts.*Rect*/diaadaptive:MatLayouts.Notice*:*GpuIsFull:*GpuIsFull/diaadaptive:Bdia.*EveryBlockSize:MatDense.*/bdia:MatArrays.*/bdia:MatDerived.*/bdia'
solver='Tgmres.Crosses*:Tgmres.*Flexible*:Krylov.*Monitors*:Krylov.*Shells*:Krylov.*Guess*:Krylov.*GpuIsFull*:Bicgstab.Restarts*'
sweeps='Lusgs.BlockPivots*:Lusgs.RowsOfEvery*:Lusgs.*Transpose:Lusgs.DeviceMatches*:Precision.Changes*'
factors='Parilut.DeviceMatches*:Parilut.FallsBack*:Parilut.KeepsItsPattern*'
multigrid='Amg.DeviceMatches*:Amg.Transposes*:Amg.Undoes*:Amg.Leaves*'
with_shared_memory='MatProducts.RepeatBitForBit/diaadaptive:Tgmres.Repeats*:Lusgs.DeviceMatches*:Parilut.FallsBack*:Krylov.*Limit*'

# under TOOL PROGRAM FILTER
under() {
  compute-sanitizer --tool "$1" --error-exitcode 1 --print-limit 5 \
    "$bin/$2" --gtest_brief=1 --gtest_filter="$3" -needs_gpu -use_gpu_aware_mpi 0
}

for tool in "$@"; do
  if [[ $tool == racecheck ]]; then
    under "$tool" slant-tests "$with_shared_memory"
  else
    under "$tool" slant-tests "$matrices:$solver:$sweeps:$factors:$multigrid"
    SLANT_LOCATION=gpu under "$tool" slant-unit-tests '*'
  fi
done
