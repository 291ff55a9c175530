# shellcheck shell=bash disable=SC2154 # run.sh sets the variables
# The matrix types, and tgmres with them.

table_products() {
  compare "" "$(pick convdiff3d:200,box3d:128,gappy:160,laplace3d:200,aniso2d:2048,materials3d:200,convdiff3d:128:1:4096 \
    convdiff3d:128,laplace3d:128,box3d:96,gappy:100,aniso2d:1024,materials3d:128)" stock "slant -mat_type diaadaptive"
}

table_layouts() {
  local plain="-mat_type diaadaptive -mat_diaadaptive_compress false -mat_diaadaptive_format"
  compare "" "$(pick convdiff3d:200,gappy:160 convdiff3d:128,gappy:100)" stock "dia $plain dia" "brcsd1 $plain brcsd1" "brcsd2 $plain brcsd2"
}

table_blocks() {
  compare "" "$(pick block3d:80,block3d:80:5:4096,block3d:124:2,block3d:94:3,block3d:78:4,block3d:60:6,block3d:54:7,block3d:50:8,block3d:32:16 \
    block3d:40,block3d:40:5:4096)" "$(pick stock "baij -mat_type baij")" "slant -mat_type bdia"
}

meshes() { definite_files "$(pick full small)" tets checker elasticity; }

table_unstructured() {
  compare "" "$(pick convdiff3d:64:1:4096,convdiff3d:128:1:4096,box3d:48:1:110592,box3d:52:1:140608,powerlaw:48,powerlaw:128 \
    convdiff3d:64:1:4096,powerlaw:48)$(meshes)" stock "slant -mat_type bdia"
}

table_vectors() {
  compare "-vectors 8" "$convdiff,$block$(meshes)" stock "slant -mat_type bdia"
}

table_transposed() {
  compare -transposed "$convdiff,$block$(meshes)" stock "slant -mat_type bdia"
}

table_collection() {
  has "$data/matrices" "$bin/slant-solve" || return 0
  compare "" "$(convert_collection)" stock "diaadaptive -mat_type diaadaptive" "bdia -mat_type bdia"
}

table_solves() {
  local own="-pc_type jacobi -ksp_type tgmres" problems
  for problems in "$convdiff,convdiff3d:32,$laplace,$box" "$block"; do
    compare -solve "$problems" "stock -pc_type jacobi" "csr $own" "packed $own $(storage_for "$problems")" \
      "single $own $(storage_for "$problems") -ksp_tgmres_basis single"
  done
}
