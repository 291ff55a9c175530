# shellcheck shell=bash
# Times whole runs of an example program under several solvers. The first argument is the build folder.
set -euo pipefail

bin=$1/bin
shift
export PETSC_OPTIONS="-use_gpu_aware_mpi 0 -options_left 0 -device_enable eager ${PETSC_OPTIONS:-}"
stock_type=aij
[[ $("$bin/slant-kgs" -n 3 -t_end 0.01) == *cusparse* ]] && stock_type=aijcusparse

# pick ON_GPU ON_HOST
pick() { if [[ $stock_type == aij ]]; then echo "$2"; else echo "$1"; fi; }

# compare "PROGRAM OPTION..." "KEY..." "NAME: OPTION..."...: a row for each solver, with the values of the output's keys.
# A run is stopped after LIMIT seconds.
compare() {
  local command keys options solver output start status
  read -ra command <<<"$1"
  read -ra keys <<<"$2 setup_time total_time"
  printf '%s\n\n| solver |%s process_time |\n' "$1" "$(printf ' %s |' "${keys[@]}")"
  for solver in "${@:3}"; do
    read -ra options <<<"${solver#*:}"
    start=$(date +%s%N) status=0
    output=$(timeout "${LIMIT:-120}" "$bin/${command[0]}" "${command[@]:1}" "${options[@]}" 2>&1 </dev/null) || status=$?
    printf '| %s |' "${solver%%:*}"
    case $status in
    0) awk -v keys="${keys[*]}" -v nanoseconds=$(($(date +%s%N) - start)) '
        { value[$1] = $2 }
        END { for (i = 1; i <= split(keys, key); ++i) printf " %s |", value[key[i]]; printf " %.2f |\n", nanoseconds / 1e9 }' <<<"$output" ;;
    124) echo " over ${LIMIT:-120} s |" ;;
    *) echo " ${output##*$'\n'} |" ;;
    esac
  done
  echo
}
