# shellcheck shell=bash disable=SC2154 # run.sh sets the variables

table_lusgs_apply() {
  compare -apply "$convdiff,$laplace,$box,$aniso,$block,$convdiff:1:4096" "ilu -pc_type ilu" "lusgs -pc_type lusgs" \
    "natural -pc_type lusgs -pc_lusgs_ordering natural" "delay -pc_type lusgs -pc_lusgs_type delay"
}

table_lusgs_solve() {
  local problems own
  for problems in "$convdiff,$laplace,$box,$aniso" "$block"; do
    own="$tgmres $(storage_for "$problems") -ksp_max_it 8000 -pc_type"
    compare -solve "$problems" "stock -pc_type jacobi -ksp_max_it 8000" "jacobi $own jacobi" "lusgs $own lusgs" \
      "natural $own lusgs -pc_lusgs_ordering natural" "delay $own lusgs -pc_lusgs_type delay"
  done
}

# On the host, where stock SOR runs. Its iterations at the GPU's sizes take minutes.
table_lusgs_sor() {
  PETSC_OPTIONS+=" -device_enable none" compare -solve "$convdiff,$laplace,$box,$aniso,$block" "sor -pc_type sor" "lusgs -pc_type lusgs"
}

table_smoother() {
  local gamg="-pc_type gamg -ksp_max_it 500"
  compare -solve "$convdiff,$aniso" "default $gamg" \
    "lusgs $gamg -mg_levels_pc_type lusgs -mg_levels_ksp_type richardson -mg_levels_ksp_max_it 1"
}
