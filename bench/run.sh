#!/usr/bin/env bash
# Prints the tables of docs/performance.md, and keeps each as BUILD/tables/TABLE.md. They are for the GPU if the build has
# one to use, and else for one host core.
#
#   bench/run.sh BUILD [demo|TABLE]...
set -euo pipefail

tables=(automatic automatic-ranks automatic-mass automatic-stokes solution scaling products layouts blocks unstructured vectors transposed collection solves krylov precision
  lusgs-apply lusgs-solve lusgs-sor smoother parilut-factor parilut-quality parilut-solve parilut-reuse parilut-collection
  multigrid multigrid-reuse multigrid-scaling multigrid-ranks kgs reactor euler)
root=$(realpath "$(dirname "$0")/..")
build=$(realpath "$1")
shift
bin=$build/bin
data=${SLANT_DATA:-$root/../shared/data}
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
  "${launcher[@]}" "$bin/slant-bench" -problems "$2" -cases "$(IFS=, && echo "${names[*]}")" "${options[@]}"
  echo
}

# pick ON_GPU ON_HOST
location=$(compare -solve laplace3d:2 probe)
pick() { if [[ $location == *GPU* ]]; then echo "$1"; else echo "$2"; fi; }

# Whether Slant has a GPU, which it may under a PETSc without CUDA.
finds_gpu() { [[ $(compare -solve laplace3d:2 "probe -ksp_type slant -ksp_slant_location gpu") != *failed* ]]; }

# Prints the public matrices as a list of problems. A real PETSc leaves out the complex ones.
convert_collection() {
  local file
  for file in "$data"/matrices/*.mtx.gz; do
    "$bin/slant-solve" -f "$file" -device_enable none -mat_type aij -mat_view "binary:$work/$(basename "$file" .mtx.gz)" \
      -viewer_binary_skip_info -ksp_type preonly -pc_type none >/dev/null 2>&1 || true
  done
  printf '%s\n' "$work"/* | paste -sd,
}

# has FILE...: says so if one is missing.
has() { ls -d "$@" >/dev/null 2>&1 || { echo "skipped: this table needs $*" && false; }; }

convdiff=$(pick convdiff3d:128 convdiff3d:64) laplace=$(pick laplace3d:128 laplace3d:64) box=$(pick box3d:96 box3d:48)
aniso=$(pick aniso2d:1024 aniso2d:256) block=$(pick block3d:64 block3d:24)
tgmres="-ksp_type tgmres -ksp_tgmres_basis single"
# storage_for PROBLEM
storage_for() { [[ $1 == block3d* ]] && echo "-mat_type bdia" || echo "-mat_type diaadaptive"; }

source "$root/bench/tables/automatic.sh"
source "$root/bench/tables/krylov.sh"
source "$root/bench/tables/lusgs.sh"
source "$root/bench/tables/matrices.sh"
source "$root/bench/tables/multigrid.sh"
source "$root/bench/tables/parilut.sh"
source "$root/bench/tables/programs.sh"
source "$root/bench/tables/solution.sh"

(($#)) || set -- "${tables[@]}"
mkdir -p "$build/tables"
for table in "$@"; do
  [[ " demo ${tables[*]} " == *" $table "* ]] || { echo "unknown table: $table; there are ${tables[*]}" >&2 && exit 1; }
  "table_${table//-/_}" | tee "$build/tables/$table.md"
done
