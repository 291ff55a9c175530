#!/usr/bin/env bash
# No program's output replaces an input or another output, loses a file's mode or link, or fails in silence.
deck=$(cd "$(dirname "$0")/../../examples/reactor" && pwd)/iaea2d.toml
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
bin=$SLANT_BUILD/bin
mkdir folder scratch
export TMPDIR=$PWD/scratch
exec {full}>/dev/full {unread}> >(:)
wait $!

is_kept() { [[ $(cat "$1") == kept ]] || fail "$1 was replaced"; }

# within BYTES COMMAND...: no file may grow past that size. MPI's own files need room as it starts, so the limit is set
# while the program waits for the pipe that holds its options.
within() {
  local status=0
  mkfifo options.fifo
  "${@:2}" -options_file options.fifo >/dev/null 2>out &
  # shellcheck disable=SC2094 # PETSc opens it again, and must then find a plain file
  { prlimit --pid $! --fsize="$1" && rm options.fifo && : >options.fifo; } >options.fifo
  wait $! || status=$?
  rm options.fifo
  ((status == 1)) || fail "${*:2} exited with $status"
}

# writes_safely ENDING PROGRAM OPTION...: the last option takes the file's name.
writes_safely() {
  local file=result$1 run=("${@:2}") status
  echo kept | tee "$file.partial" "$file.partial$1" >"folder/$file"
  chmod 600 "folder/$file"
  ln -s "folder/$file" "$file"

  for descriptor in "$full" "$unread"; do
    status=0
    "${run[@]}" "$file" 1>&"$descriptor" 2>out || status=$?
    ((status == 1)) || fail "a standard output that fails gave the status $status"
    is_kept "$file"
  done
  stops_with "absent/$file: No such file" "${run[@]}" "absent/$file"
  stops_with 'would write the same file' "${run[@]}" "$file" -log_view ":folder/$file"
  is_kept "$file"

  succeeds "${run[@]}" "$file"
  [[ -L $file && $(stat -c %a "folder/$file") == 600 && $(head -c 4 "$file") != kept ]] || fail "$(ls -l . folder)"
  is_kept "$file.partial"
  is_kept "$file.partial$1"
  local size
  size=$(stat -Lc %s "$file")
  echo kept >"$file"
  within $((size - 3)) "${run[@]}" "$file"
  prints "$file: "
  is_kept "$file"

  (umask 027 && succeeds "${run[@]}" "\${HOME}$1")
  [[ $(stat -c %a "\${HOME}$1") == 640 ]] || fail "the name must be literal, and the mode follow the umask"
  [[ -z $(find . -name '*slant-*') ]] || fail "a temporary file is left"
}

kgs=("$bin/slant-kgs" -n 8 -dt 0.1)
writes_safely .vtr "${kgs[@]}" -output
succeeds "${kgs[@]}" -t_end 0.8 -output 'a&b.vtr' -output_every 2
succeeds "${kgs[@]}" -t_end 0.4 -output 'a&b.vtr' -output_every 2
[[ $(grep -o 'timestep.*"' 'a&b.pvd' | tail -n 1) == 'timestep="0.4" file="a&#38;b_4.vtr"' ]] || fail "$(cat 'a&b.pvd')"
near "$(grep -c DataSet 'a&b.pvd')" 3 0
mkdir late_4.vtr
stops_with 'late_4.vtr: not a regular file' "${kgs[@]}" -t_end 0.4 -output late.vtr -output_every 2
[[ ! -e late_0.vtr ]] || fail "the names must be checked first"

if [[ -e $bin/slant-solve ]]; then
  awk 'BEGIN { print "%%MatrixMarket matrix coordinate real general\n99 99 99"; for (i = 1; i < 100; ++i) print i, i, 3 }' >A.mtx
  solve=("$bin/slant-solve" -f A.mtx)
  writes_safely .mtx "${solve[@]}" -solution
  writes_safely .bin "${solve[@]}" -solution
  cp A.mtx original.mtx
  ln -s ../A.mtx folder/soft.mtx
  ln A.mtx hard.mtx
  for name in A.mtx "$PWD/folder/../A.mtx" folder/soft.mtx hard.mtx; do
    stops_with '-solution would overwrite the matrix' "${solve[@]}" -solution "$name"
  done
  stops_with '-mat_view would overwrite the matrix' "${solve[@]}" -mat_view binary:A.mtx
  stops_with '-log_view would overwrite the matrix' "${solve[@]}" -log_view :A.mtx
  cmp A.mtx original.mtx || fail "the matrix has changed"
  succeeds "${solve[@]}" -solution X.MTX
  grep -q ^%%MatrixMarket X.MTX || fail "X.MTX must be Matrix Market"
  stops_with '-solution would overwrite the right-hand side' "${solve[@]}" -rhs X.MTX -solution ./X.MTX
  for name in x.mtx.gz x.csv; do stops_with 'must end in .mtx' "${solve[@]}" -solution $name; done
fi

if [[ -e $bin/slant-reactor ]]; then
  cp "$deck" deck.vtr
  reactor=("$bin/slant-reactor" -deck deck.vtr -cell_size 20)
  writes_safely .txt "${reactor[@]}" -power_csv
  stops_with '-output would overwrite the deck' "${reactor[@]}" -output deck.vtr
  ln -s o.vtr dangling.csv
  for name in o.vtr folder/../o.vtr dangling.csv; do
    stops_with '-power_csv and -output would write the same file' "${reactor[@]}" -power_csv $name -output o.vtr
  done
  echo kept >first.csv
  within 1000 "${reactor[@]}" -power_csv first.csv -output second.vtr
  prints second.vtr
  is_kept first.csv
fi

if [[ -e $bin/slant-euler ]]; then
  euler=("$bin/slant-euler" -max_steps 1)
  writes_safely .csv "${euler[@]}" -rtol 0 -surface
  writes_safely .vtu "${euler[@]}" -rtol 0 -field
  echo kept >J.bin
  stops_with '-jacobian_view would overwrite the mesh' "${euler[@]}" -mesh J.bin -jacobian_view binary:J.bin
  stops_with 'did not converge' "${euler[@]}" -jacobian_view binary:J.bin
  is_kept J.bin
  succeeds on 2 "${euler[@]}" -rtol 0 -jacobian_view binary:J.bin
  succeeds "$bin/slant-bench" -problems J.bin -solve -cases a -a_pc_type jacobi -a_ksp_max_it 1 -a_ksp_view
  prints 'bs=4'
fi
