# shellcheck shell=bash disable=SC2154 # run.sh sets the variables
# The solvers that Slant is compared with, as cases. A name begins with its side: stock or hypre.

has_hypre() { grep -q '| probe |.*[0-9] |$' <<<"$(compare -solve laplace3d:2 "probe -pc_type hypre" 2>&1)"; }

# hypre_peers "OPTION OF THE KSP...". PETSc's defaults suit a GPU. On the host their levels are dense in three dimensions.
hypre_peers() {
  local sparse aggressive="-pc_hypre_boomeramg_agg_nl 1 -pc_hypre_boomeramg_strong_threshold 0.5"
  sparse=$(pick "" "$(printf -- '-pc_hypre_boomeramg_%s ' 'coarsen_type HMIS' 'interp_type ext+i' 'P_max 4' no_CF \
    'relax_type_down l1-Gauss-Seidel' 'relax_type_up backward-l1-Gauss-Seidel')")
  echo "hypre_plain $1 -pc_type hypre $sparse"
  echo "hypre_aggressive $1 -pc_type hypre $sparse $aggressive"
}

# Multigrid gets 150 cycles. GAMG comes last, since it may leave the GPU full.
definite_peers() {
  local cg="-ksp_type cg -ksp_max_it"
  if has_hypre; then hypre_peers "$cg 150"; fi
  echo "stock_cg_jacobi $cg 10000 -pc_type jacobi"
  echo "stock_cg_ilu $cg $(pick 150 500) -pc_type ilu"
  echo "stock_cg_gamg $cg 150 -pc_type gamg $(pick "" "-pc_gamg_threshold 0.01")"
}

unsymmetric_peers() {
  local bcgs="-ksp_type bcgs -ksp_max_it"
  local unsmoothed="-pc_gamg_agg_nsmooths 0 -mg_levels_ksp_type richardson -mg_levels_ksp_max_it 1 -mg_levels_pc_type bjacobi"
  if has_hypre; then hypre_peers "$bcgs 75"; fi
  echo "stock_bcgs_jacobi $bcgs 2500 -pc_type jacobi"
  echo "stock_gmres_jacobi -ksp_type gmres -ksp_max_it 2500 -pc_type jacobi"
  echo "stock_bcgs_ilu $bcgs $(pick 150 500) -pc_type ilu"
  echo "stock_bcgs_gamg $bcgs 75 -pc_type gamg $(pick "" "$unsmoothed")"
}

# peers definite|unsymmetric [PATTERN]: a line for each whose name matches both that and SLANT_PEERS.
peers() { "$1_peers" | awk -v wanted="${2:-.}" -v allowed="${SLANT_PEERS:-.}" '$1 ~ wanted && $1 ~ allowed'; }
