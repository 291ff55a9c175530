#!/usr/bin/env bash
# Every program refuses an option that nothing reads, before its long work and before it writes anything.
deck=$(cd "$(dirname "$0")/../../examples/reactor" && pwd)/iaea2d.toml
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
bin=$SLANT_BUILD/bin
kgs=("$bin/slant-kgs" -n 8 -t_end 0.04)

# refuses OPTION NEAREST PROGRAM OPTION...
refuses() { stops_with "nothing in this run reads.* $1 \(the nearest option is $2\)" "${@:3}"; }

refuses -dtt -dt "${kgs[@]}" -dtt 0.001
refuses --dt -dt "${kgs[@]}" --dt 0.001
refuses -dt=0.1 -dt "${kgs[@]}" -dt=0.1
refuses -phi_ksp_rtoll -phi_ksp_rtol "${kgs[@]}" -phi_ksp_rtoll 1e-3
refuses -pc_lusgs_omga -pc_lusgs_omega "${kgs[@]}" -pc_lusgs_omga 1.2
refuses -ksp_tgmres_basis '.*' "${kgs[@]}" -ksp_type gmres -ksp_tgmres_basis double # one that has a default
echo '-t_edn 2' >options.txt
refuses -t_edn -t_end "${kgs[@]}" -options_file options.txt
stops_with '-dt needs a value' "${kgs[@]}" -dt
stops_with '-ksp_rtol needs a value' "${kgs[@]}" -ksp_rtol -pc_type none
stops_with "'0.2' is neither an option nor" "${kgs[@]}" -dt 0.1 0.2

# These steps would outlast the test.
refuses -ksp_typo -ksp_type "$bin/slant-kgs" -t_end 1e5 -ksp_typo cg -output frame.vtr -output_every 1000000
[[ $(echo frame*) == 'frame*' ]] || fail "a refused run wrote $(echo frame*)"
fails on 2 "${kgs[@]}" -ksp_typo cg
prints_once '^slant-kgs'

# What serves all programs may go unread, and inner solvers read theirs late.
echo '-from_rc 1' >.petscrc
PETSC_OPTIONS+=' -from_environment 1' succeeds "${kgs[@]}" -use_gpu_aware_mpi 0 -options_left 0 -options_view -nox
omits 'formerly|^ *-help'
rm .petscrc
succeeds "${kgs[@]}" -mat_type aij -dm_mat_type aij -pc_type ksp -ksp_ksp_rtol 1e-12 -ksp_pc_type bjacobi -ksp_sub_pc_type ilu \
  -ksp_sub_pc_factor_levels 1
succeeds "${kgs[@]}" -ksp_converged_reason
refuses -snes_view '.*' "${kgs[@]}" -snes_view -output frame.vtr
[[ ! -e frame.vtr ]] || fail "a refused run wrote its fields"
succeeds "${kgs[@]}" -dtt 1 -help
prints '^ *-dt:? <'

refuses -ksp_maxit -ksp_max_it "$bin/slant-check" -ksp_maxit 5

bench=("$bin/slant-bench" -problems laplace3d:4 -solve -cases 'a,b' -a_pc_type lusgs -b_pc_type none)
refuses -b_pc_tpye -b_pc_type "${bench[@]}" -b_pc_tpye jacobi
succeeds "${bench[@]}" -a_pc_lusgs_omega 1.2 -b_pc_lusgs_omega 1.2

if [[ -e $bin/slant-solve ]]; then
  printf '%%%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 2\n2 2 4\n' >A.mtx
  refuses -soluton -solution "$bin/slant-solve" -f A.mtx -soluton x.mtx
  refuses -pc_type '.*' "$bin/slant-solve" -f A.mtx -compare -pc_type jacobi
  fails "$bin/slant-solve" -f A.mtx -pc_type bjacobi -sub_pc_typ lu -solution x.mtx
  prints 'nearest option is -sub_pc_type'
  omits '^iterations'
  [[ ! -e x.mtx ]] || fail "a refused run wrote its solution"
  succeeds on 2 "$bin/slant-solve" -f A.mtx -pc_type bjacobi -sub_pc_type lu
fi

if [[ -e $bin/slant-reactor ]]; then
  refuses -cellsize -cell_size "$bin/slant-reactor" -deck "$deck" -cellsize 1
  refuses -eigen_tol -eigen_rtol "$bin/slant-reactor" -deck "$deck" -cell_size 10 -eigen_tol 1e-3 -eigen_max_it 2
fi

if [[ -e $bin/slant-euler ]]; then
  refuses -aoa -alpha "$bin/slant-euler" -aoa 5 -kappa 1.2
  prints ' or -kappa '
  refuses -cfl_maxx -cfl_max "$bin/slant-euler" -cfl_maxx 10 -rtol 0 -max_steps 1000000
  stops_with "'wing.su2' is neither" "$bin/slant-euler" wing.su2
  stops_with '-mat_block_size must be positive' "$bin/slant-euler" -mat_block_size 0
fi
