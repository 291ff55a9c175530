#!/usr/bin/env bash
# slant-euler's accuracy at low speed and on coarse meshes, its boundary conditions, its forces and its restarts.
# shellcheck source=tests/programs/euler_meshes.sh
source "$(dirname "$0")/euler_meshes.sh"
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
euler=$SLANT_BUILD/bin/slant-euler
# of MARKER KEY: the number after the key in the marker's line.
of() { awk -v marker="'$1'" -v key="$2" '$2 == marker { for (k = 3; k < NF; ++k) if ($k == key) print $(k + 1) }' out; }
largest_cp() { cut -d, -f4 cp.csv | sort -g | tail -n 1; }
around() { succeeds "$euler" -farfield sides -rtol 1e-4 -max_steps 150 -surface cp.csv -mesh "$@"; }

# Potential flow has CL = 6.902 sin(alpha), no drag and a largest cp of 1. Thin airfoils have no moment at a quarter chord.
airfoil 64 0.4 1.2 18 0 >near.su2
around near.su2 -mach 0.01 -alpha 2
near "$(value CL)" 0.2409 2%
near "$(value CD)" 0 1e-3
near "$(value CM)" 0 0.006
near "$(largest_cp)" 1 0.04
succeeds "$euler" -mach 0.1 -alpha 10 -moment_center 0,0 -rtol 1e-3 -max_steps 100 # errors at the nose must not stall it
near "$(value CL)" 1.205 4%
near "$(value CM)" -0.305 5%

# Rings of triangles that grow by 60% each. At Mach 0.5, cp is at most 1.064.
airfoil 96 0.4 1.6 18 1 >fast.su2
around fast.su2 -mach 0.5 -alpha 2
near "$(value CD)" 0 0.003
near "$(largest_cp)" 1.064 0.07

# A far field at 20 chords, and one at 1,000.
airfoil 64 0.4 1.2 1000 0 >far.su2
around far.su2
lift=$(value CL)
around near.su2 -checkpoint whole
near "$(value CL)" "$lift" 1%
lift=$(value CL) steps=$(value steps)

# A run that is cut short goes on from its checkpoint, also on other ranks, and a finished one has nothing left to do.
cut=(-mesh near.su2 -farfield sides -rtol 1e-4)
fails on 2 "$euler" "${cut[@]}" -max_steps 30 -checkpoint part
prints '^unconverged_CL 0\.3'
omits '^CL'
around near.su2 -restart part
near "$(value CL)" "$lift" 0.1%
near "$(value steps)" $((steps - 30)) 5
succeeds on 3 "$euler" "${cut[@]}" -restart whole -checkpoint again
prints '^steps 0$'
cmp whole again || fail "a restart changes the flow"
around near.su2 -restart whole -mach 0.01 -alpha -2
near "$(value CL)" -0.2409 2%
stops_with 'whole: the checkpoint has .* points' "$euler" -restart whole
stops_with 'near.su2: not a checkpoint' "$euler" -restart near.su2
for edit in '1s/1$/2/:has format 2' '9s/^[^ ]*/7/:line 9: .* another mesh' '9s/[^ ]*$/-1/:not positive' '99q:truncated'; do
  sed "${edit%%:*}" whole >edited
  stops_with "${edit#*:}" "$euler" "${cut[@]}" -restart edited
done

# Between walls, the totals are the airfoil's own, unless other markers are chosen.
airfoil 32 0.6 1.2 3 0 >tunnel.su2
tunnel=("$euler" -mesh tunnel.su2 -wall sides -mach 0.3 -alpha 5 -rtol 0 -max_steps 10)
succeeds "${tunnel[@]}" -surface cp.csv
prints "^forces_on 'airfoil'$"
near "$(value CL)" "$(of airfoil lift)" 0
[[ $(cut -d, -f1,5 cp.csv | uniq | paste -sd' ') == 'curve,marker 0,sides 1,sides 2,airfoil' ]] || fail "$(cat cp.csv)"
succeeds on 2 "${tunnel[@]}" -forces_on sides,airfoil
near "$(value CM)" "$(calculate "$(of airfoil moment) + $(of sides moment)")" 2e-8
stops_with "'farfield' of -forces_on is not a wall" "${tunnel[@]}" -forces_on farfield

# Mach 2 over a ramp of 10 degrees. Behind the oblique shock the pressure is 1.7066 times higher, so cp is 0.2524.
duct 30 30 'x > 0.2 ? (x - 0.2) * 0.176327 : 0' >ramp.su2
for open in inlet,outlet,top top; do
  succeeds "$euler" -mesh ramp.su2 -farfield $open -mach 2 -alpha 0 -max_steps 200 -surface cp.csv
  near "$(awk -F, '$2 == 0.8 { print $4 }' cp.csv)" 0.2524 0.5%
  near "$(awk -F, '$2 == 0 { print $4 }' cp.csv)" 0 1e-4
done

# A slender nozzle, whose ends are 0.1 high and whose throat is 0.05.
duct 60 4 '0.9 + 0.05 * sin(3.14159265 * x) ^ 2' >nozzle.su2
nozzle=("$euler" -mesh nozzle.su2 -wall top -alpha 0 -mach 0.3 -rtol 1e-6 -max_steps 400 -surface cp.csv)
# passes FLOW OPTION...: that much mass goes in and out.
passes() {
  succeeds "${nozzle[@]}" "${@:2}"
  near "$(of outlet outflow)" "$(calculate "$1")" 0.5%
  near "$(of inlet outflow)" "-$(of outlet outflow)" 0.001%
}
# With no loss the gas leaves as the free stream. Choked, the flux is p0 / sqrt(T0) (2 / (g + 1)) ^ ((g + 1) / (2 g - 2)).
passes '0.1 * 0.02' -mach 0.02
passes '0.05 * 20 / sqrt(2) * (2 / 2.2) ^ 5.5' -gamma 1.2 -inlet_pressure 20 -inlet_temperature 2
# A shock at Mach 1.7 leaves 0.8557 of the total pressure, and the end then has Mach 0.3650 and 0.7804 of the inlet's.
passes '0.05 * 2 * (2 / 2.4) ^ 3' -inlet_pressure 2 -inlet_temperature 1 -outlet_pressure 1.5608
near "$(value highest_mach)" 1.7 0.12
# In a wider one, gas flows back through the outlet on the way to the solution. The inlet's total temperature is 1.128.
duct 40 4 '0.8 + 0.1 * sin(3.14159265 * x) ^ 2' >wide.su2
passes '0.1 * 1.2 / sqrt(1.128) * (2 / 2.4) ^ 3' -mesh wide.su2 -mach 0.8 -inlet_pressure 1.2
# With a throat a quarter as high as the ends, the gas enters slowly, and this pressure holds a shock of Mach 2.62 at x = 0.8.
duct 60 6 '0.92 + 0.06 * sin(3.14159265 * x) ^ 2' >narrow.su2
passes '0.02 * 2.4068 * (2 / 2.4) ^ 3' -mesh narrow.su2 -inlet_pressure 2.4068 -inlet_temperature 1
near "$(awk -F, '$5 == "wall" { if (x && $4 - cp > rise) { rise = $4 - cp; at = ($2 + x) / 2 } x = $2; cp = $4 }
  END { print at }' cp.csv)" 0.8 0.017
stops_with 'nothing drives the flow' "${nozzle[@]}" -outlet_pressure 2
stops_with "inlet 'inlet' does not lead into the mesh" "${nozzle[@]}" -inlet_angle 180
stops_with '-inlet_pressure needs one value' "${nozzle[@]}" -inlet_pressure 2,3
stops_with '-outlet_pressure is given, but no marker is an outlet' "$euler" -outlet_pressure 0.9
