#!/usr/bin/env bash
# slant-euler's transonic NACA 0012 with Slant's solvers and with stock ones, on the GPU if there is one and else on a
# host core. The mesh is SU2's, in $SLANT_DATA/meshes.
#
#   bench/euler.sh BUILD [slant|stock]...
# shellcheck source=bench/whole_runs.sh
source "$(dirname "$0")/whole_runs.sh"

mesh=${SLANT_DATA:-$(dirname "$0")/../../shared/data}/meshes/mesh_NACA0012_inv.su2.gz
[[ -e $mesh && -x $bin/slant-euler ]] || { echo "skipping slant-euler: it needs that program and $mesh" && exit; }
stock="-mat_type $stock_type -ksp_type"

(($#)) || set -- slant stock
for table in "$@"; do
  case $table in
  slant) solvers=(
    "tgmres, lusgs collision:"
    "tgmres, lusgs delay: -pc_lusgs_type delay"
  ) ;;
  stock) solvers=(
    "GMRES, point-block Jacobi: $stock gmres -pc_type pbjacobi"
    "GMRES, ILU(0): $stock gmres -pc_type ilu"
  ) ;;
  *) echo "unknown table: $table" >&2 && exit 1 ;;
  esac
  compare "slant-euler -mesh $mesh -mach 0.8 -alpha 1.25 $(pick "-refine 3 -rtol 1e-4" "-rtol 1e-8")" \
    "CL steps iterations residual_time jacobian_time pc_setup_time solve_time" "${solvers[@]}"
done
