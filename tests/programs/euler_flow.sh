#!/usr/bin/env bash
# slant-euler against known flows, against itself under other solvers and ranks, and in flows that are hard to start.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
euler=$SLANT_BUILD/bin/slant-euler
results() { grep -E '^(C[LD]|iterations|last_residual|highest_mach) ' out; }

# Stock PETSc on the host gives the reference.
succeeds "$euler" -device_enable none -mat_type aij -ksp_type gmres -pc_type ilu -rtol 1e-6 -surface stock.csv
prints 'on the host'
prints 'gmres with ilu on seqaij$'
lift=$(value CL) drag=$(value CD)

# agrees RANKS SOLVER OPTION...
agrees() {
  succeeds on "$1" "$euler" -rtol 1e-6 -surface own.csv "${@:3}"
  prints "^solver for the steps: $2"
  near "$(value CL)" "$lift" 2e-5
  near "$(value CD)" "$drag" 2e-6
  cmp <(cut -d, -f1-3 stock.csv) <(cut -d, -f1-3 own.csv) || fail "the wall's points differ"
  near "$(paste -d, stock.csv own.csv | awk -F, '{ sum += ($4 - $9) ^ 2 } END { print sqrt(sum / NR) }')" 0 2e-4
}
agrees 1 'tgmres with lusgs on bdia' -log_view
if [[ $SLANT_LOCATION == gpu ]]; then
  prints 'on the GPU'
  stays_on_gpu LaterSteps 10000
fi
first=$(results)
succeeds "$euler" -rtol 1e-6
[[ $(results) == "$first" ]] || fail "a second run differs"
agrees 1 'preonly with lusgs' -ksp_type preonly
near "$(value iterations)" "$(value steps)" 0
agrees 1 'tgmres with lusgs' -pc_lusgs_type delay -preconditioner_lag 3
agrees 3 'tgmres with lusgs on bdia over mpi' -field flow.vtu

# The ranks' pieces of the field hold each of the 96 x (12 + 2 x 20) cells once.
near "$(grep -ao 'NumberOfCells="[0-9]*' flow.vtu | awk -F '"' '{ sum += $2 } END { print sum }')" 4992 0
for name in Density Velocity Pressure Mach; do grep -aq "Name=\"$name" flow.vtu || fail "the field has no $name"; done
[[ $(ls) != *partial* ]] || fail "a temporary file is left"

# The pressure in the CSV file sums to the forces that were printed.
near "$(awk -F, 'NR == 2 { x0 = $2; y0 = $3; cp0 = $4 }
  function add(x1, y1, cp1) { fx += (cp + cp1) / 2 * (y1 - y); fy -= (cp + cp1) / 2 * (x1 - x) }
  NR > 2 { add($2, $3, $4) } { x = $2; y = $3; cp = $4 }
  END { add(x0, y0, cp0); alpha = 1.25 * atan2(0, -1) / 180; print fy * cos(alpha) - fx * sin(alpha) }' own.csv)" "$(value CL)" 1e-6

# The built-in airfoil is symmetric. Its potential flow has CL = 8 pi (radius / chord) sin(alpha), with a radius of 1.06
# and a chord of 3.860; at Mach 0.3, Prandtl and Glauert's rule makes that 0.2525 for 2 degrees.
succeeds "$euler" -mach 0.3 -alpha 2 -rtol 1e-5
near "$(value CL)" 0.2525 1%
lift=$(value CL)
succeeds "$euler" -mach 0.3 -alpha -2 -rtol 1e-5 -chord 2
near "$(value CL)" "$(calculate "-$lift / 2")" 1e-4

# With no wall, the free stream is the solution, and steps keep it.
succeeds "$euler" -farfield airfoil -mach 0.5 -alpha 30 -refine 1 -rtol 0 -max_steps 3
near "$(value lowest_mach)" 0.5 1e-12
near "$(value highest_mach)" 0.5 1e-12
succeeds "$euler" -farfield airfoil
prints '^steps 0$'
omits '^Slant'

# Full steps would swing for ever at this bow shock.
succeeds "$euler" -mach 2 -alpha 10 -max_steps 250
succeeds "$euler" -mach 4 -alpha 0 -rtol 1e-4 -max_steps 150

# A near vacuum forms behind the airfoil.
succeeds "$euler" -mach 10 -alpha 20 -rtol 0 -max_steps 120
omits 'nan|inf'

# The first steps are far too long.
succeeds "$euler" -mach 5 -alpha 20 -cfl 1e4 -rtol 0 -max_steps 4 -ksp_type preonly -pc_type lu -pc_factor_mat_ordering_type nd
prints 'negative pressure or density: retrying at CFL'
omits 'nan|inf'

# Without a result, none is replaced, and the last flow goes to files of its own.
echo kept | tee kept.csv >kept.vtu
stops_with 'did not converge in 3 steps.* kept.unconverged.csv and kept.unconverged.vtu' \
  "$euler" -max_steps 3 -surface kept.csv -field kept.vtu
stops_with 'step 1 fails even at CFL' "$euler" -ksp_type richardson -ksp_richardson_scale 1e200 -surface kept.csv
[[ $(cat kept.csv kept.vtu) == $'kept\nkept' ]] || fail "a failed run wrote a result"
succeeds "$euler" -max_steps 3 -rtol 0 -surface three.csv -field three.vtu
for ending in csv vtu; do cmp three.$ending kept.unconverged.$ending || fail "the last flow is not kept"; done
