#!/usr/bin/env bash
# slant-reactor on the cores that it ships with. docs/slant-reactor.md names the sources of the reference values.
decks=$(cd "$(dirname "$0")/../../examples/reactor" && pwd)
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
reactor=$SLANT_BUILD/bin/slant-reactor

# has_powers TOLERANCE POWER...: those of map.csv's upper triangle, row by row. The cores are symmetric.
has_powers() {
  local powers expected=("${@:2}")
  mapfile -t powers < <(awk -F, '{ for (i = NR; i <= NF; ++i) if ($i != "") print $i }' map.csv)
  ((${#powers[@]} == ${#expected[@]})) || fail "${#powers[@]} assemblies have a power"
  for i in "${!powers[@]}"; do near "${powers[i]}" "${expected[i]}" "$1"; done
}

# meets CORE K POWER...: by the nodal method's defaults, and in 2D by finite differences too.
meets() {
  succeeds "$reactor" -deck "$decks/$1.toml" -power_csv map.csv
  near "$(value k_eff)" "$2" 5e-5
  prints '^nodes 9 x 9'
  has_powers 0.25% "${@:3}"
  [[ $1 == *2d ]] || return 0
  succeeds "$reactor" -deck "$decks/$1.toml" -cell_size 1 -power_csv map.csv
  near "$(value k_eff)" "$2" 5e-5
  has_powers 1% "${@:3}"
  (($(value eigen_iterations) < 80)) || fail "the iteration is hardly faster than the power method"
}
meets iaea2d 1.029585 \
  0.7456 1.3097 1.4537 1.2108 0.6100 0.9351 0.9343 0.7549 \
  1.4351 1.4799 1.3149 1.0697 1.0361 0.9503 0.7357 \
  1.4694 1.3451 1.1792 1.0705 0.9750 0.6922 \
  1.1928 0.9670 0.9064 0.8462 \
  0.4706 0.6855 0.5972 \
  0.5850
meets biblis2d 1.025110 \
  1.092 1.102 1.243 1.221 1.089 0.982 1.095 1.014 \
  1.118 1.134 1.224 1.068 1.032 1.072 0.970 \
  1.123 1.105 1.120 0.924 0.931 0.824 \
  1.161 1.039 0.950 0.765 0.545 \
  1.123 0.993 0.874 \
  1.199 0.684
meets iaea3d 1.02903 \
  0.728 1.277 1.418 1.190 0.610 0.953 0.961 0.779 \
  1.392 1.427 1.287 1.070 1.055 0.977 0.759 \
  1.365 1.308 1.179 1.089 1.001 0.713 \
  1.176 0.971 0.923 0.868 \
  0.477 0.701 0.613 \
  0.600

# A coarse solve that gives up is skipped.
succeeds "$reactor" -deck "$decks/iaea2d.toml" -nodal_order 3 -node_size 10 -coarse_ksp_max_it 0
alone=$(value eigen_iterations) k=$(value k_eff)
succeeds "$reactor" -deck "$decks/iaea2d.toml" -nodal_order 3 -node_size 10
near "$(value k_eff)" "$k" 1.5e-6
(($(value eigen_iterations) < alone - 8)) || fail "the coarse mesh hardly saves any of $alone iterations"

# Meshes this coarse are checked against an independent solve on the same cells, and then extrapolated in h^2.
succeeds on 2 "$reactor" -deck "$decks/iaea3d.toml" -cell_size 3.34 -cell_height 6.67
coarse=$(value k_eff)
near "$coarse" 1.028771 2e-6
succeeds "$reactor" -deck "$decks/iaea3d.toml" -cell_size 2.5 -cell_height 5
near "$(value k_eff)" 1.028870 2e-6
near "$(awk -v coarse="$coarse" -v fine="$(value k_eff)" 'BEGIN { printf "%.6f", (16 * fine - 9 * coarse) / 7 }')" 1.02903 1e-4

small=(-deck "$decks/iaea2d.toml" -cell_size 5)
succeeds "$reactor" "${small[@]}" -output slant.vtr
prints '^solver .* on diaadaptive'
k=$(value k_eff)

# agrees RANKS DESCRIPTION OPTION...
agrees() {
  succeeds on "$1" "$reactor" "${small[@]}" -output other.vtr "${@:3}"
  prints "^solver for each group: $2"
  near "$(value k_eff)" "$k" 1.5e-6
  same_field slant.vtr other.vtr power 1e-4
}
agrees 3 '.* on diaadaptive'
agrees 1 'gmres with ilu on seqaij' -mat_type aij -ksp_type gmres -pc_type ilu
agrees 2 'bcgs with jacobi on mpiaij' -dm_mat_type aij -ksp_type bcgs -pc_type jacobi
agrees 1 'slantcg with gamg' -pc_type gamg
agrees 1 'preonly with lu' -mat_type aij -ksp_type preonly -pc_type lu
[[ $SLANT_LOCATION == host ]] || agrees 1 'slantcg with jacobi on seqaijcusparse' -mat_type aijcusparse -pc_type jacobi
agrees 2 'preonly with slantamg' -ksp_type preonly -pc_type slantamg

# The nodal method's fields depend on neither the ranks nor the solvers.
small=(-deck "$decks/iaea2d.toml" -eigen_rtol 1e-7)
succeeds "$reactor" "${small[@]}" -output slant.vtr
k=$(value k_eff)
agrees 3 '.* on diaadaptive'
agrees 1 'slantcg with jacobi' -mat_type "$([[ $SLANT_LOCATION == gpu ]] && echo aijcusparse || echo aij)" -pc_type jacobi \
  -nodal_ksp_type cg -coarse_ksp_type gmres
prints '^solver for the nodes: cg '
prints '^solver for the coarse mesh: gmres '

# copied: the megabytes that -log_view's events moved to and from the GPU. The first iteration uploads the matrices.
copied() { awk 'NF > 20 && $2 ~ /^[0-9]+$/ { sum += $(NF - 3) + $(NF - 1) } END { if (sum > 0) print sum }' out; }

if [[ $SLANT_LOCATION == gpu ]]; then
  succeeds "$reactor" -deck "$decks/iaea3d.toml" -cell_size 1.25
  near "$(value k_eff)" 1.02903 1e-4

  # One vector an iteration would add over 100 MB.
  succeeds "$reactor" -deck "$decks/iaea3d.toml" -cell_size 2.5 -log_view -eigen_rtol 1e-3
  at_first=$(copied)
  succeeds "$reactor" -deck "$decks/iaea3d.toml" -cell_size 2.5 -log_view
  near "$(copied)" "$at_first" 20
fi
