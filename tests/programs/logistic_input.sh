#!/usr/bin/env bash
# The files that slant-logistic reads, as people save them, and its refusals.
# shellcheck source=tests/programs/logistic_common.sh
source "$(dirname "$0")/logistic_common.sh"

# The decision values are 2 x_1 - x_2 + 0.5 * 2, so these tell each entry that is read.
printf '%s\n' 'solver_type L2R_LR' 'nr_class 2' 'label 0 1' 'nr_feature 2' 'bias 0.5' w '2 ' '-1 ' '2 ' >model
printf '%s\n' '0 1:0.5 2:1' '1 2:3' 0 '1 1:-1000' >clean
# reads FILE OPTION...
reads() {
  succeeds "$logistic" -model model -predictions odds -probabilities -test "$@"
  prints '^accuracy 100'
  holds odds 'labels 0 1' '0 0.731059 0.268941' '1 0.119203 0.880797' '0 0.731059 0.268941' '1 0 1'
}
reads clean
printf '\xEF\xBB\xBF# made by hand\r\n+0\tqid:7  2:1.0 1:.5 # unsorted\r\n\r\n 1.0 1:0 2:+3E0 3:9 \r\n0#\r\n1 1:-1e3' | gzip >untidy.gz
sed -i 's/$/\r/' model
reads <(cat untidy.gz)
succeeds on 2 "$logistic" -model model -test /dev/stdin < <(cat clean)
prints '^accuracy 100.* 4)'
sed 's/ 1:/ 0:/; s/ 2:/ 1:/' clean >from_zero
reads from_zero -zero_based
{ printf '0 1:0.5 2:1' && seq -f ' %.0f:1' 3 150000 | tr -d '\n' && sed '1s/.*//' clean; } >long_line
reads long_line

echo '5 1:1' >foreign
succeeds "$logistic" -model model -test foreign
prints '^unknown_labels 1'
omits log_loss

# refuses CAUSE LINE...
refuses() {
  printf '%s\n' "${@:2}" >bad
  stops_with "bad: $1" "$logistic" -train bad
}
refuses 'there are no examples' '# nothing'
refuses 'training needs two classes' '1 1:1' '1 2:1'
refuses 'no example has a feature' 1 2
refuses 'line 2: .* give -zero_based' '1 1:1' '2 0:1'
refuses "line 1: the label '0.5' names no class" '0.5 1:1'
refuses "line 1: '1,2' is not a label" '1,2 1:1'
refuses "line 1: '0.3' is not of the form INDEX:VALUE" '1 0.3 0.7'
refuses "line 1: the value of '2:nan'" '1 2:nan'
refuses "line 1: the index of '4294967297:1'" '1 4294967297:1'
refuses 'line 1: the index 2 comes twice' '1 2:1 3:1 2:4'
head -c 60 untidy.gz >cut.gz
stops_with 'cut.gz: .* truncated' "$logistic" -train cut.gz
printf '%s\n' '1 2000000000:1' 2 >wide
(($(getconf _PHYS_PAGES) * $(getconf PAGESIZE) > 10 ** 11)) ||
  stops_with 'wide, with 2000000000 features .* too large' "$logistic" -train wide

# refuses_model CAUSE EDIT
refuses_model() {
  sed "$2" model >bad
  stops_with "bad: $1" "$logistic" -model bad -test clean -predictions odds -probabilities
}
refuses_model 'the model ends after 2 of its 3 lines' 9d
refuses_model 'line 9: there are more weights' 's/bias 0.5/bias -1/'
refuses_model "line 1: 'L2R_L2LOSS_SVR' is none" 's/_LR/_L2LOSS_SVR/'
refuses_model 'only a model of logistic regression' 's/_LR/_L2LOSS_SVC/'
stops_with "clean: line 1: .* 'solver_type'" "$logistic" -model clean -test clean

stops_with 'give -train' "$logistic" -test clean
stops_with '-model would overwrite the training set' "$logistic" -train clean -model ./clean
stops_with 'absent: No such file' "$logistic" -train bad -test absent
stops_with '-c must' "$logistic" -train clean -c 0
stops_with '-c needs -train' "$logistic" -model model -test clean -c 2
stops_with "-weights needs .* not '1'" "$logistic" -train clean -weights 0:2,1
stops_with 'no example has the label 3' "$logistic" -train clean -weights 3:2
stops_with 'nothing in this run reads -tao_max_its' "$logistic" -train clean -tao_max_its 5

# An error late in the test set reaches all ranks, and keeps the old model.
{ seq 70000 && echo '1 2:'; } >late
cp model kept
fails on 3 "$logistic" -train clean -model model -test late
prints_once "^slant-logistic: late: line 70001: the value of '2:'"
cmp -s model kept || fail "a failed run must not write a model"
