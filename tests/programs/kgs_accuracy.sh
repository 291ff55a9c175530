#!/usr/bin/env bash
# slant-kgs against exact and spectral solutions and an independent implementation of its scheme, and its invariants.
samples=$(cd "$(dirname "$0")/data" && pwd)
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
kgs=$SLANT_BUILD/bin/slant-kgs

# conserves RANKS OPTION...
conserves() {
  succeeds on "$1" "$kgs" -ksp_rtol 1e-12 "${@:2}"
  near "$(value mass_drift)" 0 1e-9
  near "$(value energy_drift)" 0 1e-9
}

# is_spectral DIM: with the defaults, both fields are within 1% of the samples of a Fourier solution.
is_spectral() {
  local errors
  succeeds "$kgs" -dim "$1" -output end.vtr
  near "$(value mass_drift)" 0 1e-8
  near "$(value energy_drift)" 0 1e-8
  read -ra errors < <(paste <(field end.vtr psi_re) <(field end.vtr psi_im) <(field end.vtr phi) | awk '
    NR == FNR { re[$1] = $2; im[$1] = $3; phi[$1] = $4; next }
    FNR in re { psi_error += ($1 - re[FNR]) ^ 2 + ($2 - im[FNR]) ^ 2; psi_norm += re[FNR] ^ 2 + im[FNR] ^ 2
                phi_error += ($3 - phi[FNR]) ^ 2; phi_norm += phi[FNR] ^ 2 }
    END { print sqrt(psi_error / psi_norm), sqrt(phi_error / phi_norm) }' "$samples/kgs_collision_$1d.txt" -)
  near "${errors[0]}" 0 0.01
  near "${errors[1]}" 0 0.01
  near "${errors[0]}" 0 "$(value estimated_error)"
}
is_spectral 2
[[ $SLANT_LOCATION == host ]] || is_spectral 3

# errs PSI PHI RANKS OPTION...: the largest errors at t = 1, at second order.
errs() {
  conserves "${@:3}" -t_end 1 -order 2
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

# loses ORDER N RANKS: the phase that a plane wave in 3D loses, from the series of h^2 in powers of 2 sin(h/2). In these
# grids the stencil wraps around, and a rank may have no points.
loses() {
  conserves "$3" -case plane -dim 3 -order "$1" -n "$2" -dt 0.002 -t_end 0.02
  near "$(value error_psi)" "$(awk -v order="$1" -v n="$2" 'BEGIN {
    h = 8 * atan2(1, 1) / n; s = (2 * sin(h / 2)) ^ 2; term = s
    for (j = 1; j <= order / 2; ++j) { sum += term; term *= s * j * j / ((2 * j + 1) * (2 * j + 2)) }
    print 0.8 * 0.02 * 1.5 * (1 - sum / h ^ 2) }')" 1%
}
loses 4 8 1
loses 6 3 5
loses 8 4 1
loses 8 6 2

# With other coefficients and boxes, the chosen order and step still give 1% of the fields' size.
other=(-dispersion -0.8 -coupling 2 -source -0.5 -wave_speed 1.5 -meson_mass 2)
conserves 2 -case plane "${other[@]}" -box 1,4,-2,3 -n 12,16 -t_end 0.5
near "$(value error_psi)" 0 0.008
near "$(value error_phi)" 0 0.005
conserves 1 -case soliton "${other[@]}" -dim 1 -box -5,15 -n 100
near "$(value error_psi)" 0 0.04
near "$(value error_phi)" 0 0.014

# So do the chosen points, where 128 are too few: the crests of psi are 1.2, 20 and 0.39.
for case in '0.012 -box 0,400' '0.2 -meson_mass 4 -t_end 0.1' '0.0039 -dispersion 0.03 -box 0,80 -source 0.6'; do
  read -ra options <<<"$case"
  succeeds "$kgs" -case soliton -dim 1 "${options[@]:1}"
  near "$(value error_psi)" 0 "${options[0]}"
done
succeeds "$kgs" -dim 1
energy=$(value energy)
succeeds "$kgs" -dim 1 -box -60,60
near "$(value energy)" "$energy" 0.1%

# A soliton along x is the same in any dimension, and is still followed once it has crossed the periodic wall.
succeeds "$kgs" -case soliton -dim 1 -n 50 -dt 0.1 -order 4
line=$(value error_psi)
succeeds "$kgs" -case soliton -dim 2 -n 50,4 -dt 0.1 -order 4 -direction axis
near "$(value error_psi)" "$line" 0.01%
succeeds "$kgs" -case soliton -dim 1 -n 200 -dt 0.05 -t_end 45
near "$(value error_psi)" 0 0.1

# collides BOUNDARY RANKS PSI_RE PHI: the values near a wall after the packets have met it, from SciPy's direct solver.
collides() {
  conserves "$2" -case collision -boundary "$1" -order 2 -n 40 -dt 0.05 -t_end 6 -output end.vtr
  omits '^error'
  near "$(field end.vtr psi_re | sed -n 803p)" "$3" 1e-8
  near "$(field end.vtr phi | sed -n 803p)" "$4" 1e-8
}
collides dirichlet 1 0.0977162143 -0.0355454078
collides dirichlet 4 0.0977162143 -0.0355454078
collides periodic 1 0.0992420140 -0.0087523017

conserves 2 -case collision -dim 3 -n 20 -boundary dirichlet -dt 0.1
conserves 1 -case collision -n 32 -dt 1e-6 -t_end 1e-4
conserves 1 -case collision -n 64 -dt 0.5 -t_end 2

# Fields that outgrow what the program chose fail the run, but are kept. A grid or a step that was given is not judged.
stops_with 'outgrown 128\^1 points.*give a larger -n' "$kgs" -dim 1 -coupling 20 -dt 0.002 -output sharp.vtr
[[ -s sharp.vtr ]] || fail "the fields were lost"
succeeds "$kgs" -dim 1 -coupling 20 -dt 0.002 -n 128
