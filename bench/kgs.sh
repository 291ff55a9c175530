#!/usr/bin/env bash
# slant-kgs's collision with its default solvers and with stock ones, on the GPU if there is one and else on a host core.
#
#   bench/kgs.sh BUILD [2d|3d]...
# shellcheck source=bench/whole_runs.sh
source "$(dirname "$0")/whole_runs.sh"

stock="-mat_type $stock_type -ksp_type"
solvers=(
  "Slant:"
  "BiCGStab, point-block Jacobi: $stock bcgs -pc_type pbjacobi"
  "GMRES, point-block Jacobi: $stock gmres -pc_type pbjacobi"
  "BiCGStab, Jacobi: $stock bcgs -pc_type jacobi"
  "GMRES, Jacobi: $stock gmres -pc_type jacobi"
  "GMRES, ILU(0): $stock gmres -pc_type ilu"
  "GMRES, GAMG: $stock gmres -pc_type gamg"
)

(($#)) || set -- 2d 3d
for table in "$@"; do
  case $table in
  2d) grid=$(pick "-dim 2 -n 1024 -dt 0.005 -t_end 0.25" "-dim 2 -n 256 -dt 0.02 -t_end 1") ;;
  3d) grid=$(pick "-dim 3 -n 160 -dt 0.02 -t_end 1" "-dim 3 -n 64 -dt 0.05 -t_end 2.5") ;;
  *) echo "unknown table: $table" >&2 && exit 1 ;;
  esac
  compare "slant-kgs -case collision $grid -ksp_rtol 1e-10" "energy psi_iterations_per_step time_per_step" "${solvers[@]}"
done
