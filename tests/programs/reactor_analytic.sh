#!/usr/bin/env bash
# slant-reactor on cores whose solution is known in closed form.
# shellcheck source=tests/programs/reactor_common.sh
source "$(dirname "$0")/reactor_common.sh"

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
for method in '-cell_size 1' '-node_size 100'; do
  # shellcheck disable=SC2086 # an option and its value
  has_k 1.25 1e-6 2 $method -output fields.vtr
  prints '^1.0000 1.0000$'
  near "$(field fields.vtr flux_1 | tail -n 1)" 8 1e-4
  near "$(field fields.vtr flux_3 | head -n 1)" 32 1e-4
done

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
has_k '5e-4 / (3e-4 + (pi / 800) ^ 2 + (pi / 600) ^ 2)' 1e-5 1

# A bare box of uneven regions. The flux is a quarter of a cosine wave along x and z, and half of one along y.
one_group 'column_widths = [11, 29]' 'row_widths = [15, 45]' "$(layer 13 'f f\nf f')" "$(layer 37 'f f\nf f')" \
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
has_k "$slab" 1e-5 1 -power_csv map.csv
[[ $(cat map.csv) == 1.0000,,1.0000 ]] || fail "the nodal powers are $(cat map.csv)"

# The rest use the nodal method's defaults. Of these slabs, the wider is the more reactive, but not at the lowest orders.
one_group 'column_widths = [24, 1, 12.06, 12.06]' 'row_widths = [1]' 'map = "f . f f"' \
  "$(sides "$zero" "$zero" "$mirror" "$mirror")" "outside = $zero"
has_k '0.02 / (0.01 + (pi / 24.12) ^ 2)' 1e-5 1 -power_csv map.csv
near "$(entry map.csv 1 1)" 0 1e-4

# An octant of a small cube in a vacuum, on more ranks than it has nodes. Its flux is cos(B x) cos(B y) cos(B z), where
# B tan(7 B) = 1 / 2.
B=0.17603883
one_group 'column_widths = [7]' 'row_widths = [7]' "$(layer 7 f)" "$(sides "$mirror" "$vacuum" "$vacuum" "$mirror")" \
  "bottom = $mirror" "top = $vacuum"
sed -i 's/0.01]/0.078]/; s/0.02]/0.17]/' core.toml
has_k "0.17 / (0.078 + 3 * $B ^ 2)" 2e-5 3 -axial_csv axial.csv -output fields.vtr
near "$(calculate "$B * sin(7 * $B) / cos(7 * $B)")" 0.5 1e-5
peak="(7 * $B / sin(7 * $B))"
near "$(value axial_peaking)" "$(calculate "$peak")" 0.1%
near "$(value local_peaking)" "$(calculate "$peak ^ 3")" 0.5%
lowest="$peak * sin(1.75 * $B) / (1.75 * $B)" highest="$peak * (sin(7 * $B) - sin(5.25 * $B)) / (1.75 * $B)"
[[ $(entry axial.csv 1 1-3) == z_bottom,z_top,power && $(entry axial.csv 5 1,2) == 5.25,7 ]] || fail "$(cat axial.csv)"
near "$(entry axial.csv 5 3)" "$(calculate "$highest")" 0.1%
near "$(field fields.vtr power | sed -n 4p)" "$(calculate "($lowest) ^ 2 * $highest")" 0.2%

# The L-shaped membrane, whose flux is singular at the inner corner. With sides of 1 its eigenvalue is 9.6397238
# (Fox, Henrici and Moler, SIAM J. Numer. Anal. 4, 1967).
one_group 'column_widths = [30, 30]' 'row_widths = [30, 30]' 'map = "f f\nf ."' \
  "$(sides "$zero" "$zero" "$zero" "$zero")" "outside = $zero"
membrane='0.02 / (0.01 + 9.6397238 / 900)'
has_k "$membrane" 5e-5 1
omits warning
has_k "$membrane" 2e-3 1 -nodal_max_refinements 0
prints 'warning: .*estimated errors are above'
error=$(calculate "1e5 * ($(value k_eff) / ($membrane) - 1)")
near "$(value estimated_k_error)" "$(calculate "2 * $error")" "$error"
