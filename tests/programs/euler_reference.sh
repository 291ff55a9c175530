#!/usr/bin/env bash
# slant-euler on SU2's airfoil meshes.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
euler=$SLANT_BUILD/bin/slant-euler
naca=$SLANT_DATA/meshes/mesh_NACA0012_inv.su2.gz
rae=$SLANT_DATA/meshes/mesh_RAE2822_turb.su2.gz
skip_without "$naca"
skip_without "$rae"

# SU2 gives these forces on the same mesh, with the plain free stream at the far field.
succeeds "$euler" -mesh "$naca" -mach 0.8 -alpha 1.25 -farfield_vortex false
near "$(value last_residual)" 0 "$(value first_residual | awk '{ print $1 * 1.001e-8 }')"
lift=$(value CL) drag=$(value CD)
near "$lift" 0.3285 3%
near "$drag" 0.02148 5%
succeeds on 2 "$euler" -mesh "$naca" -mach 0.8 -alpha 1.25 -farfield_vortex false
near "$(value CL)" "$lift" 2e-7
near "$(value CD)" "$drag" 2e-8

# With the vortex, its far field of 20 chords gives what Vassberg and Jameson found at 150 on far finer grids.
succeeds "$euler" -mesh "$naca" -mach 0.8 -alpha 1.25 -rtol 1e-4
near "$(value CL)" 0.3522 0.004
near "$(value CD)" 0.022565 0.000115

# Subsonic flow has no drag, so what is left is the scheme's error. At second order, refinement leaves a quarter of it.
succeeds "$euler" -mesh "$naca" -mach 0.5 -alpha 1.25 -rtol 1e-4
drag=$(value CD)
near "$drag" 0 1e-3
succeeds "$euler" -mesh "$naca" -mach 0.5 -alpha 1.25 -rtol 1e-4 -refine 1
near "$(value CD)" 0 "$(calculate "$drag / 3")"

for ranks in 1 2; do
  succeeds on $ranks "$euler" -mesh "$rae" -farfield airfoil -mach 0.729 -alpha 2.31 -rtol 0 -max_steps 5
  near "$(value first_residual)" 0 1e-12
  near "$(value lowest_mach)" 0.729 1e-11
  near "$(value highest_mach)" 0.729 1e-11
done
