#!/usr/bin/env bash
# slant-kgs with other solvers, its output, and its refusals.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
kgs=$SLANT_BUILD/bin/slant-kgs
small=(-case collision -n 48 -dt 0.05 -t_end 0.5)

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
succeeds "$kgs" -n 600 -t_end 1e-6 -mat_type baij -guess_history 0 # would outlast the test if it took quadratic time
agrees 1 'preonly with lu' -mat_type aij -ksp_type preonly -pc_type lu -phi_ksp_type preonly -phi_pc_type lu
agrees 3 '.* on diaadaptive' -mat_type diaadaptive
[[ $SLANT_LOCATION == host ]] || agrees 2 'gmres with jacobi on mpiaijcusparse' -mat_type aijcusparse -ksp_type gmres -pc_type jacobi

fewer() { awk -v less="$1" -v more="$2" 'BEGIN { exit !(less < more) }' || fail "$1 is not fewer than $2"; }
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

if [[ $SLANT_LOCATION == gpu ]]; then
  succeeds "$kgs" -n 512 -dt 0.005 -t_end 0.05 -log_view
  stays_on_gpu Steps $((512 * 512 * 8 / 2))
fi

stops_with wave "$kgs" -case wave
stops_with '-dim must' "$kgs" -dim 4
stops_with '-n must' "$kgs" -n 0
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
stops_with 'step 1: the solve for psi did not converge' "$kgs" -ksp_max_it 1 -output kept.vtr
[[ $(cat kept.vtr*) == kept ]] || fail "a failed run must not write fields"
stops_with 'psi missed its tolerance' "$kgs" -ksp_type preonly -pc_type none
stops_with 'phi missed its tolerance' "$kgs" -phi_ksp_type preonly

for mistake in '-n 1' '-n many' '-ksp_type absent'; do
  read -ra words <<<"$mistake"
  fails on 3 "$kgs" "${words[@]}"
  [[ $(grep -c '^slant-kgs' out) == 1 ]] || fail "the error must appear once"
done
