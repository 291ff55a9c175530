# shellcheck shell=bash disable=SC2154 # run.sh sets the variables
# PETSc's tutorials, unmodified. -ksp_type slant starts from their host matrices, and its peers get the GPU's types.

gpu_types=$(pick "-dm_mat_type aijcusparse -dm_vec_type cuda" "")

print_tutorial_head() {
  printf '| tutorial | case | linear solves | iterations | their setups and solves, s | whole run, s | |\n|---|---|--:|--:|--:|--:|---|\n'
}

# time_tutorial NAME PREFIX "OPTION..." "CASE OPTION OF THE KSP..."
time_tutorial() {
  local options solver output status=0 start
  read -ra options <<<"$3"
  read -ra solver <<<"${4#* }"
  start=$(date +%s.%N)
  output=$(timeout "$limit" "$build/tutorials/$1" "${options[@]}" -dll_append "$build/lib/libslant.so" -log_view ::ascii_flamegraph \
    -snes_converged_reason ${2:+-prefix_push "$2"} -ksp_rtol 1e-8 -ksp_norm_type unpreconditioned -ksp_converged_reason "${solver[@]}" \
    ${2:+-prefix_pop} 2>&1) || status=$?
  awk -v row="| $1 | ${4%% *} |" -v status=$status -v start="$start" -v end="$(date +%s.%N)" '
    $1 == "Linear" { ++solves; iterations += $NF }
    /solve did not converge/ { remark = "not converged" }
    /(^|;)(KSP|PC)(SetUp|Solve)[; ]/ { microseconds += $NF }
    END {
      if (status || !solves) printf "%s | | | %.1f | %s |\n", row, end - start, status == 124 ? "stopped" : "failed"
      else printf "%s %d | %d | %.2f | %.1f | %s |\n", row, solves, iterations, microseconds / 1e6, end - start, remark
    }' <<<"$output"
}

# newton NAME KIND "OPTION..."
newton() {
  local cases each
  mapfile -t cases < <(peers "$2" 'hypre|gamg')
  time_tutorial "$1" "" "$3" "slant -ksp_type slant"
  for each in "${cases[@]}"; do time_tutorial "$1" "" "$3 $gpu_types" "$each"; done
}

# Bratu's problem, and the cavity of the ten problems.
table_newton() {
  has "$build"/tutorials/snes/ex{5,19} || return 0
  print_tutorial_head
  newton snes/ex5 definite "-mms 0 -par 6 -da_grid_x 5 -da_grid_y 5 -da_refine $(pick_for_slant 8 6)"
  newton snes/ex19 unsymmetric "-lidvelocity 100 -grashof 1e4 -da_grid_x 5 -da_grid_y 5 -da_refine $(pick_for_slant 7 5)"
}

# stokes NAME PREFIX "OPTION..." VELOCITY PRESSURE: the tutorials' preconditioning matrices hold the pressure's mass matrix.
stokes() {
  local split="-ksp_type gmres -ksp_pc_side right -ksp_gmres_restart 100 -ksp_max_it 300 -pc_type fieldsplit -pc_fieldsplit_type schur \
    -pc_fieldsplit_schur_fact_type upper -pc_fieldsplit_schur_precondition a11 -pc_fieldsplit_off_diag_use_amat \
    -fieldsplit_$4_ksp_type preonly -fieldsplit_$4_pc_type gamg -fieldsplit_$5_ksp_type preonly -fieldsplit_$5_pc_type jacobi"
  time_tutorial "$1" "$2" "$3" "slant -ksp_type slant"
  time_tutorial "$1" "$2" "$3 $gpu_types" "fieldsplit $split"
}

table_stokes() {
  has "$build/tutorials/ksp/ex42" || return 0
  print_tutorial_head
  stokes ksp/ex43 stokes_ "-mx $(pick 576 64) -my $(pick 576 64)" u p
  stokes ksp/ex42 stokes_ "-mx $(pick 62 12)" u p
  stokes snes/ex62 "" "-sol quadratic -snes_type ksponly -dm_plex_simplex 0 -dm_plex_box_faces $(pick 334,334 32,32) \
    -vel_petscspace_degree 2 -pres_petscspace_degree 1" velocity pressure
}
