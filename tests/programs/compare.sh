#!/usr/bin/env bash
# slant-solve -compare ranks the solvers, and prints options that work.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
solve=$SLANT_BUILD/bin/slant-solve
skip_without "$solve"

# chain BELOW DIAGONAL ABOVE
chain() {
  awk -v below="$1" -v diagonal="$2" -v above="$3" 'BEGIN {
    n = 300
    print "%%MatrixMarket matrix coordinate real general\n" n, n, 3 * n - 2
    for (i = 1; i <= n; ++i) print i, i, diagonal
    for (i = 2; i <= n; ++i) print i, i - 1, below "\n" i - 1, i, above }'
}
chain -1 2.5 -1 >symmetric.mtx
chain -1.2 2.5 -0.5 >upwind.mtx
printf '%%%%MatrixMarket matrix coordinate real general\n2 2 4\n1 1 1\n1 2 1\n2 1 -1\n2 2 -1\n' >singular.mtx

for ranks in 1 2; do
  succeeds on $ranks "$solve" -f symmetric.mtx -compare -solution x.mtx
  for options in 'slantcg -pc_type lusgs' 'slantbcgs -pc_type slantamg' 'tgmres .*-pc_type parilut' 'gmres -pc_type gamg'; do prints "$options"; done
  omits 'cg -pc_type parilut'
  awk '/ -mat_type .*-pc_type [^#]*$/ && $1 + 0 > 0 { print $1; ++rows } END { exit !rows }' out | sort -gc ||
    fail "the times are missing, or do not rise"
  near "$(sed -n 150p x.mtx | cut -d' ' -f1)" 2 1e-6
  read -ra options < <(tail -n 1 out)
  succeeds on $ranks "$solve" -f symmetric.mtx "${options[@]}"
  near "$(awk '/^true residual/ { print $3 }' out)" 0 2e-8
done

succeeds "$solve" -f upwind.mtx -compare
omits 'cg -pc_type'
for options in 'slant' 'gmres -pc_type lu [^#]*'; do prints "-ksp_type $options(  # stopped)?\$"; done
mv out compared
if "$solve" -f upwind.mtx -pc_type hypre >out 2>&1; then grep -q 'bcgs -pc_type hypre' compared || fail "hypre is missing"; fi

# A shift by one place has no diagonal, and takes as many iterations as it has rows. Only pivoting solves it.
awk 'BEGIN {
  n = 300
  print "%%MatrixMarket matrix coordinate real general\n" n, n, n
  for (i = 1; i <= n; ++i) print i, i % n + 1, i }' >shift.mtx
succeeds "$solve" -f shift.mtx -compare -compare_limit 1 -solution x.mtx
near "$(sed -n 7p x.mtx | cut -d' ' -f1)" 0.25 1e-6
"$solve" -f symmetric.mtx -compare -compare_limit 1e-9 >out 2>&1 || true
prints '^leaving out direct solvers'
omits 'pc_type lu '

# The host's ILU raises an error here, and newer GAMGs do so within the solve. That must not end a comparison or a benchmark.
printf '%%%%MatrixMarket matrix coordinate real general\n2 2 3\n1 2 1\n2 1 2\n2 2 3\n' >gap.mtx
succeeds "$solve" -f gap.mtx -compare
prints '# error: .*diagonal'
prints '^fastest:'
succeeds "$solve" -f gap.mtx -pc_type none -mat_type aij -mat_view binary:gap.bin
succeeds "$SLANT_BUILD/bin/slant-bench" -problems gap.bin -solve -cases b,a,c -b_pc_type none \
  -a_mat_type aij -a_pc_type ilu -c_mat_type aij -c_pc_type bjacobi
for case in a c; do prints "\| $case \| [0-9.]+ \| nan \| nan .*failed: .*missing diagonal"; done
prints '\| b \|.*[0-9] \|$'

stops_with 'gap.mtx: the setup failed: .*missing diagonal' "$solve" -f gap.mtx -mat_type aij -pc_type ilu
stops_with 'No apply' "$solve" -f gap.mtx -pc_type shell # fails within the solve

# Stock gets the block size that Slant detects.
awk 'BEGIN {
  n = 120
  print "%%MatrixMarket matrix coordinate real general\n" 2 * n, 2 * n, 4 * (3 * n - 2)
  for (i = 0; i < n; ++i) for (j = i - 1; j <= i + 1; ++j) for (k = 0; k < 4 && j >= 0 && j < n; ++k)
    print 2 * i + 1 + int(k / 2), 2 * j + 1 + k % 2, i == j && k % 3 ? 9 + k : -rand() }' >blocks.mtx
for ranks in 1 2; do
  succeeds on $ranks "$solve" -f blocks.mtx -compare
  prints 'gmres -pc_type pbjacobi -mat_block_size 2$'
done

succeeds on 2 "$solve" -f symmetric.mtx -mat_type sbaij -pc_type jacobi
stops_with 'upwind.mtx: the matrix is not symmetric' "$solve" -f upwind.mtx -mat_type sbaij -pc_type jacobi
stops_with 'between 0 and 1' "$solve" -f upwind.mtx -compare -ksp_rtol 2
stops_with 'no solver converged' "$solve" -f singular.mtx -compare -compare_limit 0.01
stops_with 'must be positive' "$solve" -f upwind.mtx -compare -compare_limit 0
