# shellcheck shell=bash disable=SC2154 # run.sh sets the variables
# -ksp_type slant, apart from the comparison on ten problems.

with_slant=("slant -ksp_type slant")
if petsc_has_gpu; then with_slant+=("from_host -mat_type aij -ksp_type slant"); fi
# For a solve that would not repay the start of CUDA, or must not fall back on the host.
insist_on_gpu=$(pick_for_slant "-ksp_slant_location gpu" "")

table_demo() {
  echo "Convection and diffusion in a cube: stock BiCGStab with Jacobi, and -ksp_type slant, which runs on the $(pick_for_slant GPU host)."
  compare -solve "$(pick_for_slant convdiff3d:128 "$convdiff")" "bcgs -ksp_type bcgs -pc_type jacobi" "slant -ksp_type slant $insist_on_gpu"
}

# SLANT_MEMORY, or else nine tenths of what the machine or its container has to spare.
host_megabytes() {
  local spare allowed
  spare=$(awk '$1 == "MemAvailable:" { printf "%d", $2 / 1024 }' /proc/meminfo)
  allowed=$(cat /sys/fs/cgroup/memory.max 2>/dev/null || true)
  if [[ $allowed =~ ^[0-9]+$ ]] && ((allowed >> 20 < spare)); then spare=$((allowed >> 20)); fi
  echo "${SLANT_MEMORY:-$((spare * 9 / 10))}"
}

# grow CASE: a row for every half decade from 10,000 rows, and one that says what ended them. The limit on its data makes a
# process fail to allocate before the kernel would kill something.
grow() {
  local step side output status launcher
  # shellcheck disable=SC2034 # compare reads it
  launcher=(timeout "$limit" prlimit "--data=$(($(host_megabytes) << 20))")
  for ((step = 0; ; ++step)); do
    side=$(awk -v step=$step 'BEGIN { printf "%.0f", 10 ^ ((4 + step / 2) / 3) }')
    status=0
    output=$(compare -solve "convdiff3d:$side" "$1" 2>&1) || status=$?
    awk -F ' *[|] *' -v start="| ${1%% *} | $((side ** 3)) |" -v status=$status -v limit="$limit" '
      /^[|] convdiff3d/ { figures = $4 " | " $5 " | " $7 " | " $10; verdict = $11 }
      /^slant-bench: / { cause = substr($0, 14) }
      END {
        if (verdict ~ /,/) cause = substr(verdict, index(verdict, ",") + 2)
        else if (status == 124) cause = "over " limit " s"
        else if (status && !cause) cause = "exit status " status
        print start, cause ? "| | | | " cause : figures " | " verdict, "|"
        exit cause != ""
      }' <<<"$output" || return 0
  done
}

table_sizes() {
  local cases each
  mapfile -t cases < <(peers unsymmetric 'aggressive|bcgs_jacobi|gamg')
  printf 'convdiff3d, with matrices on the %s:\n\n' "$(pick GPU host)"
  printf '| case | rows | setup, ms | solve, ms | iterations | memory, MB | residual, or why it ends |\n|---|--:|--:|--:|--:|--:|--:|\n'
  for each in "slant -ksp_type slant $insist_on_gpu" "${cases[@]}"; do grow "$each"; done
}

# Here a long setup is repaid, so the peers are multigrid.
table_many_solves() {
  local kind cases
  local -A problems=([unsymmetric]=$(pick_for_slant convdiff3d:128,box3d:96 convdiff3d:58,box3d:58)
    [definite]=$(pick_for_slant laplace3d:128 laplace3d:58)$(applications "$(pick_for_slant full small)" tets))
  for kind in unsymmetric definite; do
    mapfile -t cases < <(peers $kind 'hypre|gamg')
    compare "-solve -solves $(pick 50 10)" "${problems[$kind]}" "${with_slant[@]}" "${cases[@]}"
  done
}

table_mass() {
  compare -solve "$(pick_for_slant mass3d:100 mass3d:50)" "stock -ksp_type cg -pc_type jacobi" "slant -ksp_type slant"
}

# Ranks with host matrices gather them onto the GPU.
table_shared_gpu() {
  local size launcher
  size=$(pick_for_slant full small)
  # shellcheck disable=SC2034 # compare reads it
  read -ra launcher <<<"${MPIEXEC:-mpiexec} -n $(ranks_up_to 8)"
  compare -solve "$(ten_problems unsymmetric "$size"),$(ten_problems definite "$size")" "gathered -mat_type aij -ksp_type slant $insist_on_gpu"
}
