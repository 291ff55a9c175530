# shellcheck shell=bash disable=SC2154 # run.sh sets the variables
# slant-logistic beside LIBLINEAR, on a generated set. Reading and writing count for neither.

# objective_of_model MODEL SET C
objective_of_model() {
  "$bin/slant-logistic" -model "$1" -test "$2" -mat_type aij -device_enable none | awk -v cost="$3" '
    NR == FNR { if (FNR > 6) square += $1 ^ 2; next }
    $1 == "test" { examples = $3 }
    $1 == "log_loss" { printf "%.12g\n", square / 2 + cost * examples * $2 }' "$1" -
}

# liblinear_row SET C. LIBLINEAR cannot tell when its objective is right to 1e-6. So it runs on, and the row is for the first
# iterate after which it gains less than that. It prints nothing between reading and the end of its first iteration, so that
# iteration is left out of its time.
liblinear_row() {
  local line
  liblinear-train -s 0 -e 1e-8 -c "$2" "$1" "$work/liblinear.model" |
    while read -r line; do echo "$EPOCHREALTIME $line"; done >"$work/liblinear.log"
  awk -v objective="$(objective_of_model "$work/liblinear.model" "$1" "$2")" '
    $2 == "iter" { time[++n] = $1; cg[n] = cg[n - 1] + $NF; gain[n] = $4 == "act" && $5 > 1e-4 * $7 ? $5 : 0 }
    END {
      while (n > 1 && (later += gain[n]) <= 1e-6 * objective) --n
      printf "| LIBLINEAR, one core | %s | %d | %d | %.3f |\n", objective, n, cg[n], time[n] - time[1]
    }' "$work/liblinear.log"
}

# logistic_row NAME OPTION...
logistic_row() {
  "$bin/slant-logistic" "${@:2}" -device_enable "$(pick eager none)" | awk -v name="$1" '
    { value[$1] = $2 }
    END { print "|", name, "|", value["objective"], "|", value["newton_iterations"], "|", value["cg_iterations"], "|", value["training_time"], "|" }'
}

table_logistic() {
  local set=$work/texts.libsvm entries features cost LC_ALL=C
  has "$bin/slant-logistic" "$bin/sparse-set" || return 0
  entries=$(pick 1e8 1e7) features=$(pick 1e6 1e5)
  "$bin/sparse-set" "$entries" "$features" >"$set"
  for cost in 1 100; do
    printf 'slant-logistic -c %s, on sparse-set %s %s\n\n' "$cost" "$entries" "$features"
    printf '| solver | objective | newton_iterations | cg_iterations | training_time |\n|---|--:|--:|--:|--:|\n'
    logistic_row Slant -train "$set" -c "$cost"
    logistic_row "$(pick aijcusparse aij)" -train "$set" -c "$cost" -mat_type "$(pick aijcusparse aij)"
    ! petsc_has_gpu ||
      logistic_row "aijcusparse with a transpose" -train "$set" -c "$cost" -mat_type aijcusparse -mat_form_explicit_transpose
    if command -v liblinear-train >/dev/null; then liblinear_row "$set" "$cost"; else echo "| LIBLINEAR | not installed |"; fi
    echo
  done
  rm -f "$set" "$work"/liblinear.*
}
