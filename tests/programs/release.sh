#!/usr/bin/env bash
# A program and options files that follow the manual of the last release must keep working.
release=$(realpath "$(dirname "$0")/../release")
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"

for ranks in 1 2; do succeeds on $ranks "$SLANT_BUILD/bin/release-program"; done

ex45=("$SLANT_BUILD/tutorials/ksp/ex45" -da_grid_x 12 -da_grid_y 12 -da_grid_z 12 -ksp_rtol 1e-10)
skip_without "${ex45[0]}"
succeeds "${ex45[@]}" -ksp_view_solution :stock.txt
for file in "$release"/*.options; do
  succeeds "${ex45[@]}" -ksp_view_solution :slant.txt -dll_append "$library" -options_file "$file" -options_left 1
  omits 'Option left: name:-(dm|mat|ksp|pc)_|never used'
  same_values stock.txt slant.txt 1000 || fail "$file: the solution differs from stock's"
done
