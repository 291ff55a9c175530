#!/usr/bin/env bash
# slant-solve on files as people save them, and on broken ones.
fixtures=$(cd "$(dirname "$0")/data" && pwd)
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
solve=$SLANT_BUILD/bin/slant-solve
skip_without "$solve"

banner='%%MatrixMarket matrix'
write() { printf '%s\n' "${@:2}" >"$1"; }

# solves FILE NONZEROS X OPTION...: the solution's real parts are the words of X.
solves() {
  succeeds "$solve" -f "$1" -solution x.mtx -pc_type none -ksp_rtol 1e-13 "${@:4}"
  prints "^rows [0-9]+ nnz $2$"
  [[ $(grep -v '^%' x.mtx | awk 'NR > 1 { printf "%s%.6g", separator, $1; separator = " " }') == "$3" ]] || fail "$1: $(cat x.mtx)"
}

# refuses FILE CAUSE OPTION...
refuses() {
  fails "$solve" -f "$1" "${@:3}"
  prints "^slant-solve: .*$2"
  prints "^slant-solve: .*$1"
  [[ $(wc -l <out) == 1 ]] || fail "$1: the error is not one line"
}

# [4 1; 2 3] x = (1, 1)
write general.mtx "$banner coordinate real general" '2 2 4' '1 1 4' '1 2 1' '2 1 2' '2 2 3'
solves general.mtx 4 '0.2 0.2'
prints '^storage diaadaptive'
prints '^true residual'
gzip -k general.mtx
solves general.mtx.gz 4 '0.2 0.2'
write saved.mtx $'\xEF\xBB\xBF%%matrixmarket MATRIX Coordinate Integer GENERAL\r' $'% note\r' $'\r' $' 2\t2 5 \r' $'1 1 +3\r' $'\r' $'2 2 3\r' $'1 1 1\r' $'1 2 1 \r' $'2 1 2\r' $'\r'
solves saved.mtx 4 '0.2 0.2'
write array.mtx "$banner array real general" '2 2' 4 2 1 3
solves array.mtx 4 '0.2 0.2'
write symmetric.mtx "$banner coordinate real symmetric" '2 2 3' '1 1 2' '2 1 1' '2 2 3'
solves symmetric.mtx 4 '0.4 0.2'
write triangle.mtx "$banner array real symmetric" '2 2' 2 1 3
solves triangle.mtx 4 '0.4 0.2'
write skew.mtx "$banner coordinate real skew-symmetric" '2 2 1' '2 1 2'
solves skew.mtx 2 '0.5 -0.5'
write pattern.mtx "$banner coordinate pattern general" '2 2 3' '1 1' '2 1' '2 2'
write b.mtx "$banner array real general" '2 1' 1 3
solves pattern.mtx 3 '1 2' -rhs b.mtx

succeeds "$solve" -f general.mtx -mat_view binary:general.bin -solution x.bin -mat_type aij
prints '^storage seqaij'
solves general.bin 4 '0.04 0.04' -rhs x.bin
succeeds on 3 "$solve" -f general.mtx -rhs b.mtx -solution x.mtx
prints '^rows 2 nnz 4$'
write remarks.mtx "$banner coordinate real general" '2 2 2' '1 1 4 % first' '% between' '2 2 2' '% after'
solves <(cat remarks.mtx) 2 '0.25 0.5'

# PETSc's programs save b behind A. Of the options beside them, only the block size counts.
cat general.bin x.bin >system.bin
solves system.bin 4 '0.04 0.04'
prints "^right-hand side from the matrix's file"
solves general.mtx 4 '0.04 0.04' -rhs system.bin
write system.bin.info '-ksp_max_it 1' '-ksp_view :written.txt' '-matload_block_size 2'
solves system.bin 4 '1 2' -rhs <(printf '%s\n' "$banner array real general" '2 1' 6 8) -pc_type lu
prints '^storage bdia'
succeeds "$SLANT_BUILD/bin/slant-bench" -problems system.bin -cases a -solve
[[ ! -e written.txt ]] || fail "an option in the .info file was obeyed"
write system.bin.info '-matload_block_size 0'
refuses system.bin 'block size'
refuses general.mtx 'block size 3 does not divide' -mat_block_size 3
stops_with '-mat_block_size must be positive' "$solve" -f general.mtx -mat_block_size 0

write fortran.mtx "$banner coordinate real general" '2 2 2' '1.0 1.0 0.4D+01' '2.000e+00 2 2'
solves fortran.mtx 2 '0.25 0.5'

# Plain tables, and several right-hand sides.
write column.txt '# from a script' 6 ' 8.0 '
solves general.mtx 4 '1 2' -rhs column.txt
write columns.csv $'"first","second"\r' $'6,5e-30,\r' $'"8", 5e-30\r' ',,'
solves general.mtx 4 '1 2 1e-30 1e-30' -rhs columns.csv -pc_type lu
prints '^right-hand side 2 of 2'
write rows.txt '6 8' '1 1' $'5\t5'
solves general.mtx 4 '1 2 0.2 0.2 1 1' -rhs rows.txt
write decimal.csv 1,5 2,25
stops_with 'decimal.csv: its commas may be decimal' "$solve" -f general.mtx -rhs decimal.csv
write ragged.txt '1 2' 3
stops_with 'ragged.txt: Line 2: there are 1 columns' "$solve" -f general.mtx -rhs ragged.txt
refuses rows.txt 'not a matrix'

# Harwell-Boeing's fields may touch. The first file has b and a guess, and a value that its format scales.
write general.rua 'A title' '5 1 1 2 2' 'RUA    2    2    4    0' '(3I1) (4I2)   (1P,2D9.3)   (2F4.1)' 'FG   1   0' \
  135 ' 1 2 1 2' '4.000D+002.000+000' '   10.0003.000D+00' '  60 8.0' ' 0.0 0.0'
solves general.rua 4 '1 2'
write symmetric.rb '' '3 1 1 1' 'isa 2 2 3 0' '(40I2) (40I2) (40I2)' ' 1 3 4' ' 1 2 2' ' 2 1 3'
solves symmetric.rb 4 '0.4 0.2'
head -n 8 general.rua >short.rua
refuses short.rua truncated
sed 's/^135/153/' general.rua >falling.rua
refuses falling.rua 'Line 6: .* must rise'
echo 'MATLAB 5.0 MAT-file' >A.mat
refuses A.mat loadmat

write four.txt 6 8 11 9
if grep -q '^LibArchive_LIBRARY:.*NOTFOUND' "$SLANT_BUILD/CMakeCache.txt"; then
  refuses "$fixtures/csr.npz" libarchive
else
  # SciPy saved [4 1 0 0; 2 3 0 0; 0 0 5 -1; 1 0 0 2] in each of its formats.
  for format in csr csc coo dia; do solves "$fixtures/$format.npz" 8 '1 2 3 4' -rhs four.txt; done
  solves "$fixtures/bsr.npz" 12 '1 2 3 4' -rhs four.txt
  prints '^storage bdia'
  head -c 300 "$fixtures/csr.npz" >short.npz
  refuses short.npz '(cannot unpack|cut short)'

  mkdir case
  cp general.mtx case/case.mtx
  cp symmetric.mtx case/case_M.mtx
  write case/case_b.mtx "$banner array real general" '2 1' 6 8
  tar -czf case.tar.gz case
  solves case.tar.gz 4 '1 2'
  { head -c -8 case.tar.gz && printf 1234 && tail -c 4 case.tar.gz; } >damaged.tar.gz
  refuses damaged.tar.gz 'truncated or damaged'
  tar -cf two.tar general.mtx symmetric.mtx
  refuses two.tar 'several matrices'
  if command -v bzip2 >/dev/null; then solves <(bzip2 <general.rua) 4 '1 2'; fi
fi

# Two chains of springs that float freely. Each solution has no part in the null space.
write floating.mtx "$banner coordinate real symmetric" '5 5 8' '1 1 1' '2 1 -1' '2 2 1' '3 3 1' '4 3 -1' '4 4 3' '5 4 -2' '5 5 2'
write modes.txt '1 1' '1 1' '1 0' '1 0' '1 0'
write pull.txt 4 2 -6 0 6
solves floating.mtx 11 '0.5 -0.5 -5 1 4' -rhs pull.txt -null_space modes.txt -pc_type jacobi
prints '^least squares: 4.423e-01 of b'
succeeds on 2 "$solve" -f floating.mtx -rhs pull.txt -null_space modes.txt -pc_type jacobi -solution x.mtx
near "$(tail -n 1 x.mtx | cut -d' ' -f1)" 4 1e-6
succeeds "$solve" -f floating.mtx -rhs pull.txt -null_space modes.txt -compare -solution x.mtx
near "$(tail -n 1 x.mtx | cut -d' ' -f1)" 4 1e-6
stops_with 'lies in the null space; give' "$solve" -f floating.mtx -null_space constant
stops_with "constant is not the matrix's" "$solve" -f general.mtx -null_space constant

write points.txt '0 0' '1 2'
write springs.mtx "$banner coordinate real general" '4 4 4' '1 1 1' '2 2 2' '3 3 3' '4 4 4'
succeeds "$solve" -f springs.mtx -coordinates points.txt -ksp_view
prints 'bs=2'
prints 'near null space'
stops_with 'one for each of the 2 unknowns' "$solve" -f general.mtx -coordinates points.txt

# A reader's memory does not grow with remarks and blank lines.
head -c 20M < <(yes $'% remark\n') | sed '$d' | gzip -1 >filler.gz
{ head -n 1 general.mtx | gzip && for _ in {1..20}; do cat filler.gz; done && tail -n +2 general.mtx | gzip; } >padded.mtx.gz
peak() { succeeds "$solve" -f "$1" -memory_view && awk '/^Maximum.*process memory/ { print $NF / 1e6 }' out; }
near "$(peak padded.mtx.gz)" "$(peak general.mtx)" 50
{ head -n 2 general.mtx && head -c 2M /dev/zero | tr '\0' 1; } >long.mtx
refuses long.mtx 'line 3 is longer than 1 MB'

# [2 -i; i 1] x = (1, 1) gives x = (1 + i, 2 - i)
write hermitian.mtx "$banner coordinate complex hermitian" '2 2 3' '1 1 2 0' '2 1 0 1' '2 2 1 0'
is_complex=$(grep -c complex x.mtx || true)
if ((is_complex)); then solves hermitian.mtx 4 '1 2'; else refuses hermitian.mtx complex; fi

head -n 4 general.mtx >short.mtx
refuses short.mtx Truncated
head -n 4 triangle.mtx >short-triangle.mtx
refuses short-triangle.mtx truncated
head -c 50 general.mtx.gz >short.mtx.gz
refuses short.mtx.gz truncated
head -c 50 general.bin >short.bin
refuses short.bin truncated
sed 's/^2 2 3$/2 3 3/' general.mtx >range.mtx
refuses range.mtx 'Line 6.*out of bounds'
sed 's/^1 1 4$/1 1 4,5/' general.mtx >comma.mtx
refuses comma.mtx "Line 3.*'4,5'"
sed 's/^1 1 4$/1 1 nan/' general.mtx >nan.mtx
refuses nan.mtx 'not finite'
{ head -c -8 general.bin && printf '\x7F\xF8\0\0\0\0\0\0'; } >nan.bin
refuses nan.bin 'row 1.* not finite'
sed 's/^1 1 4$/1 1.5/' general.mtx >joined.mtx
refuses joined.mtx "Line 3: '1.5' is not a column index"
sed 's/real/pattern/' general.mtx >valued.mtx
refuses valued.mtx "Line 3: '4' follows"
sed 's/symmetric/skew-symmetric/' symmetric.mtx >diagonal.mtx
refuses diagonal.mtx 'Line 3.*zero diagonal'
sed 's/general/symmetric/' general.mtx >both.mtx
refuses both.mtx 'both triangles'
sed 's/^2 2 4$/2 3 4/' general.mtx >wide.mtx
refuses wide.mtx square
sed 's/^2 2 4$/2000000000 2000000000 4/' general.mtx >huge.mtx
refuses huge.mtx singular
: >empty.mtx
refuses empty.mtx banner
refuses absent.mtx 'No such file'
fails "$solve" -f general.mtx -rhs four.txt
prints 'must be 2 x 1'
fails on 2 "$solve" -f short.mtx
prints_once '^slant-solve'

echo kept >x.mtx
fails "$solve" -f symmetric.mtx -pc_type none -ksp_max_it 1 -solution x.mtx
prints 'did not converge \(DIVERGED_ITS\)'
[[ $(cat x.mtx) == kept ]] || fail "a failed solve must not write a solution"
fails "$solve" -f general.mtx -solution absent/x.mtx
prints 'absent/x.mtx: No such file'

for name in wang4 jnlbrng1 sherman3; do
  file=$SLANT_DATA/matrices/$name.mtx.gz
  [[ -e $file ]] || { echo "not solving $name: $file is missing" && continue; }
  succeeds "$solve" -f "$file"
  prints "^storage diaadaptive, format $([[ $name == sherman3 ]] && echo sliced || echo '(dia|brcsd)')"
  near "$(awk '/^true residual/ { print $3 }' out)" 0 1e-8
done
