#!/usr/bin/env bash
# slant-reactor on decks as people save them, and on broken ones.
manual=$(cd "$(dirname "$0")/../../docs" && pwd)/slant-reactor.md
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
reactor=$SLANT_BUILD/bin/slant-reactor

cat >good.toml <<'EOF'
format = 1
groups = 2
chi = [1, 0]
[geometry]
column_widths = [10, 20, 20]
row_widths = [10, 20]
map = """
UO2 UO2 w
UO2 w   .
"""
[boundary]
west = "reflective"
north = "reflective"
east = "vacuum"
south = { albedo = 0.2 }
outside = "zero_flux"
[materials.UO2]
diffusion = [1.5, 0.4]
absorption = [0.01, 0.08]
nu_fission = [0, 0.135]
scattering = [[0, 0.02], [0, 0]]
[materials.w]
diffusion = [2, 0.3]
absorption = [0, 0.01]
scattering = [[0, 0.04], [0, 0]]
EOF
succeeds "$reactor" -deck good.toml -power_csv map.csv -progress 0
prints '^iteration 2, k '
grep -Eqx '[0-9.]+,,' map.csv || fail "assemblies without fuel must be empty: $(cat map.csv)"
k=$(value k_eff)

# A byte-order mark, CRLF, indents, tabs, trailing blanks, no last line break, and a remark and a gap in the map.
{ printf '\xEF\xBB\xBF' && sed 's/^UO2 UO2 w/&  # the centre\n/; s/^UO2 /  UO2\t/; s/$/ \r/; s/\n/\r\n/' good.toml | head -c -2; } >saved.toml
succeeds "$reactor" -deck saved.toml
near "$(value k_eff)" "$k" 0

# Commas in a map, capitals in a condition, and a transport correction that makes self-scatter negative.
sed 's/^UO2 UO2 w/UO2,UO2 , w,/; s/^UO2 w /UO2, w,/; s/"vacuum"/"Vacuum"/; s/\[\[0, 0.02/[[-0.1, 0.02/' good.toml >typed.toml
succeeds "$reactor" -deck typed.toml
near "$(value k_eff)" "$k" 0
# A name may hold a comma or a dot.
sed 's/materials.UO2/materials."3,1.a"/; s/UO2/3,1.a/g' good.toml >named.toml
succeeds "$reactor" -deck named.toml
near "$(value k_eff)" "$k" 0
omits warning

# A deck with transposed scattering still opens, in all its materials or in one.
sed 's/\[\[0, \(0.0[24]\)\], \[0,/[[0, 0], [\1,/' good.toml >odd.toml
fails "$reactor" -deck odd.toml # for without fast fission it has no chain reaction
prints 'warning: odd.toml:21: materials.UO2.scattering seems transposed'
sed '25s/=.*/= [[0, 0], [0.04, 0]]/' good.toml >odd.toml
succeeds "$reactor" -deck odd.toml
prints 'warning: odd.toml:25: materials.w.scattering seems transposed'

# A spectrum's rounding does not scale k-eff, and a title stays one plain line.
sed 's/^chi.*/chi = [0.991, 0]\ntitle = "a.b.c.d.e.f.g.h.i\\nk_eff 2\\u001b[2K\\u0085%s" # ........./' good.toml >titled.toml
succeeds "$reactor" -deck titled.toml
near "$(value k_eff)" "$k" 0
prints '^title a.b.c.d.e.f.g.h.i k_eff 2 \[2K %s$'

# The manual's deck, and the same with the manual's layers.
example() { awk -v wanted="$1" '/^```/ { ++fences; next } fences == 2 * wanted - 1' "$manual"; }
example 1 >manual.toml
succeeds "$reactor" -deck manual.toml -cell_size 5
prints '^cells 13 x 9$'
{ example 1 | sed '/^map/,/^"""/d; /^outside/a top = "vacuum"\nbottom = "vacuum"' && example 2; } >manual.toml
succeeds "$reactor" -deck manual.toml -cell_size 10
prints '^cells 7 x 5 x 32$'

# refuses EDIT LINE CAUSE
refuses() {
  sed "$1" good.toml >bad.toml
  stops_with "bad.toml:$2: .*$3" "$reactor" -deck bad.toml
}
refuses 's/^groups/grups/' 2 "unknown key 'grups'"
refuses 's/^nu_fission/nu_fision/' 20 "unknown key 'nu_fision' in materials.UO2"
refuses 's/^outside/top/' 16 "unknown key 'top' in boundary"
refuses 's/albedo/beta/' 15 "unknown key 'beta'"
refuses 's/^UO2 w /UO2 x /' 9 "unknown material 'x'"
refuses 's/^UO2 w /UO2 x /; s/$/\r/' 9 "unknown material 'x'"
refuses '7{N; s/\n//; s/ w/ x/}' 7 "unknown material 'x'"
refuses 's/^UO2 w   ./UO2 w/' 9 'ragged map'
refuses 's/^UO2 UO2 w/& w/' 8 'ragged map'
refuses '9d' 7 'has 1 rows, but row_widths has 2'
refuses 's/0.01, 0.08/0.01,\n-0.08/' 20 'materials.UO2.absorption is negative'
refuses 's/0, 0.04/0, -0.04/' 25 'materials.w.scattering is negative'
refuses 's/\[2, 0.3/[0, 0.3/' 23 'must be positive'
refuses 's/materials.UO2/materials.3.1/' 17 'write \[materials."3.1"\]'
refuses 's/^UO2 w /UO2,,w /' 9 'empty entry'
refuses '25a kappa_fission = [0, 1]' 26 'positive if nu_fission is, and only then'
refuses '25a nu_fission = [0, 0.1]\nkappa_fission = [0, 1]' 17 "UO2 lacks the key 'kappa_fission'"
refuses '25a discontinuity_factors = [1, 0]' 26 'must be positive'
refuses '25a discontinuity_factors.left = [1, 1]' 26 "unknown key 'left'"
refuses '25a source = [-1, 0]' 26 'source is negative'
refuses 's/0.135/nan/' 20 'finite number'
refuses 's/0.135/"0.135"/' 20 'finite number'
refuses 's/0.135/true/' 20 'finite number'
refuses 's/1.5, 0.4/1,5, 0,4/' 18 'has 4 values, but groups = 2'
refuses '25s/=.*/= [0.04]/' 25 'one array for each group'
refuses '25d' 22 "lacks the key 'scattering'"
refuses 's/^UO2 UO2/w w/; s/^UO2 w/w w/' 7 'no fuel'
refuses '/^nu_fission/d' 7 'no fuel'
refuses 's/^chi.*/chi = [1, 1]/' 3 'add up to 1'
refuses 's/^chi.*//' 17 'needs a fission spectrum'
refuses '3a buckling = -1' 4 'removal from group 1 .* negative'
refuses 's/"vacuum"/"open"/' 14 'must be "reflective"'
refuses 's/0.2 }/2 }/' 15 'at most 1'
refuses '/^outside/d' 11 "lacks the key 'outside'"
refuses 's/^format = 1/format = 2\nnovelty = 1/' 1 newer
refuses 's/^groups = 2/groups = 2.5/' 2 'whole number'
refuses 's/^groups = 2/groups 2/' 2 "expected '='"
refuses 'd' 1 'format = 1'
for key in 'a.' '"a,".' "'='."; do
  awk -v key="$key" 'BEGIN { print "format = 1"; for (i = 0; i < 50000; ++i) printf "%s", key; print "a = 1" }' >deep.toml
  stops_with 'deep.toml:2: a key has at most 8 parts' "$reactor" -deck deep.toml
done
refuses 's/^groups/"\\u001b[1Ax"/' 2 "unknown key ' \[1Ax'"
iconv -t UTF-16 good.toml >wide.toml
stops_with 'wide.toml:1: .*not UTF-8' "$reactor" -deck wide.toml
stops_with 'absent.toml: No such file' "$reactor" -deck absent.toml
stops_with 'Is a directory' "$reactor" -deck "$PWD"
stops_with '-deck FILE' "$reactor"

stops_with '-cell_size must be positive' "$reactor" -deck good.toml -cell_size 0
stops_with 'good.toml: a mesh of .* too large' "$reactor" -deck good.toml -cell_size 1e-4
stops_with 'too large' "$reactor" -deck good.toml -cell_size 1e-300
stops_with 'good.toml: a mesh of .* nodes .* too large' "$reactor" -deck good.toml -node_size 1e-4
stops_with 'big.vtr: its grid is too large' "$reactor" -deck good.toml -output_cell_size 1e-6 -output big.vtr
stops_with '-nodal_order must be from 2' "$reactor" -deck good.toml -nodal_order 9
stops_with 'nothing in this run reads -nodal_rtol' "$reactor" -deck good.toml -cell_size 5 -nodal_rtol 0.1
stops_with '-axial_csv needs a core with layers' "$reactor" -deck good.toml -axial_csv axial.csv
stops_with 'overwrite the deck' "$reactor" -deck good.toml -power_csv ./good.toml
stops_with 'absent/map.csv: No such file' "$reactor" -deck good.toml -power_csv absent/map.csv

echo kept >map.csv
stops_with 'good.toml: the solve for group 1 did not converge' "$reactor" -deck good.toml -cell_size 0.2 -ksp_max_it 1 -power_csv map.csv
stops_with 'good.toml: the eigenvalue iteration did not converge' "$reactor" -deck good.toml -eigen_max_it 2 -power_csv map.csv
[[ $(cat map.csv*) == kept ]] || fail "a failed solve must not write a map"
sed 's/0, 0.0[24]/0, 0/' good.toml >barren.toml
stops_with 'no chain reaction' "$reactor" -deck barren.toml

sed 's/^UO2 w /UO2 x /' good.toml >bad.toml
fails on 3 "$reactor" -deck bad.toml
prints_once '^slant-reactor: bad.toml:9'
