#!/usr/bin/env bash
# Twenty of PETSc's tutorials, unmodified, must give stock's answers with -ksp_type slant.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
skip_without "$SLANT_BUILD/tutorials/ksp/ex2"
ranks=$1

# same_answer TUTORIAL PREFIX VIEW_OPTION "OPTION FOR STOCK..." OPTION...: PREFIX is that of the tutorial's KSP. These
# systems are small, so the GPU must be asked for.
same_answer() {
  local run=(on "$ranks" "$SLANT_BUILD/tutorials/$1" "-$2ksp_rtol" 1e-11 "${@:5}") for_stock
  read -ra for_stock <<<"$4"
  rm -f stock.txt slant.txt
  succeeds "${run[@]}" "$3" :stock.txt "${for_stock[@]}"
  succeeds "${run[@]}" "$3" :slant.txt -dll_append "$library" "-$2ksp_type" slant "-$2ksp_slant_location" "$SLANT_LOCATION" "-$2ksp_view"
  prints "to fix this choice: .*location $SLANT_LOCATION .*preconditioner"
  same_values stock.txt slant.txt 1 || fail "$*: the solution differs from stock's"
}

stokes="-stokes_ksp_type gmres -stokes_ksp_gmres_restart 300 -stokes_pc_type bjacobi"
same_answer ksp/ex2 "" -ksp_view_solution "" -m 30 -n 30 -random_exact_sol
same_answer ksp/ex32 "" -ksp_view_solution "" -da_grid_x 40 -da_grid_y 40 -bc_type neumann
same_answer ksp/ex43 stokes_ -stokes_ksp_view_solution "$stokes" -mx 12 -my 12
same_answer snes/ex19 "" -snes_view_solution "" -da_refine 3 -lidvelocity 10 -snes_rtol 1e-10
same_answer ts/ex5 "" -ts_view_solution "" -ts_max_steps 2 -da_grid_x 24 -da_grid_y 24
same_answer tao/jbearing2 "" -tao_view_solution "" -mx 20 -my 20 -tao_type tron -tao_view -tao_gatol 1e-9
((ranks == 1)) || exit 0

same_answer ksp/ex5 "" -ksp_view_solution "" -m 30
same_answer ksp/ex7 "" -ksp_view_solution "" -m 16
same_answer ksp/ex42 stokes_ -stokes_ksp_view_solution "$stokes" -mx 4
same_answer ksp/ex45 "" -ksp_view_solution "" -da_refine 1
same_answer ksp/ex56 "" -ksp_view_solution "-pc_type gamg" -ne 5 -alpha 1e-2
same_answer snes/ex3 "" -snes_view_solution "" -n 300
same_answer snes/ex5 "" -snes_view_solution "" -da_refine 3 -snes_mf_operator
same_answer snes/ex9 "" -snes_view_solution "" -da_refine 2
same_answer snes/ex12 "" -snes_view_solution "" -run_type full -quiet -dm_plex_simplex 0 -dm_plex_box_faces 10,10 -petscspace_degree 2
same_answer snes/ex62 "" -snes_view_solution "-ksp_gmres_restart 400 -pc_type jacobi" -sol trig -dm_plex_simplex 0 -dm_plex_box_faces 5,5 \
  -vel_petscspace_degree 2 -pres_petscspace_degree 1
same_answer ts/ex13 "" -ts_view_solution "" -ts_max_steps 3 -da_grid_x 20 -da_grid_y 20
same_answer ts/ex25 "" -ts_view_solution "" -ts_max_steps 3 -da_grid_x 100
same_answer ts/ex20adj "" -ksp_view_solution "" -ts_max_steps 2
same_answer tao/eptorsion2 tao_nls_ -tao_view_solution "" -mx 20 -my 20 -tao_type nls -tao_gatol 1e-9
