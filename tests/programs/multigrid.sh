#!/usr/bin/env bash
# PETSc's own tutorials, unmodified, must converge in few iterations with slantamg, on the given number of ranks.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
skip_without "$SLANT_BUILD/tutorials/ksp/ex56"
ranks=$1

vectors=()
[[ $SLANT_LOCATION == gpu ]] && vectors=(-vec_type cuda -dm_vec_type cuda)

# converges_within ITERATIONS TUTORIAL OPTION...
converges_within() {
  succeeds on "$ranks" "$SLANT_BUILD/tutorials/$2" -dll_append "$library" -pc_type slantamg -ksp_rtol 1e-8 -ksp_converged_reason -ksp_view \
    "${vectors[@]}" "${@:3}"
  omits DIVERGED
  prints "levels: [2-9].*on the $([[ $SLANT_LOCATION == gpu ]] && echo GPU || echo host)"
  awk -v most="$1" '/Linear solve converged/ { ++solves; if ($NF > most) slow = 1 } END { exit !solves || slow }' out ||
    fail "$2 takes over $1 iterations"
}

converges_within 14 ksp/ex45 -da_refine 2 -dm_mat_type diaadaptive
converges_within 25 snes/ex19 -da_refine 4 -lidvelocity 100 -grashof 1e3 -dm_mat_type bdia
converges_within 20 snes/ex12 -run_type full -quiet -dm_plex_simplex 0 -dm_plex_box_faces 48,48 -petscspace_degree 2 \
  -ksp_type slantcg -dm_mat_type diaadaptive
((ranks == 1)) || exit 0 # ex56 needs a cube of ranks
for modes in "" -use_mat_nearnullspace; do
  converges_within 20 ksp/ex56 -ne 9 -ksp_type slantcg -mat_type bdia $modes
  prints 'modes: 6'
done
