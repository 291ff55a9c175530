#!/usr/bin/env bash
# Prints the tables of docs/performance.md, and keeps each as BUILD/tables/TABLE.md. They are for the GPU if the build has
# one to use, and else for one host core. That page lists the variables of the environment that are read.
#
#   bench/run.sh BUILD [demo|TABLE]...
set -euo pipefail
shopt -s inherit_errexit

tables=(comparison sizes many-solves newton stokes mass shared-gpu one-level
  products layouts blocks unstructured vectors transposed collection solves krylov precision
  lusgs-apply lusgs-solve lusgs-sor smoother parilut-factor parilut-quality parilut-solve parilut-reuse parilut-collection
  multigrid multigrid-reuse multigrid-ranks kgs reactor euler logistic)
root=$(realpath "$(dirname "$0")/..")
build=$(realpath "$1")
shift
bin=$build/bin
data=${SLANT_DATA:-$root/../shared/data}
limit=${SLANT_LIMIT:-300}
python=${SLANT_PYTHON:-$(PATH=${SLANT_CACHE:-$HOME/.cache/slant}/plot-tools/bin:$PATH command -v python3 || echo python3)}
launcher=()
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
export PETSC_OPTIONS="-use_gpu_aware_mpi 0 -options_left 0 ${PETSC_OPTIONS:-}"

# compare "OPTION..." PROBLEMS "NAME OPTION..."...: the first case is the one that the others are compared with.
compare() {
  local names=() options words
  read -ra options <<<"$1"
  for each in "${@:3}"; do
    read -ra words <<<"$each"
    names+=("${words[0]}")
    options+=(-prefix_push "${words[0]}_" "${words[@]:1}" -prefix_pop)
  done
  "${launcher[@]}" "$bin/slant-bench" -problems "$2" -cases "$(IFS=, && echo "${names[*]}")" "${options[@]}" || return
  echo
}

# pick ON_GPU ON_HOST goes by where PETSc keeps matrices, and pick_for_slant by whether -ksp_type slant has a GPU, which it may
# under a PETSc without CUDA.
petsc_probe=$(compare -solve laplace3d:2 probe)
slant_probe=$(compare -solve laplace3d:2 "probe -ksp_type slant -ksp_slant_location gpu")
petsc_has_gpu() { [[ $petsc_probe == *GPU* ]]; }
slant_has_gpu() { [[ $slant_probe != *failed* ]]; }
pick() { if petsc_has_gpu; then echo "$1"; else echo "$2"; fi; }
pick_for_slant() { if slant_has_gpu; then echo "$1"; else echo "$2"; fi; }

# ranks_up_to N: SLANT_RANKS, or else N if there are as many cores.
ranks_up_to() { echo "${SLANT_RANKS:-$(($(nproc) < $1 ? $(nproc) : $1))}"; }

# Prints the public matrices as a list of problems. A real PETSc leaves out the complex ones.
convert_collection() {
  local file folder=$work/collection
  mkdir -p "$folder"
  for file in "$data"/matrices/*.mtx.gz; do
    "$bin/slant-solve" -f "$file" -device_enable none -mat_type aij -mat_view "binary:$folder/$(basename "$file" .mtx.gz)" \
      -viewer_binary_skip_info -ksp_type preonly -pc_type none >/dev/null 2>&1 || true
  done
  printf '%s\n' "$folder"/* | paste -sd,
}

# has FILE...: says so if one is missing.
has() { ls -d "$@" >/dev/null 2>&1 || { echo "skipped: this table needs $*" && false; }; }

convdiff=$(pick convdiff3d:128 convdiff3d:64) laplace=$(pick laplace3d:128 laplace3d:64) box=$(pick box3d:96 box3d:48)
aniso=$(pick aniso2d:1024 aniso2d:256) block=$(pick block3d:64 block3d:24)
tgmres="-ksp_type tgmres -ksp_tgmres_basis single"
# storage_for PROBLEM
storage_for() { [[ $1 == block3d* ]] && echo "-mat_type bdia" || echo "-mat_type diaadaptive"; }

source "$root/bench/tables/problems.sh"
source "$root/bench/tables/peers.sh"
source "$root/bench/tables/automatic.sh"
source "$root/bench/tables/comparison.sh"
source "$root/bench/tables/krylov.sh"
source "$root/bench/tables/logistic.sh"
source "$root/bench/tables/lusgs.sh"
source "$root/bench/tables/matrices.sh"
source "$root/bench/tables/multigrid.sh"
source "$root/bench/tables/one_level.sh"
source "$root/bench/tables/parilut.sh"
source "$root/bench/tables/programs.sh"
source "$root/bench/tables/tutorials.sh"

(($#)) || set -- "${tables[@]}"
for table in "$@"; do
  [[ " demo ${tables[*]} " == *" $table "* ]] || { echo "unknown table: $table; there are ${tables[*]}" >&2 && exit 1; }
done

# A table stops at its first error, and the next one still runs.
mkdir -p "$build/tables"
failed=()
set +e
for table in "$@"; do
  (set -e && "table_${table//-/_}") | tee "$build/tables/$table.md"
  ((PIPESTATUS[0] == 0 && PIPESTATUS[1] == 0)) || failed+=("$table")
done
((${#failed[@]} == 0)) || { echo "these tables failed: ${failed[*]}" >&2 && exit 1; }
