# shellcheck shell=bash disable=SC2154 # run.sh sets the variables
# -ksp_type slant against its peers on the ten problems.

# Each problem has its own processes, since a cold solve must be the first, and a peer may not survive.
time_ten_problems() {
  local kind problems problem rivals launcher status=0
  for kind in unsymmetric definite; do
    launcher=()
    IFS=, read -ra problems <<<"$(ten_problems $kind "$(pick_for_slant full small)")"
    mapfile -t rivals < <(peers $kind)
    # shellcheck disable=SC2034 # compare reads it
    launcher=(timeout "$limit")
    for problem in "${problems[@]}"; do
      echo "Timing ${problem##*/}" >&2
      compare "-solve -cold" "$problem" "cold -ksp_type slant" || status=1
      compare -solve "$problem" "${with_slant[@]}" "${rivals[@]}" || status=1
    done
  done
  return $status
}

table_comparison() {
  local cases=$build/tables/comparison-cases.md table=$work/comparison.md recorded=() status=0
  time_ten_problems >"$cases" || status=$?
  if slant_has_gpu; then
    recorded=("$root/bench/recorded.toml")
    echo "Slant runs on one $(nvidia-smi --query-gpu=name --format=csv,noheader | sed -n 1p)."
  fi
  printf 'The matrices, and the peers of this run, are on %s.\n\n' "$(pick "the GPU" "one host core")"
  "$python" "$root/bench/comparison.py" "$cases" "${recorded[@]}" | tee "$table"
  ((status == 0)) || echo "Some runs ended early, so cases may be missing; see ${cases##*/}."
  "$python" "$root/bench/plot.py" "$table" "$build/tables/comparison.png"
  return $status
}
