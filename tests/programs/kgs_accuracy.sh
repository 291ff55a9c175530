#!/usr/bin/env bash
# slant-kgs against exact solutions and an independent implementation of its scheme, and its invariants.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
kgs=$SLANT_BUILD/bin/slant-kgs

# conserves RANKS OPTION...
conserves() {
  succeeds on "$1" "$kgs" -ksp_rtol 1e-12 "${@:2}"
  near "$(value mass_drift)" 0 1e-9
  near "$(value energy_drift)" 0 1e-9
}

# errs PSI PHI RANKS OPTION...: the largest errors at t = 1.
errs() {
  conserves "${@:3}" -t_end 1
  near "$(value error_psi)" "$1" 0.1%
  near "$(value error_phi)" "$2" 0.1%
}

errs 2.559e-3 2.189e-4 1 -case plane -dim 2 -n 32 -dt 0.05
errs 6.405e-4 5.477e-5 2 -case plane -dim 2 -n 64 -dt 0.025
errs 1.537e-2 8.731e-4 3 -case plane -dim 3 -n 16 -dt 0.1
errs 3.858e-3 2.189e-4 1 -case plane -dim 3 -n 32 -dt 0.05
errs 1.136e-3 6.484e-4 1 -case soliton -dim 1 -n 400 -dt 0.025
errs 2.834e-4 1.621e-4 1 -case soliton -dim 1 -n 800 -dt 0.0125
errs 1.889e-2 9.625e-3 1 -case soliton -dim 2 -n 100 -dt 0.05
errs 4.552e-3 2.381e-3 1 -case soliton -dim 2 -n 200 -dt 0.025

# A soliton along x is the same in any dimension, and is still followed once it has crossed the periodic wall.
succeeds "$kgs" -case soliton -dim 1 -n 50 -dt 0.1
line=$(value error_psi)
succeeds "$kgs" -case soliton -dim 2 -n 50 -dt 0.1 -direction axis
near "$(value error_psi)" "$line" 0.01%
succeeds "$kgs" -case soliton -dim 1 -n 800 -dt 0.05 -t_end 45
near "$(value error_psi)" 0 0.1

# collides BOUNDARY RANKS PSI_RE PHI: the values near a wall after the packets have met it, from SciPy's direct solver.
collides() {
  conserves "$2" -case collision -boundary "$1" -n 40 -dt 0.05 -t_end 6 -output end.vtr
  omits '^error'
  near "$(field end.vtr psi_re | sed -n 803p)" "$3" 1e-8
  near "$(field end.vtr phi | sed -n 803p)" "$4" 1e-8
}
collides dirichlet 1 0.0977162143 -0.0355454078
collides dirichlet 4 0.0977162143 -0.0355454078
collides periodic 1 0.0992420140 -0.0087523017

conserves 2 -case collision -dim 3 -n 20 -boundary dirichlet -dt 0.1
conserves 1 -case collision -n 32 -dt 1e-6 -t_end 1e-4
conserves 1 -case collision -n 128 -dt 0.5 -t_end 2
