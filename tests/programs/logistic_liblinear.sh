#!/usr/bin/env bash
# slant-logistic beside LIBLINEAR's tools: the same objective, and each reads the other's models.
# shellcheck source=tests/programs/logistic_common.sh
source "$(dirname "$0")/logistic_common.sh"
command -v liblinear-train >/dev/null || skip "liblinear-train is missing"

# agrees DATA C BIAS
agrees() {
  succeeds liblinear-train -s 0 -e 1e-10 -c "$2" -B "$3" "$1" theirs
  succeeds "$logistic" -train "$1" -c "$2" -bias "$3" -model ours -test test_set -predictions our_odds -probabilities
  near "$(objective_of ours "$1" "$2")" "$(objective_of theirs "$1" "$2")" 1e-4%
  diff <(head -n 6 ours) <(head -n 6 theirs) >out || fail "the headers differ"
  succeeds liblinear-predict -b 1 test_set ours their_odds
  same_numbers our_odds their_odds 2e-6
}

generate 400 50 -1 +1 >signs
generate 400 50 3 0 1 2 >four
generate 100 80 1 0 >test_set # has features that no model has seen, one of them in the place of the bias
agrees signs 10 0.5
agrees four 0.5 -1
heart=/usr/share/doc/liblinear-tools/examples/heart_scale
[[ ! -e $heart ]] || agrees $heart 1 1

succeeds liblinear-train -s 0 -e 1e-10 -w0 5 -w2 0.1 four theirs
succeeds "$logistic" -train four -weights 0:5,2:0.1 -rtol 1e-14 -model ours
same_numbers ours theirs 1e-5

# predicts_as_they_do DATA SOLVER
predicts_as_they_do() {
  succeeds liblinear-train -s "$2" -B 1 "$1" theirs
  succeeds liblinear-predict test_set theirs their_labels
  local correct
  correct=$(sed -E 's|.*\(([0-9]+)/.*|\1|' out)
  succeeds "$logistic" -model theirs -test test_set -predictions our_labels
  prints "^accuracy .*\($correct of 100\)"
  same_numbers our_labels their_labels 0
}
predicts_as_they_do four 6
predicts_as_they_do signs 4
