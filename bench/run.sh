#!/usr/bin/env bash
# Prints the tables of docs/performance.md, for the GPU if the build has one to use and else for one host core.
#
#   bench/run.sh BUILD [demo|products|layouts|blocks|collection|solves]...
set -euo pipefail

bin=$1/bin
shift
data=${SLANT_DATA:-$(dirname "$0")/../../shared/data}
export PETSC_OPTIONS="-use_gpu_aware_mpi 0 -options_left 0 ${PETSC_OPTIONS:-}"

# compare PROBLEMS "NAME OPTION..."...: the first case is the one that the others are compared with.
compare() {
  local problems=$1 names=() options=() words
  for each in "${@:2}"; do
    read -ra words <<<"$each"
    names+=("${words[0]}")
    options+=(-prefix_push "${words[0]}_" "${words[@]:1}" -prefix_pop)
  done
  "$bin/slant-bench" -problems "$problems" -cases "$(IFS=, && echo "${names[*]}")" "${options[@]}" ${solve:+-solve}
  echo
}

# pick ON_GPU ON_HOST
place=$(solve=yes compare laplace3d:2 probe)
pick() { if [[ $place == *GPU* ]]; then echo "$1"; else echo "$2"; fi; }

demo() {
  echo "Convection and diffusion in a cube, with GMRES and Jacobi."
  solve=yes compare "$(pick convdiff3d:128 convdiff3d:64)" "stock -pc_type jacobi" \
    "slant -pc_type jacobi -mat_type diaadaptive -ksp_type tgmres -ksp_tgmres_basis single"
}

products() {
  compare "$(pick convdiff3d:200,box3d:128,gappy:160,laplace3d:200,aniso2d:2048,materials3d:200,convdiff3d:128:1:4096 \
    convdiff3d:128,laplace3d:128,box3d:96,gappy:100,aniso2d:1024,materials3d:128)" stock "slant -mat_type diaadaptive"
}

layouts() {
  local plain="-mat_type diaadaptive -mat_diaadaptive_compress false -mat_diaadaptive_format"
  compare "$(pick convdiff3d:200,gappy:160 convdiff3d:128,gappy:100)" stock "dia $plain dia" "brcsd1 $plain brcsd1" "brcsd2 $plain brcsd2"
}

blocks() {
  compare "$(pick block3d:80,block3d:80:5:4096,block3d:124:2,block3d:94:3,block3d:78:4,block3d:60:6,block3d:54:7,block3d:50:8,block3d:32:16 \
    block3d:40,block3d:40:5:4096)" "$(pick stock "baij -mat_type baij")" "slant -mat_type bdia"
}

collection() {
  [[ -d $data/matrices && -x $bin/slant-solve ]] || { echo "skipping the collection: it needs slant-solve and $data/matrices" && return; }
  local work file name
  work=$(mktemp -d)
  for file in "$data"/matrices/*.mtx.gz; do
    name=$(basename "$file" .mtx.gz)
    # This converts the file; a real PETSc refuses the complex ones.
    "$bin/slant-solve" -f "$file" -device_enable none -mat_type aij -mat_view "binary:$work/$name" -viewer_binary_skip_info \
      -ksp_type preonly -pc_type none >/dev/null 2>&1 || echo "skipping $name"
  done
  compare "$(printf '%s\n' "$work"/* | paste -sd,)" stock "diaadaptive -mat_type diaadaptive" "bdia -mat_type bdia"
  rm -r "$work"
}

solves() {
  local own="-pc_type jacobi -ksp_type tgmres" type problems
  for type in diaadaptive bdia; do
    problems=$(pick convdiff3d:128,convdiff3d:32,laplace3d:128,box3d:96 convdiff3d:64,convdiff3d:32,box3d:48)
    [[ $type == bdia ]] && problems=$(pick block3d:64 block3d:24)
    solve=yes compare "$problems" "stock -pc_type jacobi" "csr $own" "packed $own -mat_type $type" \
      "single $own -mat_type $type -ksp_tgmres_basis single"
  done
}

(($#)) || set -- products layouts blocks collection solves
for table in "$@"; do
  case $table in
  demo | products | layouts | blocks | collection | solves) "$table" ;;
  *) echo "unknown table: $table" >&2 && exit 1 ;;
  esac
done
