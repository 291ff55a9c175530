# shellcheck shell=bash disable=SC2154 # run.sh sets the variables
# slantamg. SLANT_SPD_FILES and SLANT_UNSYMMETRIC_FILES may list further problems, as PETSc binary matrices.

definite=$(pick "$laplace,$aniso" laplace3d:58,aniso2d:448)${SLANT_SPD_FILES:+,$SLANT_SPD_FILES}
unsymmetric=$(pick "$convdiff,$box,$block" convdiff3d:58,box3d:58,block3d:34)${SLANT_UNSYMMETRIC_FILES:+,$SLANT_UNSYMMETRIC_FILES}

# BoomerAMG with settings that keep its levels sparse, which those of PETSc do not in three dimensions.
boomeramg="hypre $(printf -- '-pc_hypre_boomeramg_%s ' 'coarsen_type HMIS' 'interp_type ext+i' 'P_max 4' no_CF \
  'relax_type_down l1-Gauss-Seidel' 'relax_type_up backward-l1-Gauss-Seidel')"
aggressive="$boomeramg -pc_hypre_boomeramg_agg_nl 1 -pc_hypre_boomeramg_strong_threshold 0.5"

has_hypre() { compare -solve laplace3d:2 "probe -pc_type hypre" 2>&1 | grep -v failed | grep -q '^| laplace3d'; }

# against_peers "OPTION..." DEFINITE UNSYMMETRIC WITH_HYPRE ["OPTION OF EACH CASE..."]: at most 150 cycles each.
against_peers() {
  local own="${5:-} -mat_type bdia -pc_type slantamg -ksp_type" stock="${5:-} -ksp_type cg -ksp_max_it 150 -pc_type" cases
  cases=("gamg $stock gamg -pc_gamg_threshold 0.01" "slantamg $own slantcg")
  if $4; then cases+=("boomeramg $stock $boomeramg" "aggressive $stock $aggressive"); fi
  compare "$1" "$2" "${cases[@]}"

  stock="${5:-} -ksp_type bcgs -ksp_max_it 75 -pc_type"
  cases=("gamg $stock gamg -pc_gamg_agg_nsmooths 0 -mg_levels_ksp_type richardson -mg_levels_ksp_max_it 1 -mg_levels_pc_type bjacobi"
    "slantamg $own slantbcgs")
  if $4; then cases+=("aggressive $stock $aggressive"); fi
  compare "$1" "$3" "${cases[@]}"
}

# On a GPU the one peer is GAMG, with its defaults.
table_multigrid() {
  if [[ $location != *GPU* ]]; then
    against_peers -solve "$definite" "$unsymmetric" "$(has_hypre && echo true || echo false)"
    return
  fi
  local pair
  for pair in "cg $definite" "bcgs $unsymmetric"; do
    compare -solve "${pair#* }" "gamg -ksp_type ${pair%% *} -ksp_max_it 150 -pc_type gamg" \
      "slantamg -mat_type bdia -ksp_type slant${pair%% *} -pc_type slantamg"
  done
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

# On the host, with SLANT_RANKS ranks that MPIEXEC starts. The model problems have 30,000 to 60,000 rows on each.
table_multigrid_ranks() {
  local ranks=${SLANT_RANKS:-16} with_hypre=false launcher
  local -x PETSC_OPTIONS="$PETSC_OPTIONS -device_enable none"
  side() { awk -v each="$1" -v axes="$2" -v ranks="$ranks" 'BEGIN { printf "%.0f", (each * ranks) ^ (1 / axes) }'; }
  has_hypre && with_hypre=true
  # shellcheck disable=SC2034 # compare reads it
  read -ra launcher <<<"${MPIEXEC:-mpiexec} -n $ranks"
  printf 'On %d ranks of the host:\n\n' "$ranks"
  against_peers "-solve -cold" "laplace3d:$(side 62500 3),aniso2d:$(side 62500 2)${SLANT_SPD_FILES:+,$SLANT_SPD_FILES}" \
    "convdiff3d:$(side 62500 3),box3d:$(side 32000 3),block3d:$(side 7800 3)${SLANT_UNSYMMETRIC_FILES:+,$SLANT_UNSYMMETRIC_FILES}" \
    $with_hypre "-ksp_view$($with_hypre && echo ' -pc_hypre_boomeramg_print_statistics 1')" | with_complexities
}

table_multigrid_reuse() {
  compare -reuse "$convdiff:1:4096,$aniso$files" "slantamg -ksp_type tgmres -ksp_max_it 150 -pc_type slantamg"
}

# A tenth of the rows, and all of them.
table_multigrid_scaling() {
  compare -solve "$(pick convdiff3d:59,convdiff3d:128,convdiff3d:59:1:4096,convdiff3d:128:1:4096,aniso2d:324,aniso2d:1024,block3d:30,block3d:64 \
    convdiff3d:27,convdiff3d:58,convdiff3d:27:1:4096,convdiff3d:58:1:4096,aniso2d:142,aniso2d:448,block3d:16,block3d:34)" \
    "slantamg -mat_type bdia -ksp_type tgmres -pc_type slantamg"
}
