# shellcheck shell=bash
# What the tests of slant-logistic share.
# shellcheck source=tests/programs/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
export logistic=$SLANT_BUILD/bin/slant-logistic

# generate EXAMPLES FEATURES LABEL...: feature j is in about 3/j of the examples, and leans towards one class.
generate() {
  awk -v examples="$1" -v features="$2" -v names="${*:3}" '
    function random() { return (seed = (seed * 16807 + 1) % 2147483647) / 2147483647 }
    BEGIN {
      classes = split(names, label)
      for (i = 0; i < examples; ++i) {
        class = i < classes ? i : int(classes * random())
        printf "%s", label[class + 1]
        for (j = 1; j <= features; j += 1 + int(j * random() / 1.5))
          printf " %d:%.4g", j, 2 * random() - 1 + 0.4 * (j % classes == class)
        print ""
      }
    }'
}

# objective_of MODEL DATA C: the sum over the model's vectors, found without the program.
objective_of() {
  awk -v cost="$3" '
    NR == FNR && FNR > 6 { vectors = NF; for (k = 1; k <= NF; ++k) sum += (w[FNR - 6, k] = $k) ^ 2 / 2 }
    NR == FNR && $1 == "label" { for (k = 2; k <= NF; ++k) label[k - 1] = $k }
    NR == FNR { header[$1] = $2; next }
    {
      if (header["bias"] >= 0) $(NF + 1) = (header["nr_feature"] + 1) ":" header["bias"]
      for (k = 1; k <= vectors; ++k) {
        z = 0
        for (i = 2; i <= NF; ++i) { split($i, entry, ":"); z += w[entry[1], k] * entry[2] }
        sum += cost * log(1 + exp($1 == label[k] ? -z : z))
      }
    }
    END { printf "%.15g\n", sum }' "$1" "$2"
}

# same_numbers FILE FILE TOLERANCE: they have the same words in the same places, but for so much in numbers.
same_numbers() {
  [[ -s $1 && $(wc -lw <"$1") == $(wc -lw <"$2") ]] || fail "$1 and $2 differ in size"
  paste <(tr -s ' \n' '\n' <"$1") <(tr -s ' \n' '\n' <"$2") |
    awk -v tolerance="$3" '$1 != $2 && !($1 $2 !~ /[a-df-zA-Z]/ && ($1 - $2) ^ 2 <= tolerance ^ 2) { exit 1 }' ||
    fail "$1 and $2 differ by more than $3"
}

# holds FILE LINE...
holds() { diff "$1" <(printf '%s\n' "${@:2}") >out || fail "$1 has other contents"; }
