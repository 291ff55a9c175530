#!/usr/bin/env bash
# PETSc's own tutorials, unmodified, must reach the answers that they reach with AIJ.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
skip_without "$SLANT_BUILD/tutorials/ksp/ex2"
ranks=$1 type=$2 solver=$3

vector_options=("")
[[ $SLANT_LOCATION == gpu ]] && vector_options+=("-vec_type cuda -dm_vec_type cuda")

# same_answer TUTORIAL VIEW_OPTION OPTION...
same_answer() {
  local run=(on "$ranks" "$SLANT_BUILD/tutorials/$1" "${@:3}") vectors
  # shellcheck disable=SC2086
  for vectors in "${vector_options[@]}"; do
    rm -f stock.txt slant.txt
    succeeds "${run[@]}" "$2" :stock.txt -mat_type aij -dm_mat_type aij $vectors
    succeeds "${run[@]}" "$2" :slant.txt -dll_append "$library" -mat_type "$type" -dm_mat_type "$type" -ksp_type "$solver" $vectors -log_view
    prints '^SlantPack +[1-9]'
    grep -q 'sizeof(PetscScalar) 16' out || prints '^SlantMult +[1-9]' # complex padding costs more, so CSR may stay
    same_values stock.txt slant.txt 1000 || fail "$* $vectors: the solution differs from AIJ's"
  done
}

same_answer ksp/ex2 -ksp_view_solution -m 60 -n 60 -random_exact_sol -ksp_rtol 1e-10
same_answer ksp/ex45 -ksp_view_solution -da_refine 2 -pc_type mg -ksp_rtol 1e-10
same_answer snes/ex19 -snes_view_solution -da_refine 4 -snes_fd_color -snes_rtol 1e-10 -pc_type asm
same_answer ts/ex5 -ts_view_solution -ts_max_steps 4 -snes_rtol 1e-10

if [[ $solver == gmres ]]; then
  same_answer ksp/ex45 -ksp_view_solution -da_refine 2 -pc_type mg -pc_mg_galerkin -mg_levels_pc_type jacobi -ksp_rtol 1e-10
  same_answer snes/ex19 -snes_view_solution -da_refine 3 -snes_rtol 1e-10 -pc_type mg -mg_levels_pc_type pbjacobi
  # The program sets this type before there is a matrix.
  same_answer ksp/ex45 -ksp_view_solution -da_refine 1 -pc_type pbjacobi -ksp_rtol 1e-10
  if [[ $SLANT_LOCATION == gpu ]]; then
    succeeds on "$ranks" "$SLANT_BUILD/tutorials/ksp/ex45" -dll_append "$library" -dm_mat_type "$type" -pc_type pbjacobi -info :pc
    prints 'Slant mirrors host vectors for this pbjacobi'
    succeeds on "$ranks" "$SLANT_BUILD/tutorials/ksp/ex45" -dll_append "$library" -dm_mat_type aijcusparse -dm_vec_type cuda \
      -pc_type pbjacobi -info :pc,mat
    omits 'Slant mirrors'
  fi
fi

if [[ $solver == slantbcgs ]]; then
  for preconditioner in jacobi lusgs; do
    solver=slantcg same_answer ksp/ex2 -ksp_view_solution -m 60 -n 60 -random_exact_sol -ksp_rtol 1e-10 -pc_type $preconditioner \
      -dll_append "$library"
  done
fi

[[ $solver == tgmres ]] || exit 0
# A finite-difference operator cannot confirm a residual this small, and must not be asked to.
succeeds on "$ranks" "$SLANT_BUILD/tutorials/snes/ex19" -da_refine 3 -snes_mf_operator -ksp_rtol 1e-10 -snes_converged_reason \
  -dll_append "$library" -dm_mat_type "$type" -ksp_type "$solver"
prints 'Nonlinear solve converged'
fails "$SLANT_BUILD/tutorials/snes/ex19" -snes_mf_operator -dll_append "$library" -mat_type "$type"
prints 'would replace a matrix-free operator'
