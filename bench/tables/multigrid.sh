# shellcheck shell=bash disable=SC2154 # run.sh sets the variables
# slantamg. SLANT_SPD_FILES and SLANT_UNSYMMETRIC_FILES may list further problems, as PETSc binary matrices.

definite=$(pick "$laplace,$aniso" laplace3d:58,aniso2d:448)${SLANT_SPD_FILES:+,$SLANT_SPD_FILES}
unsymmetric=$(pick "$convdiff,$box,$block" convdiff3d:58,box3d:58,block3d:34)${SLANT_UNSYMMETRIC_FILES:+,$SLANT_UNSYMMETRIC_FILES}

# Against GAMG and, where PETSc has it and runs it on the same processor, BoomerAMG: with its defaults, and with
# settings that keep its levels sparser.
table_multigrid() {
  local pair stock cases
  for pair in "cg $definite" "bcgs $unsymmetric"; do
    stock="-ksp_type ${pair%% *} -ksp_max_it 150 -pc_type"
    cases=("gamg $stock gamg" "slantamg -mat_type bdia -ksp_type slant${pair%% *} -pc_type slantamg")
    if [[ $location != *GPU* ]] && compare -solve laplace3d:2 "probe -pc_type hypre" 2>&1 | grep -v failed | grep -q '^| laplace3d'; then
      cases+=("boomeramg $stock hypre" "boomeramg_sparse $stock hypre -pc_hypre_boomeramg_coarsen_type HMIS \
        -pc_hypre_boomeramg_interp_type ext+i -pc_hypre_boomeramg_P_max 4 -pc_hypre_boomeramg_strong_threshold 0.5")
    fi
    compare -solve "${pair#* }" "${cases[@]}"
  done
}

table_multigrid_reuse() {
  compare -reuse "$convdiff:1:4096,$aniso$files" "slantamg -ksp_type tgmres -ksp_max_it 150 -pc_type slantamg"
}

# A tenth of the rows, and all of them.
table_multigrid_scaling() {
  compare -solve "$(pick convdiff3d:59,convdiff3d:128,convdiff3d:59:1:4096,convdiff3d:128:1:4096,aniso2d:324,aniso2d:1024,block3d:30,block3d:64 \
    convdiff3d:27,convdiff3d:58,convdiff3d:27:1:4096,convdiff3d:58:1:4096,aniso2d:142,aniso2d:448,block3d:16,block3d:34)" \
    "slantamg -mat_type bdia -ksp_type tgmres -pc_type slantamg"
}
