# shellcheck shell=bash
# What the command-line tests share. ctest sets SLANT_BUILD, SLANT_PLACE, SLANT_DATA and MPIEXEC.
set -euo pipefail

if [[ $SLANT_PLACE == gpu ]] && ! nvidia-smi -L >/dev/null 2>&1; then
  echo "skipped: there is no GPU"
  exit 77
fi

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
  ((status > 0 && status < 128)) || fail "$* exited with $status"
}
prints() { grep -Eq -- "$1" out || fail "nothing matches '$1'"; }
omits() { ! grep -Eq -- "$1" out || fail "something matches '$1'"; }

# on RANKS COMMAND...
on() {
  local launcher
  read -ra launcher <<<"$MPIEXEC"
  if (($1 == 1)); then "${@:2}"; else "${launcher[@]}" -n "$@"; fi
}

# skip_without FILE
skip_without() {
  [[ -e $1 ]] && return
  echo "skipped: $1 is missing"
  exit 77
}
