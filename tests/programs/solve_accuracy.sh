#!/usr/bin/env bash
# slant-solve exits with 0 only if its solution is right, whatever the solver claims.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
solve=$SLANT_BUILD/bin/slant-solve
banner='%%MatrixMarket matrix'
entry() { grep -v '^%' x.mtx | awk -v row="$1" -v scale="${2:-1}" 'NR == row + 1 { printf "%.17g", $1 / scale }'; }

printf '%s\n' "$banner coordinate real general" '2 2 2' '1 1 2' '2 2 4' >A.mtx
for size in 1e-60 1e-250 1e250; do
  printf '%s\n' "$banner array real general" '2 1' $size $size >b.mtx
  succeeds "$solve" -f A.mtx -rhs b.mtx -solution x.mtx
  near "$(entry 2 $size)" 0.25 1e-12
done
printf '%s\n' "$banner array real general" '2 1' 0 0 >b.mtx
succeeds "$solve" -f A.mtx -rhs b.mtx -solution x.mtx
near "$(entry 2)" 0 0
stops_with 'missed its tolerance' "$solve" -f A.mtx -ksp_type preonly -pc_type none
stops_with 'missed its tolerance' "$solve" -f A.mtx -ksp_type richardson -ksp_richardson_scale 0.1 -pc_type none \
  -ksp_norm_type none -ksp_max_it 3
succeeds "$solve" -f A.mtx -ksp_type preonly -pc_type lu

# Diffusion on 20 x 20 points, with one side fixed by a penalty. The solution rises from 1 with the line of points.
penalise() {
  awk -v penalty="$1" -v banner="$banner" 'function exact(i) { return 1 + int(i / m) / m }
    function link(j) { print i + 1, j + 1, -1 >"A.mtx"; ++diagonal; b -= exact(j) }
    BEGIN {
      m = 20; n = m * m
      print banner " coordinate real general\n" n, n, 5 * n - 4 * m >"A.mtx"
      print banner " array real general\n" n, 1 >"b.mtx"
      for (i = 0; i < n; ++i) {
        diagonal = i < m ? penalty : 0; b = 0
        if (i % m > 0) link(i - 1)
        if (i % m < m - 1) link(i + 1)
        if (i >= m) link(i - m)
        if (i < n - m) link(i + m)
        printf "%d %d %.17g\n", i + 1, i + 1, diagonal >"A.mtx"
        printf "%.17g\n", b + diagonal * exact(i) >"b.mtx"
      } }'
}
for penalty in 1e10 1e30; do
  penalise $penalty
  for run in '1' '2 -ksp_type cg -pc_type jacobi -mat_type sbaij' '1 -compare'; do
    read -ra words <<<"$run"
    succeeds on "${words[0]}" "$solve" -f A.mtx -rhs b.mtx -solution x.mtx "${words[@]:1}"
    near "$(entry 400)" 1.95 1e-5
  done
done
stops_with 'missed its tolerance' "$solve" -f A.mtx -rhs b.mtx -ksp_type preonly -pc_type jacobi

# x reaches n^2 / 8, so rounding alone leaves a residual above the tolerance.
awk -v banner="$banner" 'BEGIN {
  n = 99999
  print banner " coordinate real symmetric\n" n, n, 2 * n - 1 "\n1 1 2"
  for (i = 2; i <= n; ++i) print i, i, 2 "\n" i, i - 1, -1 }' >chain.mtx
succeeds "$solve" -f chain.mtx -solution x.mtx
prints '^accepted at the rounding floor'
near "$(entry 50000)" 1.25e9 1e-4%

# The second row is three times the first but for rounding, which must not excuse a residual as large as b.
printf '%s\n' "$banner array real general" '2 2' 0.1 0.3 0.7 2.1 >singular.mtx
stops_with 'singular.mtx: the solve' "$solve" -f singular.mtx -ksp_type preonly -pc_type lu -pc_factor_zeropivot 0
