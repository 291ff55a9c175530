#!/usr/bin/env bash
# slant-kgs with other solvers, its input and output, and its refusals.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
kgs=$SLANT_BUILD/bin/slant-kgs
small=(-case collision -n 48 -order 4 -dt 0.05 -t_end 0.5)

succeeds "$kgs" "${small[@]}" -output slant.vtr
prints '^solver for psi: .* on bdia'
prints '^time_per_step'
guided=$(value psi_iterations_per_step)
phi_iterations=$(value phi_iterations_per_step)

# agrees RANKS DESCRIPTION OPTION...
agrees() {
  succeeds on "$1" "$kgs" "${small[@]}" -output other.vtr "${@:3}"
  prints "^solver for psi: $2"
  for name in psi_re psi_im phi; do same_field slant.vtr other.vtr "$name" 1e-8; done
}
agrees 1 'gmres with ilu on seqaij' -dm_mat_type aij -ksp_type gmres -pc_type ilu
agrees 2 'bcgs with pbjacobi on mpibaij' -mat_type baij -ksp_type bcgs -pc_type pbjacobi
agrees 1 'tgmres with sor on seqbaij' -mat_type baij -pc_type sor
succeeds "$kgs" -n 600 -order 2 -dt 1e-6 -t_end 1e-6 -mat_type baij -guess_history 0 # would outlast the test if it took quadratic time
agrees 1 'preonly with lu' -mat_type aij -ksp_type preonly -pc_type lu -phi_ksp_type preonly -phi_pc_type lu
agrees 3 '.* on diaadaptive' -mat_type diaadaptive
[[ $SLANT_LOCATION == host ]] || agrees 2 'gmres with jacobi on mpiaijcusparse' -mat_type aijcusparse -ksp_type gmres -pc_type jacobi

fewer() {
  are_numbers "$@"
  awk -v less="$1" -v more="$2" 'BEGIN { exit !(less < more) }' || fail "$1 is not fewer than $2"
}
agrees 1 '' -guess_history 0
fewer "$guided" "$(value psi_iterations_per_step)"
succeeds "$kgs" "${small[@]}" -ksp_rtol 1e-5
fewer "$(value psi_iterations_per_step)" "$guided"
fewer "$(value phi_iterations_per_step)" "$phi_iterations"
fewer 1e-9 "$(value mass_drift)"

succeeds "$kgs" -n 8 -dt 0.3 -t_end 1 -progress 0
prints '4 steps of 0.25$'
prints '^step 4 of 4, t = 1,'
succeeds "$kgs" -n 8 -dt 0.01 -t_end 0.07
prints ' 7 steps'

succeeds "$kgs" "${small[@]}" -output frame.vtr -output_every 5
[[ $(echo frame*) == 'frame.pvd frame.vtr frame_00.vtr frame_05.vtr frame_10.vtr' ]] || fail "the frames are $(echo frame*)"
grep -aq '"TimeValue".*>0.25<' frame_05.vtr || fail "a frame must hold its time"
near "$(field frame_00.vtr x | tail -n 1)" 9.583333 1e-6
same_field frame_10.vtr slant.vtr density 1e-12

succeeds "$kgs" "${small[@]}" -invariants history.csv -invariants_every 4
[[ $(cut -d, -f1,2 history.csv | xargs) == 'step,time 0,0 4,0.2 8,0.4 10,0.5' ]] || fail "$(cat history.csv)"
near "$(sed -n 3p history.csv | cut -d, -f3)" 3.1415927 1e-6
near "$(tail -n 1 history.csv | cut -d, -f4)" "$(value energy)" 1e-10
near "$(tail -n 1 history.csv | cut -d, -f6 | sed 's/^-//')" "$(value energy_drift)" 0.1%

python3 - <<'END'
import struct
from cmath import cosh, exp, pi, sin, sqrt, tanh
from itertools import product

def save(name, shape, value, kind="<f8", fortran=False):
    points = [at[::-1] for at in product(*map(range, shape[::-1]))] if fortran else product(*map(range, shape))
    values = [complex(value(*at)) for at in points]
    parts = [part for v in values for part in (v.real, v.imag)[: 1 + (kind[1] == "c")]]
    header = repr({"descr": kind, "fortran_order": fortran, "shape": shape}).encode() + b"\n"
    data = struct.pack(f"{kind[0]}{len(parts)}{'f' if kind[1:] in ('f4', 'c8') else 'd'}", *parts)
    open(name + ".npy", "wb").write(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data)

def packets(i, j, k):
    x, y, z = i - 5, j / 2 - 1, k - 3
    return sum(exp(-(x + 3 * s) ** 2 - y * y - z * z + 2j * s * x) for s in (-1, 1))

save("psi", (12, 6, 5), packets, "<c16")
save("phi", (12, 6, 5), lambda *at: abs(packets(*at)) ** 2, ">f4", fortran=True)
shape = lambda i: 1 / cosh((i - 20) / sqrt(3)) ** 2
save("crest_psi", (40,), lambda i: sqrt(1.5) * shape(i) * exp(0.5j * (i - 20)), "<c8")
save("crest_phi", (40, 1), lambda i, _: shape(i), "<c16")
save("crest_phi_t", (40,), lambda i: shape(i) * tanh((i - 20) / sqrt(3)) / sqrt(3))
save("mode", (7, 9), lambda i, j: sin(pi * (i + 1) / 8) * sin(pi * (j + 1) / 10))
save("nan", (4, 4), lambda i, j: float("nan") if (i, j) == (1, 2) else 0)
END

# is_case RANKS "CASE'S OPTIONS" FILES' OPTIONS...
is_case() {
  read -ra words <<<"$2"
  succeeds "$kgs" -t_end 0.1 "${words[@]}" -output case.vtr
  succeeds on "$1" "$kgs" -t_end 0.1 "${@:3}" -output files.vtr
  for name in psi_re psi_im phi x; do same_field case.vtr files.vtr "$name" 1e-7; done
}
box=(-box '-5,7,-1,2,-3,2')
is_case 4 "-dim 3 -n 12,6,5 ${box[*]}" -initial_psi psi.npy -initial_phi phi.npy "${box[@]}"
is_case 1 '-case soliton -dim 1 -n 40' -initial_psi crest_psi.npy -initial_phi crest_phi.npy -initial_phi_t crest_phi_t.npy -box 0,40
# Between walls, sin(pi x) sin(pi y) turns at the rate pi^2 as psi, and at sqrt(2 pi^2 + 1) as phi.
succeeds "$kgs" -initial_psi mode.npy -initial_phi mode.npy -box 0,1 -boundary dirichlet -coupling 0 -t_end 0.2 -output end.vtr
near "$(field end.vtr psi_im | sed -n 32p)" -0.91983 0.002
near "$(field end.vtr phi | sed -n 32p)" 0.61311 0.002
succeeds "$kgs" -initial_phi mode.npy -box 0,10 -t_end 0.1
prints '^mass_drift 0'

head -c 300 psi.npy >cut.npy
sed "1s/ False, 'shape': (12, 6, 5)/True,'shape':(999999,99999)/" psi.npy >huge.npy
stops_with 'need their -box' "$kgs" -initial_psi psi.npy
stops_with 'psi.npy means -n 12,6,5, but the options say 8,8,8' "$kgs" -initial_psi psi.npy -box 0,1 -n 8
stops_with 'mode.npy: the shape is \(7,9\), but that of psi.npy' "$kgs" -initial_psi psi.npy -initial_phi mode.npy
stops_with 'psi.npy: the field must be real' "$kgs" -initial_phi psi.npy
stops_with 'nan.npy: the value at \[1,2\] is not finite' "$kgs" -initial_psi nan.npy
stops_with 'cut.npy: .* cut short' "$kgs" -initial_psi cut.npy
stops_with 'huge.npy: .* too large' "$kgs" -initial_psi huge.npy
stops_with 'end.vtr: not an array' "$kgs" -initial_psi end.vtr

if [[ $SLANT_LOCATION == gpu ]]; then
  succeeds "$kgs" -n 512 -dt 0.005 -t_end 0.05 -log_view
  stays_on_gpu Steps $((512 * 512 * 8 / 2))
fi

stops_with wave "$kgs" -case wave
stops_with '-dim must' "$kgs" -dim 4
stops_with '-n must' "$kgs" -n 0
stops_with '-n needs one number' "$kgs" -n 8,8,8
stops_with '-box needs two' "$kgs" -box
stops_with 'lower end first' "$kgs" -box 1,-1
stops_with '-order must' "$kgs" -order 3
stops_with 'no energy' "$kgs" -source 0
stops_with '-dt must' "$kgs" -dt -1
stops_with '-t_end must' "$kgs" -t_end 0
stops_with 'more than .* steps' "$kgs" -dt 1e-30
stops_with '-guess_history must' "$kgs" -guess_history 99
stops_with 'needs -boundary periodic' "$kgs" -case soliton -boundary dirichlet
stops_with 'too large' "$kgs" -dim 3 -n 100000
stops_with 'must end in .vtr' "$kgs" -output fields.png
stops_with 'absent/x.vtr: No such file' "$kgs" -output absent/x.vtr
stops_with 'needs .* -output' "$kgs" -output_every 2
echo kept >kept.vtr
stops_with 'step 1: the solve for psi did not converge' "$kgs" "${small[@]}" -ksp_max_it 1 -output kept.vtr
[[ $(cat kept.vtr*) == kept ]] || fail "a failed run must not write fields"
stops_with 'psi missed its tolerance' "$kgs" "${small[@]}" -ksp_type preonly -pc_type none
stops_with 'phi missed its tolerance' "$kgs" "${small[@]}" -phi_ksp_type preonly

for mistake in '-n 1' '-n many' '-ksp_type absent'; do
  read -ra words <<<"$mistake"
  fails on 3 "$kgs" "${words[@]}"
  prints_once '^slant-kgs'
done
