# shellcheck shell=bash disable=SC2154 # run.sh and multigrid.sh set the variables
# -ksp_type slant.

# Beside the best explicit options, and then from a matrix and vectors on the host.
table_automatic() {
  local pair
  for pair in "slantcg $definite" "tgmres $unsymmetric"; do
    compare -solve "${pair#* }" "explicit -mat_type bdia -ksp_type ${pair%% *} -pc_type slantamg" "slant -ksp_type slant" \
      "from_host -mat_type aij -ksp_type slant"
  done
}

# SLANT_RANKS ranks with host matrices share the GPU. Their first solve alone would not repay its start.
table_automatic_ranks() {
  local launcher
  # shellcheck disable=SC2034 # compare reads it
  read -ra launcher <<<"${MPIEXEC:-mpiexec} -n ${SLANT_RANKS:-8}"
  compare -solve "$definite,$unsymmetric" "gathered -mat_type aij -ksp_type slant $(pick "-ksp_slant_location gpu" "")"
}

table_automatic_mass() {
  compare -solve "$(pick mass3d:100 mass3d:50)" "stock -ksp_type cg -pc_type jacobi" "slant -ksp_type slant"
}

# time_tutorial NAME PREFIX "OPTION..." "CASE OPTION OF THE KSP...": a row with the time of all setups and solves.
time_tutorial() {
  local options solver
  read -ra options <<<"$3"
  read -ra solver <<<"${4#* }"
  timeout "${SLANT_LIMIT:-600}" "$build/tutorials/$1" "${options[@]}" -dll_append "$build/lib/libslant.so" -log_view ::ascii_flamegraph \
    ${2:+-prefix_push "$2"} -ksp_rtol 1e-8 -ksp_converged_reason "${solver[@]}" ${2:+-prefix_pop} 2>&1 |
    awk -v row="| $1 | ${4%% *} |" '
      $1 == "Linear" { iterations = $NF (/not converge/ ? ", not converged" : "") }
      /(^|;)(KSP|PC)(SetUp|Solve)[; ]/ { microseconds += $NF }
      END { printf "%s %.2f | %s |\n", row, microseconds / 1e6, iterations ? iterations : "failed" }' || true
}

# stokes NAME PREFIX "OPTION..." VELOCITY PRESSURE: the tutorials' preconditioning matrices hold the pressure's mass matrix.
stokes() {
  local on_gpu split="-ksp_type gmres -ksp_pc_side right -ksp_gmres_restart 100 -ksp_max_it 300 -pc_type fieldsplit -pc_fieldsplit_type schur \
    -pc_fieldsplit_schur_fact_type upper -pc_fieldsplit_schur_precondition a11 -pc_fieldsplit_off_diag_use_amat \
    -fieldsplit_$4_ksp_type preonly -fieldsplit_$4_pc_type gamg -fieldsplit_$5_ksp_type preonly -fieldsplit_$5_pc_type jacobi"
  on_gpu=$(pick "-dm_mat_type aijcusparse -dm_vec_type cuda" "")
  time_tutorial "$1" "$2" "$3" "slant -ksp_type slant"
  time_tutorial "$1" "$2" "$3 $on_gpu" "fieldsplit $split"
}

table_automatic_stokes() {
  has "$build/tutorials/ksp/ex42" || return 0
  printf '| tutorial | case | setup and solve, s | iterations |\n|---|---|--:|--:|\n'
  stokes ksp/ex43 stokes_ "-mx $(pick 576 64) -my $(pick 576 64)" u p
  stokes ksp/ex42 stokes_ "-mx $(pick 62 12)" u p
  stokes snes/ex62 "" "-sol quadratic -snes_type ksponly -dm_plex_simplex 0 -dm_plex_box_faces $(pick 334,334 32,32) \
    -vel_petscspace_degree 2 -pres_petscspace_degree 1" velocity pressure
}
