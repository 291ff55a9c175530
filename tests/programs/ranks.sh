#!/usr/bin/env bash
# On 2 and 4 ranks, Slant's solvers reach the tolerance with no more messages and reductions an iteration than stock's.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
solve=$SLANT_BUILD/bin/slant-solve
skip_without "$solve"
stock=aij
[[ $SLANT_LOCATION == gpu ]] && stock=aijcusparse

awk -v m=64 'BEGIN {
  print "%%MatrixMarket matrix coordinate real general\n" m * m, m * m, 5 * m * m - 4 * m
  for (i = 1; i <= m * m; ++i) {
    print i, i, 4
    if (i % m) print i, i + 1, -0.9 "\n" i + 1, i, -1.1
    if (i > m) print i, i - m, -1 "\n" i - m, i, -1
  } }' >grid.mtx
sed -E 's/-(0.9|1.1)$/-1/' grid.mtx >symmetric.mtx

# totals RANKS OPTION...: solves, and sets the iterations, messages and reductions of the whole run. In -log_view,
# those have four digits where an event's row has two.
totals() {
  succeeds on "$1" "$solve" -f grid.mtx -ksp_converged_reason -log_view "${@:2}"
  totals=$(awk '/converged due to/ { n = $NF } /^MPI (Msg Count|Messages):/ { messages = $NF }
    /^MPI Reductions:/ { print n, messages, $3 }' out)
}

# measure RANKS OPTION...: sets the messages and reductions of an iteration. A shorter solve takes off those of the setup.
measure() {
  totals "$@" -ksp_rtol 1e-1
  local shorter=$totals
  totals "$@"
  near "$(awk '/residual/ { print $NF; exit }' out)" 0 1e-8
  read -r messages reductions < <(awk '{ printf "%.2f %.1f\n", ($5 - $2) / ($4 - $1), ($6 - $3) / ($4 - $1) }' <<<"$shorter $totals")
  echo "$*: $messages messages and $reductions reductions an iteration"
}

for ranks in 2 4; do
  measure $ranks -mat_type $stock -ksp_type gmres -pc_type jacobi
  stock_messages=$messages stock_reductions=$reductions
  for preconditioner in jacobi lusgs parilut; do
    measure $ranks -mat_type diaadaptive -ksp_type tgmres -pc_type $preconditioner
    near "$messages" "$stock_messages" 5%
    near "$reductions" 0 "$stock_reductions"
  done
  for solver in cg bcgs; do
    for preconditioner in jacobi lusgs; do
      options=(-f symmetric.mtx -pc_type "$preconditioner")
      measure $ranks -mat_type $stock -ksp_type $solver "${options[@]}"
      stock_reductions=$reductions
      measure $ranks -mat_type diaadaptive -ksp_type slant$solver "${options[@]}"
      near "$reductions" 0 "$stock_reductions"
    done
  done
done
