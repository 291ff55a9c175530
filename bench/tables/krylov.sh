# shellcheck shell=bash disable=SC2154 # run.sh sets the variables
# slantcg and slantbcgs.

table_krylov() {
  local pair solver
  for pair in "cg $laplace,$aniso$(definite_files "$(pick full small)" tets)" "bcgs $convdiff,$box"; do
    solver=${pair%% *}
    compare -solve "${pair#* }" "stock -ksp_type $solver -pc_type jacobi" "csr -ksp_type slant$solver -pc_type jacobi" \
      "packed -mat_type diaadaptive -ksp_type slant$solver -pc_type jacobi"
  done
}

table_precision() {
  local pc own
  for pc in lusgs parilut; do
    own="-mat_type diaadaptive -ksp_type slantbcgs -pc_type $pc"
    compare -solve "$convdiff,$box" "${pc}_double $own" "${pc}_single $own -pc_${pc}_precision single"
  done
}
