# shellcheck shell=bash disable=SC2154 # run.sh sets the variables

# The sizes of the figures for Ginkgo.
factored_box=$(pick box3d:64 box3d:32) factored_block=$(pick block3d:40 block3d:16)

table_parilut_factor() {
  local phases=ParILUTScale,ParILUTCandidate,ParILUTSelect,ParILUTFilter,ParILUTSweep,ParILUTEliminate,ParILUTSchedule,ParILUTProbe
  compare "-apply -events $phases" "$convdiff,$laplace,$factored_box,$aniso,$factored_block" \
    "fill1 -pc_type parilut -pc_parilut_fill 1" "fill2 -pc_type parilut" "fill4 -pc_type parilut -pc_parilut_fill 4"
}

# The host factors in the matrix's own order.
table_parilut_quality() {
  PETSC_OPTIONS+=" -device_enable none" compare -solve "$convdiff,$laplace,$aniso,$factored_block" "natural -pc_type parilut"
}

table_parilut_solve() {
  local problems
  for problems in "$convdiff,$laplace,$aniso" "$factored_block"; do
    compare -solve "$problems" "parilut $tgmres $(storage_for "$problems") -pc_type parilut"
  done
}

table_parilut_reuse() {
  compare -reuse "$convdiff,$laplace,$aniso,$factored_block" "parilut -ksp_type tgmres -pc_type parilut"
}

table_parilut_collection() {
  has "$data/matrices" "$bin/slant-solve" || return 0
  compare -solve "$(convert_collection)" "ilu -mat_type aij -pc_type ilu -ksp_max_it 2000" "parilut -pc_type parilut -ksp_max_it 2000"
}
