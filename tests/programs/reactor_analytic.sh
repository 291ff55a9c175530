#!/usr/bin/env bash
# slant-reactor on cores whose solution is known in closed form.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
reactor=$SLANT_BUILD/bin/slant-reactor

# calculate EXPRESSION
calculate() { awk "BEGIN { pi = atan2(0, -1); printf \"%.9f\", $1 }"; }
# has_k EXPRESSION TOLERANCE RANKS OPTION...: of core.toml.
has_k() {
  succeeds on "$3" "$reactor" -deck core.toml "${@:4}"
  near "$(value k_eff)" "$(calculate "$1")" "$2"
}
# sides WEST EAST NORTH SOUTH
sides() { printf '[boundary]\nwest = %s\neast = %s\nnorth = %s\nsouth = %s\n' "$@"; }
mirror='"reflective"' zero='"zero_flux"'

# An infinite medium with a fission spectrum, buckling, self-scatter and up-scatter that skips a group. Its fluxes are
# as 1 : 2 : 4. Each group loses 0.029, 0.448 and 0.456, and gains 0.004, 0.42 and 0.409 by scattering, so fission must
# give 0.025, 0.028 and 0.047. That is 0.1 in all, and nu_fission * flux is 0.125.
cat >core.toml <<EOF
format = 1
groups = 3
[materials.fuel]
diffusion = [2, 1, 0.5]
buckling = 1e-3
absorption = [0.002, 0.021, 0.0125]
nu_fission = [0.005, 0.01, 0.025]
chi = [0.25, 0.28, 0.47]
scattering = [[9, 0.02, 0.005], [0, 9, 0.202], [0.001, 0.1, 9]]
[geometry]
column_widths = [3, 7]
row_widths = [4]
map = "fuel fuel"
$(sides "$mirror" "$mirror" "$mirror" "$mirror")
EOF
has_k 1.25 1e-6 1 -cell_size 100
has_k 1.25 1e-6 2 -cell_size 1 -output fields.vtr
prints '^1.0000 1.0000$'
near "$(field fields.vtr flux_1 | tail -n 1)" 8 1e-4
near "$(field fields.vtr flux_3 | head -n 1)" 32 1e-4

# Up-scatter a thousand times as strong as absorption keeps two like groups equal, so they act as one.
cat >core.toml <<EOF
format = 1
groups = 2
chi = [0.5, 0.5]
[materials.fuel]
diffusion = [1, 1]
absorption = [3e-4, 3e-4]
nu_fission = [1e-3, 0]
scattering = [[0, 0.3], [0.3, 0]]
[geometry]
column_widths = [400]
row_widths = [300]
map = "fuel"
$(sides "$mirror" "$zero" "$mirror" "$zero")
EOF
has_k '5e-4 / (3e-4 + (2 * sin(pi * 10 / 1600) / 10) ^ 2 + (2 * sin(pi * 10 / 1200) / 10) ^ 2)' 1e-6 1 -cell_size 10
(($(value eigen_iterations) < 30)) || fail "up-scatter must not slow the eigenvalue iteration"

# one_group GEOMETRY BOUNDARY
one_group() {
  printf '%s\n' 'format = 1' 'groups = 1' '[materials.f]' 'diffusion = [1]' 'absorption = [0.01]' \
    'nu_fission = [0.02]' '[geometry]' "$@" >core.toml
}

# A bare box of uneven regions. The flux is a quarter of a cosine wave along x and z, and half of one along y.
layer() { printf '[[geometry.layers]]\nheight = %s\nmap = "f f\\nf f"\n' "$1"; }
one_group 'column_widths = [11, 29]' 'row_widths = [15, 45]' "$(layer 13)" "$(layer 37)" \
  "$(sides "$mirror" "$zero" "$zero" "$zero")" "bottom = $zero" "top = $mirror"
has_k '0.02 / (0.01 + (pi / 80) ^ 2 + (pi / 60) ^ 2 + (pi / 100) ^ 2)' 0.03% 1 -cell_size 2 -power_csv map.csv
near "$(head -n 1 map.csv | cut -d, -f1)" "$(calculate 'sin(pi * 11 / 80) * 40 / 11 * (1 - cos(pi / 4)) * 2')" 0.2%

# A slab of half-width 25 whose flux is cos(B x) with B = pi / 100, so that gamma = B tan(25 B) = B.
slab='0.02 / (0.01 + (pi / 100) ^ 2)'
gamma="{ gamma = $(calculate 'pi / 100') }"
albedo="{ albedo = [$(calculate '(1 - pi / 50) / (1 + pi / 50)')] }"
across=('column_widths = [25]' 'row_widths = [1]' 'map = "f"')
one_group "${across[@]}" "$(sides "$mirror" "$gamma" "$mirror" "$mirror")"
has_k "$slab" 1e-5 1 -cell_size 0.2
one_group "${across[@]}" "$(sides "$albedo" "$mirror" "$mirror" "$mirror")"
has_k "$slab" 1e-5 1 -cell_size 0.2

# North is the map's first line, and the last row of a VTK file.
one_group 'column_widths = [1]' 'row_widths = [5, 20]' 'map = "f\nf"' "$(sides "$mirror" "$mirror" "$mirror" "$gamma")"
has_k "$slab" 1e-5 1 -cell_size 0.2 -power_csv map.csv -output fields.vtr
near "$(head -n 1 map.csv)" "$(calculate '5 * sin(pi / 20) / sin(pi / 4)')" 2e-4
near "$(field fields.vtr power | tail -n 1)" "$(calculate 'pi / 4 / sin(pi / 4)')" 2e-4

# Two such slabs that do not touch have one eigenvalue. A preconditioner that treats them alike shares the power evenly.
one_group 'column_widths = [25, 9, 25]' 'row_widths = [1]' 'map = "f . f"' "$(sides "$mirror" "$mirror" "$mirror" "$mirror")" \
  "outside = $gamma"
has_k "$slab" 1e-5 1 -cell_size 0.2 -power_csv map.csv -pc_type jacobi
[[ $(cat map.csv) == 1.0000,,1.0000 ]] || fail "the powers are $(cat map.csv)"
