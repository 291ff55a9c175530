# shellcheck shell=bash
# What the command-line tests share. ctest sets SLANT_BUILD, SLANT_LOCATION, SLANT_DATA and MPIEXEC.
set -euo pipefail
export LC_ALL=C

skip() {
  echo "skipped: $*"
  exit 77
}
skip_without() { [[ -e $1 ]] || skip "$1 is missing"; }

if [[ $SLANT_LOCATION == gpu ]]; then nvidia-smi -L >/dev/null 2>&1 || skip "there is no GPU"; fi

export library=$SLANT_BUILD/lib/libslant.so
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
  echo "FAILED at line ${BASH_LINENO[-2]}: $*"
  cat out 2>/dev/null
  exit 1
}

# succeeds COMMAND... and fails COMMAND... leave all output in the file `out`.
succeeds() { "$@" >out 2>&1 || fail "$* exited with $?"; }
fails() {
  local status=0
  "$@" >out 2>&1 || status=$?
  ((status > 0 && status < 126)) || fail "$* exited with $status" # from 126 on, it never ran or was killed
}
prints() { grep -Eq -- "$1" out || fail "nothing matches '$1'"; }
prints_once() { [[ $(grep -Ec -- "$1" out) == 1 ]] || fail "not exactly one line matches '$1'"; }
omits() { ! grep -Eq -- "$1" out || fail "something matches '$1'"; }

# on RANKS COMMAND...
on() {
  local launcher
  read -ra launcher <<<"$MPIEXEC"
  if (($1 == 1)); then "${@:2}"; else "${launcher[@]}" -n "$@"; fi
}

# value KEY: the number on the output's line "KEY NUMBER".
value() { awk -v key="$1" '$1 == key { print $2 }' out; }

# calculate EXPRESSION: in awk's notation, with pi.
calculate() { awk "BEGIN { pi = atan2(0, -1); printf \"%.15g\", $1 }"; }

# are_numbers WORD...: awk reads other words as zero, and mawk takes a NaN as equal to anything.
are_numbers() {
  local word
  for word; do [[ $word =~ ^-?[0-9] ]] || fail "'$word' is not a number"; done
}

# near ACTUAL EXPECTED TOLERANCE, where the tolerance may end in %.
near() {
  are_numbers "$@"
  awk -v actual="$1" -v expected="$2" -v tolerance="$3" 'BEGIN {
    if (tolerance ~ /%$/) tolerance = expected * tolerance / 100
    exit !((actual - expected) ^ 2 <= tolerance ^ 2) }' || fail "'$1' is not within $3 of $2"
}

# same_values FILE FILE COUNT: two views of vectors list more than so many values, which agree to 1e-5 of the largest.
same_values() {
  values() { grep -E '^ *[-0-9][-+0-9.e i]*$' "$1" | awk '{ print $1 }'; }
  paste <(values "$1") <(values "$2") | awk -v count="$3" '
    function abs(x) { return x < 0 ? -x : x }
    NF != 2 { uneven = 1 }
    { if (abs($1) > size) size = abs($1); if (abs($1 - $2) > error) error = abs($1 - $2) }
    END { exit uneven || !(NR > count && error <= 1e-5 * size) }'
}

# stops_with CAUSE PROGRAM OPTION...: the program fails, and its error is one line that matches the cause.
stops_with() {
  local status=0
  "${@:2}" >/dev/null 2>out || status=$?
  ((status == 1)) || fail "${*:2} exited with $status"
  prints "^$(basename "$2"): .*$1"
  [[ $(wc -l <out) == 1 ]] || fail "the error is not one line"
}

# field FILE.vtr NAME: an array of a VTK file, one value a line.
field() {
  local marker='<AppendedData encoding="raw">' start offset
  start=$(grep -abo -m 1 "$marker" "$1" | cut -d: -f1)
  offset=$(grep -ao -m 1 "Name=\"$2\" offset=\"[0-9]*" "$1" | cut -d'"' -f4)
  start=$((start + ${#marker} + 2 + offset))
  od -An -v -t f8 -w8 -j $((start + 8)) -N $(($(od -An -t u8 -j "$start" -N 8 "$1"))) "$1" | tr -d ' '
}

# same_field FILE FILE NAME TOLERANCE
same_field() {
  near "$(paste <(field "$1" "$3") <(field "$2" "$3") | awk '{ sum += ($1 - $2) ^ 2 } END { if (NR) print sqrt(sum / NR) }')" 0 "$4"
}

# stays_on_gpu STAGE BYTES: in that stage of -log_view's table, no event copied as much as that in one go.
stays_on_gpu() {
  awk -v stage="$1" -v most="$2" '
    /^--- Event Stage/ { inside = $NF == stage; next }
    /^---/ { inside = 0 }
    inside && NF > 20 { ++events; if ($(NF - 3) * 1e6 > most * $(NF - 4) || $(NF - 1) * 1e6 > most * $(NF - 2)) copies = 1 }
    END { exit copies || !events }' out || fail "the stage $1 copies vectors, or is missing"
}
