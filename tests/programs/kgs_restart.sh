#!/usr/bin/env bash
# slant-kgs goes on from a checkpoint as if it had never stopped, and refuses one that it cannot trust.
stored=$(cd "$(dirname "$0")/data" && pwd)/kgs_format_1.checkpoint
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
kgs=$SLANT_BUILD/bin/slant-kgs

agree() { for name in psi_re psi_im phi; do same_field "$1" "$2" "$name" 1e-10; done; }
keep_results() { sed -i -E '/^(case|error|mass|energy|psi|phi)/!d' out; }

# repeats RANKS OPTION...: all files of a run in two parts equal those of a whole one.
repeats() {
  local run=(on "$1" "$kgs" "${@:2}" -dt 0.05 -output f.vtr -output_every 4 -invariants i.csv -checkpoint c)
  rm -rf whole parts
  mkdir whole parts
  (cd whole && succeeds "${run[@]}" -t_end 1 && keep_results)
  (cd parts && succeeds "${run[@]}" -t_end 0.6 && succeeds "${run[@]}" -t_end 1 -restart c && keep_results)
  diff -r whole parts || fail "the restart differs"
}
repeats 1 -case plane -n 16 -order 4
repeats 2 -dim 3 -n 10,8,6 -box -5,5 -order 6 -boundary dirichlet -coupling 2

# The checkpoint alone knows the problem, and any number of ranks may take it up.
succeeds "$kgs" -restart whole/c -t_end 1.12 -output one.vtr
prints '23 steps of 0.05$'
succeeds on 3 "$kgs" -restart whole/c -t_end 1.12 -output three.vtr -guess_history 2
agree one.vtr three.vtr
succeeds "$kgs" -restart whole/c -output same.vtr
cmp same.vtr whole/f.vtr || fail "a finished run must give its fields back"

# Every release must open this file. It is step 3 of the run below.
succeeds "$kgs" -restart "$stored" -t_end 0.5 -output restarted.vtr -invariants restarted.csv
succeeds "$kgs" -n 6,5 -box -4,5,-1,2 -order 4 -dispersion 0.7 -coupling 2 -source 3 -wave_speed 0.5 -meson_mass 1.5 \
  -dt 0.1 -t_end 0.5 -output fresh.vtr
agree restarted.vtr fresh.vtr
[[ $(cut -d, -f1 restarted.csv | xargs) == 'step 0 1 2 3 4 5' ]] || fail "$(cat restarted.csv)"
near "$(sed -n 2p restarted.csv | cut -d, -f4)" "$(value energy)" 1e-8

# The program is stopped to see whether it is writing, and killed once it is.
mkdir killed
long=(-n 64 -order 4 -dt 0.03125)
"$kgs" "${long[@]}" -t_end 1000 -checkpoint killed/c -checkpoint_every 1 >out &
writer=$!
until [[ -e killed/c ]] && kill -STOP $writer && sleep 0.02 && [[ -n $(find killed -name '.slant-*') ]]; do
  kill -CONT $writer || fail "the program has ended"
  sleep 0.01
done
kill -KILL $writer
wait $writer 2>/dev/null || true
step=$(od -An -t f8 -j $(($(grep -abo 'step 8$' killed/c | cut -d: -f1) + 7)) -N 8 killed/c)
end=$(awk -v step="$step" 'BEGIN { printf "%.5f", (step + 2) / 32 }')
succeeds "$kgs" -restart killed/c -t_end "$end" -output revived.vtr
succeeds "$kgs" "${long[@]}" -t_end "$end" -output fresh.vtr
cmp revived.vtr fresh.vtr || fail "the last checkpoint must be whole"

# refuses CAUSE: of the file on the standard input.
refuses() {
  cat >bad
  stops_with "bad: .*$1" "$kgs" -restart bad
}
refuses 'not a checkpoint' <fresh.vtr
head -c 1000 "$stored" | refuses 'cut short'
head -c -1 "$stored" | refuses 'cut short'
sed '1s/1/2/' "$stored" | refuses 'has format 2, and this release reads format 1'
sed 's/^-coupling 2/-coupling 3/' "$stored" | refuses 'checksum is wrong'
sed 's/psi 480$/psi 99999999999999/' "$stored" | refuses "a record's length"
stops_with 'absent: No such file' "$kgs" -restart absent
stops_with 'means -dt 0.1, but the options say 0.05' "$kgs" -restart "$stored" -dt 0.05
stops_with 'is at t = 0.3, which is past -t_end' "$kgs" -restart "$stored" -t_end 0.1
stops_with 'would overwrite the checkpoint' "$kgs" -restart same.vtr -output same.vtr
