#!/usr/bin/env bash
# slant-reactor's IAEA 3D core with its default solver and with stock ones, on the GPU if there is one and else on a
# host core.
#
#   bench/reactor.sh BUILD
# shellcheck source=bench/whole_runs.sh
source "$(dirname "$0")/whole_runs.sh"

bin=$(realpath "$bin")
cd "$(dirname "$0")/../examples/reactor"
stock="-mat_type $stock_type -ksp_type"
compare "slant-reactor -deck iaea3d.toml -cell_size $(pick 1.25 2.5)" "k_eff eigen_iterations linear_iterations solve_time" \
  "Slant:" \
  "CG, Jacobi: $stock cg -pc_type jacobi" \
  "BiCGStab, Jacobi: $stock bcgs -pc_type jacobi" \
  "GMRES, Jacobi: $stock gmres -pc_type jacobi" \
  "CG, ILU(0): $stock cg -pc_type ilu" \
  "CG, GAMG: $stock cg -pc_type gamg"
