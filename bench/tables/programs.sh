# shellcheck shell=bash disable=SC2154 # run.sh sets the variables
# Whole runs of the example programs, with their default solvers and with stock ones.

stock="-mat_type $(pick aijcusparse aij) -ksp_type"

# time_runs "PROGRAM OPTION..." "KEY..." "NAME: OPTION..."...: a row for each solver, with the values of the output's keys.
time_runs() {
  local command keys options solver output status
  read -ra command <<<"$1"
  read -ra keys <<<"$2 setup_time total_time"
  has "$bin/${command[0]}" || return 0
  printf '%s\n\n| solver |%s\n|---|%s\n' "$1" "$(printf ' %s |' "${keys[@]}")" "$(printf -- '--:|%.0s' "${keys[@]}")"
  for solver in "${@:3}"; do
    read -ra options <<<"${solver#*:} -device_enable $(pick eager none)"
    status=0
    output=$(timeout "$limit" "$bin/${command[0]}" "${command[@]:1}" "${options[@]}" 2>&1 </dev/null) || status=$?
    printf '| %s |' "${solver%%:*}"
    case $status in
    0) awk -v keys="${keys[*]}" '
        { value[$1] = $2 }
        END { for (i = 1; i <= split(keys, key); ++i) printf " %s |", value[key[i]]; print "" }' <<<"$output" ;;
    124) echo " over $limit s |" ;;
    *) echo " ${output##*$'\n'} |" ;;
    esac
  done
  echo
}

# The diagonal is all ones, so Jacobi equals no preconditioner.
table_kgs() {
  local grid
  for grid in "$(pick "-dim 2 -n 1024 -dt 0.005 -t_end 0.25" "-dim 2 -n 256 -dt 0.02 -t_end 1")" \
    "$(pick "-dim 3 -n 160 -dt 0.02 -t_end 1" "-dim 3 -n 64 -dt 0.05 -t_end 2.5")"; do
    time_runs "slant-kgs -case collision $grid -ksp_rtol 1e-10" "order energy psi_iterations_per_step time_per_step" \
      "Slant:" \
      "Slant, no preconditioner: -pc_type none" \
      "BiCGStab, point-block Jacobi: $stock bcgs -pc_type pbjacobi" \
      "GMRES, point-block Jacobi: $stock gmres -pc_type pbjacobi" \
      "BiCGStab: $stock bcgs -pc_type none" \
      "GMRES: $stock gmres -pc_type none" \
      "GMRES, ILU(0): $stock gmres -pc_type ilu" \
      "GMRES, GAMG: $stock gmres -pc_type gamg"
  done
}

table_reactor() {
  local deck size
  cd "$root/examples/reactor" || return
  for deck in iaea2d biblis2d iaea3d; do
    time_runs "slant-reactor -deck $deck.toml" "k_eff order eigen_iterations" "Nodal:"
  done
  for size in $(pick "1.25 1" 2.5); do
    time_runs "slant-reactor -deck iaea3d.toml -cell_size $size" "k_eff eigen_iterations linear_iterations solve_time" \
      "Slant:" \
      "Slant, lusgs: -pc_type lusgs" \
      "CG, Jacobi: $stock cg -pc_type jacobi" \
      "CG to 0.3, Jacobi: $stock cg -ksp_rtol 0.3 -pc_type jacobi" \
      "BiCGStab, Jacobi: $stock bcgs -pc_type jacobi" \
      "GMRES, Jacobi: $stock gmres -pc_type jacobi" \
      "CG, ILU(0): $stock cg -pc_type ilu" \
      "CG to 0.3, GAMG: $stock cg -ksp_rtol 0.3 -pc_type gamg"
  done
}

table_euler() {
  local mesh=mesh_NACA0012_inv.su2.gz
  has "$data/meshes/$mesh" || return 0
  cd "$data/meshes" || return
  time_runs "slant-euler -mesh $mesh -mach 0.8 -alpha 1.25 $(pick "-refine 3 -rtol 1e-2" "-rtol 1e-8")" \
    "CL steps iterations residual_time jacobian_time pc_setup_time solve_time" \
    "tgmres, lusgs collision:" \
    "tgmres, lusgs delay: -pc_lusgs_type delay" \
    "GMRES, point-block Jacobi: $stock gmres -pc_type pbjacobi" \
    "GMRES, ILU(0): $stock gmres -pc_type ilu"
}
