# shellcheck shell=bash disable=SC2154 # run.sh sets the variables
# slantamg.

declare -A with_slantamg=([definite]="slantamg -mat_type bdia -pc_type slantamg -ksp_type slantcg"
  [unsymmetric]="slantamg -mat_type bdia -pc_type slantamg -ksp_type slantbcgs")

table_multigrid() {
  local kind
  for kind in definite unsymmetric; do compare -solve "$(ten_problems $kind "$(pick full small)")" "${with_slantamg[$kind]}"; done
}

# Keeps the rows of tables, adds the operator complexity from the views between them, and compares the total times.
with_complexities() {
  awk -F '|' '
    match($0, /operator( =| complexity:) +[0-9.]+/) { complexity = substr($0, RSTART, RLENGTH); sub(/.* /, "", complexity) }
    /^\| problem/ && !heads++ { print "| problem | case | setup, ms | solve, ms | iterations | complexity | residual |\n|---|---|--:|--:|--:|--:|--:|" }
    /^\| / && !/^\| problem/ {
      printf "|%s|%s|%s|%s|%s| %.2f |%s|\n", $2, $3, $4, $5, $7, complexity, $11
      fflush()
      complexity = 0
      if ($11 ~ /,/) next
      if ($3 == " slantamg ") own[$2] = $4 + $5
      else if (!($2 in peer) || $4 + $5 < peer[$2]) peer[$2] = $4 + $5
    }
    END {
      for (problem in own) if (problem in peer) { logs += log(peer[problem] / own[problem]); ++count }
      if (count) printf "\nOn the %d problems that it and a peer solve, slantamg is %.2f times as fast as the best peer, in the geometric mean.\n", count, exp(logs / count)
    }'
}

# On the host's ranks, which MPIEXEC starts. The model problems have 30,000 to 60,000 rows on each.
table_multigrid_ranks() {
  local ranks size kind cases launcher
  local -A problems
  ranks=$(ranks_up_to 16)
  size=$( ((ranks >= 8)) && echo full || echo small)
  side() { awk -v each="$1" -v axes="$2" -v ranks="$ranks" 'BEGIN { printf "%.0f", (each * ranks) ^ (1 / axes) }'; }
  problems[definite]=laplace3d:$(side 62500 3),aniso2d:$(side 62500 2)$(definite_files "$size" checker tets neumann elasticity)
  problems[unsymmetric]=convdiff3d:$(side 62500 3),box3d:$(side 32000 3),block3d:$(side 7800 3)$(unsymmetric_files "$size" cavity)
  local -x PETSC_OPTIONS="$PETSC_OPTIONS -device_enable none"
  # shellcheck disable=SC2034 # pick reads it
  local petsc_probe=host
  printf 'On %d ranks of the host:\n\n' "$ranks"
  for kind in definite unsymmetric; do
    launcher=()
    mapfile -t cases < <(peers $kind 'gamg|hypre' | sed '/^hypre/s/$/ -pc_hypre_boomeramg_print_statistics 1/')
    cases=("${with_slantamg[$kind]}" "${cases[@]}")
    # shellcheck disable=SC2034 # compare reads it
    read -ra launcher <<<"${MPIEXEC:-mpiexec} -n $ranks"
    compare "-solve -cold" "${problems[$kind]}" "${cases[@]/%/ -ksp_view}"
  done | with_complexities
}

table_multigrid_reuse() {
  compare -reuse "$convdiff:1:4096,$aniso$(definite_files "$(pick full small)" checker tets)" \
    "slantamg -ksp_type tgmres -ksp_max_it 150 -pc_type slantamg"
}
