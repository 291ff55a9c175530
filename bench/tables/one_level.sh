# shellcheck shell=bash disable=SC2154 # run.sh sets the variables
# lusgs and parilut against the one-level methods of stock PETSc.

# CG is for the symmetric problems.
table_one_level() {
  local problem own cases
  for problem in "$convdiff" "$laplace" "$box" "$aniso" "$block"; do
    own="$(storage_for "$problem") -pc_lusgs_omega 1.5"
    cases=("stock_gmres_jacobi -pc_type jacobi -ksp_max_it 2500" "stock_bcgs_jacobi -ksp_type bcgs -pc_type jacobi -ksp_max_it 2500"
      "stock_bcgs_ilu -ksp_type bcgs -pc_type ilu -ksp_max_it 150"
      "slant_tgmres_lusgs $own $tgmres -pc_type lusgs" "slant_bcgs_lusgs $own -ksp_type bcgs -pc_type lusgs"
      "slant_tgmres_parilut $own $tgmres -pc_type parilut")
    case $problem in
    laplace* | aniso*) cases+=("stock_cg_jacobi -ksp_type cg -pc_type jacobi" "slant_cg_lusgs $own -ksp_type cg -pc_type lusgs") ;;
    block*) cases+=("stock_gmres_pbjacobi -pc_type pbjacobi" "stock_bcgs_pbjacobi -ksp_type bcgs -pc_type pbjacobi -ksp_max_it 2500") ;;
    esac
    compare -solve "$problem" "${cases[@]}"
  done
}
