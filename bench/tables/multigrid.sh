# shellcheck shell=bash disable=SC2154 # run.sh sets the variables

# Against lusgs, GAMG and, where PETSc has it and runs it on the same processor, BoomerAMG.
table_multigrid() {
  local problem stock own cases
  for problem in "$convdiff" "$laplace" "$box" "$aniso" "$block" "$laplace:1:4096"; do
    case $problem in
    laplace* | aniso*) stock="-ksp_type cg" own="-ksp_type slantcg" ;;
    *) stock="-ksp_type bcgs" own="-ksp_type slantbcgs" ;;
    esac
    stock+=" -ksp_max_it 150 -pc_type" own+=" $(storage_for "$problem") -pc_type"
    cases=("gamg $stock gamg" "lusgs $own lusgs -pc_lusgs_omega 1.5" "slantamg $own slantamg")
    if [[ $location != *GPU* ]] && compare -solve laplace3d:2 "probe -pc_type hypre" 2>&1 | grep -v failed | grep -q '^| laplace3d'; then
      cases+=("boomeramg $stock hypre")
    fi
    compare -solve "$problem" "${cases[@]}"
  done
}

table_multigrid_reuse() {
  compare -reuse "$convdiff:1:4096,$aniso,$block:5:4096" "slantamg -ksp_type tgmres -pc_type slantamg"
}
