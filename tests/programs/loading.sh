#!/usr/bin/env bash
# The ways to load the library into a program that knows nothing of it, and what that program then prints.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
ex2=$SLANT_BUILD/tutorials/ksp/ex2
skip_without "$ex2"

succeeds "$ex2" -m 40 -n 40 -dll_append "$library" -mat_type diaadaptive -ksp_view -log_view
prints 'storage type: diaadaptive'
prints '^SlantPack +1 '
prints '^SlantMult +[0-9]+ 1.0 +[^ ]+ +[^ ]+ +[1-9]\.[0-9]+e\+0[4-6]'
omits 'never used'

PETSC_OPTIONS="$PETSC_OPTIONS -dll_append $library -mat_type bdia" succeeds "$ex2" -mat_view ::ascii_info
prints 'storage type: bdia'

cp "$library" .
succeeds "$ex2" -dll_prepend "$library" -dll_append "$library,$PWD/libslant.so" -mat_type diaadaptive -mat_view ::ascii_info
prints 'storage type: diaadaptive'
omits 'never used'
succeeds "$SLANT_BUILD/bin/slant-bench" -dll_append "$PWD/libslant.so" -problems laplace3d:8 -solve -cases a -a_mat_type bdia -a_ksp_view
prints 'storage type: bdia'

succeeds "$ex2" -dll_append "$library" -mat_type diaadaptive -help
prints '-mat_diaadaptive_format.*auto dia brcsd1 brcsd2 csr'
prints '-mat_diaadaptive_compress'
fails "$ex2" -dll_append "$library" -mat_type diaadaptive -mat_diaadaptive_format ell
prints 'Unknown option "?ell'

# ex2 has no DM, so this option is never read.
succeeds on 2 "$ex2" -dll_append "$library" -dm_mat_type diaadaptive
prints 'MatConvert\(A, "diaadaptive", MAT_INPLACE_MATRIX, &A\)'
prints_once 'never used'

succeeds "$SLANT_BUILD/tutorials/ksp/ex45" -dll_append "$library" -mat_type diaadaptive -dm_mat_type bdia
prints 'ask for bdia.*-mat_type diaadaptive overrides -dm_mat_type'
omits 'MatConvert'

for pair in ksp:tgmres ksp:slantcg ksp:slantbcgs pc:lusgs pc:parilut; do
  option=${pair%:*}_type type=${pair#*:}
  succeeds "$ex2" -dll_append "$library" "-flow_$option" "$type"
  prints "ask for $type, but the program never used.*nothing read -flow_$option"
  succeeds "$ex2" -dll_append "$library" "-flow_$option" "$type" "-$option" "$type"
  omits 'never used'
done
