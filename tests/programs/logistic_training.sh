#!/usr/bin/env bash
# slant-logistic on problems with a known answer, on several ranks, and at extreme scales.
# shellcheck source=tests/programs/logistic_common.sh
source "$(dirname "$0")/logistic_common.sh"
last_weight() { tail -n 1 model; }

# f = w^2 / 2 + 2 C log(1 + exp(-w)) is least where w = 2 C / (1 + exp(w)). With C = 2 ln 3, that is w = ln 3, at odds of 3.
printf '%s\n' '-1 1:-1' '+1 1:1' >pair
succeeds on 3 "$logistic" -train pair -c 2.1972245773362196 -rtol 1e-20 -model model -test pair -predictions odds -probabilities
near "$(value objective)" "$(calculate 'log(3) ^ 2 / 2 + 4 * log(3) * log(4 / 3)')" 1e-10
near "$(value log_loss)" 0.28768207245 1e-10
prints '^accuracy 100.0000 % \(2 of 2\)'
near "$(last_weight)" 1.09861228867 1e-9
holds <(head -n 6 model) 'solver_type L2R_LR' 'nr_class 2' 'label 1 -1' 'nr_feature 1' 'bias -1' w
holds odds 'labels 1 -1' '-1 0.25 0.75' '1 0.75 0.25'

# Under a large C, a bias alone gives the weighted odds of the first label: here 2 w = ln(2 * 3 / 0.5).
printf '%s\n' 7 0 7 >labels
succeeds "$logistic" -train labels -bias 2 -c 1e8 -weights 7:3,0:0.5 -model model
near "$(last_weight)" 1.2424533 1e-6

# Under a small C, the model is C / 2 times the sum of y x, though zero has nearly the same objective.
succeeds "$logistic" -train pair -c 1e-12 -model model
near "$(last_weight)" 1e-12 0.1%

# Here the minimum is at zero, but rounding gives that a gradient.
printf '%s\n' '1 1:0.1' '1 1:0.2' '2 1:0.3' >balanced
succeeds "$logistic" -train balanced -c 100 -model model
near "$(last_weight)" 0 1e-12

# A feature of 1e10 is free of the regulariser, and its odds are 3. One of 1e-10 is of no use.
printf '%s\n' '1 1:1e10' '1 1:1e10' '1 1:1e10' '0 1:1e10' '0 2:1e-10' >scales
succeeds "$logistic" -train scales
near "$(value objective)" "$(calculate '3 * log(4 / 3) + log(4) + log(2)')" 1e-4%

# Several batches, whose first features hold most entries.
generate 6000 2000 5 -2 9 >skewed
succeeds "$logistic" -train skewed -c 4 -bias 1 -model one -test skewed -predictions on_one -probabilities
prints '^training 3 classes on diaadaptive'
objective=$(value objective)
near "$(value error_bound)" 0 1e-6
near "$(objective_of one skewed 4)" "$objective" 1e-8%
succeeds on 3 "$logistic" -train skewed -c 4 -bias 1 -rtol 1e-14 -model three
near "$(value objective)" "$objective" 1e-4%
read -r entries largest_share < <(awk '/^training set/ { print $7, $11 }' out)
((entries > 2 * 65536 && largest_share < entries * 2 / 5)) || fail "the ranks are not balanced"
same_numbers one three 0.02
succeeds on 3 "$logistic" -model one -test skewed -predictions on_three -probabilities -mat_type aij
same_numbers on_one on_three 2e-6

# Scales from 1 to 1000. Without the preconditioner, CG needs several times the iterations.
generate 300 60 1 2 | awk '{ for (i = 2; i <= NF; ++i) $i = $i "e" $i % 4 } 1' >uneven
succeeds "$logistic" -train uneven -mat_type aij
prints '^training 2 classes on seqaij'
objective=$(value objective) iterations=$(value cg_iterations)
succeeds "$logistic" -train uneven -tao_ntr_pc_type none
near "$(value objective)" "$objective" 1e-4%
((3 * iterations < $(value cg_iterations))) || fail "the preconditioner took $iterations iterations"

echo kept >model
stops_with 'training did not converge \(DIVERGED_MAXITS after 2' "$logistic" -train uneven -tao_max_it 2 -model model
sed 's/e3/e30/g' uneven >huge
stops_with 'training stalled .* scale the features' "$logistic" -train huge -model model
holds model kept

if [[ $SLANT_LOCATION == gpu ]]; then
  succeeds "$logistic" -train uneven -mat_type aijcusparse -mat_form_explicit_transpose
  near "$(value objective)" "$objective" 1e-4%
  succeeds "$logistic" -train uneven
  near "$(value cg_iterations)" "$iterations" 30% # as with the host's diagonal
  # With a million features, any copy of a vector shows.
  sed '1s/$/ 1000000:1/' uneven >wide
  succeeds "$logistic" -train wide -log_view
  awk '$1 == "TaoSolve" { stays = $(NF - 3) + $(NF - 1) < 4 } END { exit !stays }' out || fail "the training copies vectors"
fi
