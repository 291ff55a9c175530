#!/usr/bin/env bash
# slant-euler on meshes as people save them, on broken ones, and with bad options.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
euler=$SLANT_BUILD/bin/slant-euler

# A channel with a bump: a quadrilateral and two triangles.
cat >bump.su2 <<'END'
NDIME= 2
NELEM= 3
9 0 1 4 3
5 1 2 5
5 1 5 4
NPOIN= 6
0 0
1 0.1
2 0
0 1
1 1
2 1
NMARK= 2
MARKER_TAG= wall
MARKER_ELEMS= 2
3 0 1
3 1 2
MARKER_TAG= farfield
MARKER_ELEMS= 4
3 2 5
3 5 4
3 4 3
3 3 0
END
cat >bump.msh <<'END'
$MeshFormat
2.2 0 8
$EndMeshFormat
$Nodes
6
1 0 0 0
2 1 0.1 0
3 2 0 0
4 0 1 0
5 1 1 0
6 2 1 0
$EndNodes
$Elements
9
1 1 2 1 1 1 2
2 1 2 1 1 2 3
3 1 2 2 2 3 6
4 1 2 2 2 6 5
5 1 2 2 2 5 4
6 1 2 2 2 4 1
7 3 2 3 1 1 2 5 4
8 2 2 3 1 2 3 6
9 2 2 3 1 2 6 5
$EndElements
END

flow=(-mach 0.5 -refine 1 -rtol 1e-10)
succeeds "$euler" -mesh bump.su2 "${flow[@]}"
prints '^points 15 unknowns 60 '
lift=$(value CL) drag=$(value CD)

# same RANKS FILE OPTION...
same() {
  succeeds on "$1" "$euler" -mesh "$2" "${flow[@]}" "${@:3}"
  near "$(value CL)" "$lift" 2e-8
  near "$(value CD)" "$drag" 2e-8
}
gzip -k bump.su2
same 1 bump.su2.gz
same 4 bump.su2 -surface wall.csv # a rank has no cell
[[ $(cut -d, -f1-3 wall.csv | paste -sd' ') == 'curve,x,y 0,0,0 0,0.5,0.05 0,1,0.1 0,1.5,0.05 0,2,0' ]] || fail "$(cat wall.csv)"
{ printf '\xEF\xBB\xBF%% a comment\n\n' && sed 's/^1 0.1$/+1.0E+00 .1 7/; s/= /=/; s/wall/WALL/; s/ /\t /; s/$/ \r/' bump.su2; } >'as saved.SU2'
same 1 'as saved.SU2'
tr '\n' '\r' <bump.su2 >old-mac.su2
same 1 old-mac.su2
{ sed -n '1p; 6,12p' bump.su2 && sed -n '2,5p; 13,$p' bump.su2 && echo 'FFD_NBOX= 1'; } >points-first.su2
same 1 points-first.su2
sed 's/^9 0 1 4 3/9 3 4 1 0/; s/^5 1 \(.\) \(.\)/5 1 \2 \1/; s/NPOIN= 6/NPOIN= 7/; s/^2 1$/2 1\n9 9/' bump.su2 >clockwise.su2
same 1 clockwise.su2
sed 's/^5 1 2 5/5 2 1 5/; s/^5 1 5 4/9 1 5 5 4/; s/^NPOIN.*/# the points\n& 6/; 1i A bump' bump.su2 >mixed.txt
same 1 mixed.txt
{ sed 's/NMARK= 2/NMARK= 5/' bump.su2 && printf 'MARKER_TAG= %s\nMARKER_ELEMS= %b\n' unused 0 within '1\n3 1 4' '=1,"up"' '1\n3 0 1'; } >more-markers.su2
same 1 more-markers.su2
prints "^wall '=1,\"up\"' lift "
sed 's/wall/=1;"up"/' bump.su2 >formula.su2
same 1 formula.su2 -wall '=1;"up"' -surface wall.csv
[[ $(tail -n 1 wall.csv) == *",\"'=1;\"\"up\"\"\"" ]] || fail "$(cat wall.csv)"
sed 's/^NDIME= 2/ndime= 2\nAOA_OFFSET= 2.0/' bump.su2 >offset.su2
same 2 offset.su2 -alpha -0.75
sed 's/wall/lower side/; s/farfield/open/' bump.su2 >named.su2
same 1 named.su2 -wall 'lower side' -farfield open
same 2 bump.msh -wall 1 -farfield 2
# shellcheck disable=SC2016
sed 's/^\$Nodes/$PhysicalNames\n3\n1 1 "wall"\n1 2 "farfield"\n2 3 "gas"\n$EndPhysicalNames\n&/' bump.msh >named.msh
same 1 named.msh
sed 's/^\([12]\) 1 2 1 1 /\1 1 2 1 2 /; s/$/\r/' named.msh | gzip >curves.msh.gz # the wall's curve has the far field's number
same 1 curves.msh.gz

# words FORMAT NUMBER...: little-endian numbers of that many bytes. Doubles are given by their bits.
words() {
  local number byte
  for number in "${@:2}"; do
    for ((byte = 0; byte < $1; ++byte)); do printf '%b' "\\x$(printf %x $((number >> 8 * byte & 255)))"; done
  done
}
one=0x3FF0000000000000 two=0x4000000000000000 tenth=0x3FB999999999999A
# gmsh41 IS_BINARY: the bump, with the functions `int`, `size` and `real` for its numbers.
gmsh41() {
  printf '$%s\n4.1 %s 8\n' MeshFormat "$1" && if (($1)); then int 1; fi
  printf '\n$%s\n' EndMeshFormat Entities && size 0 2 0 0
  int 7 && real 0 0 0 0 0 0 && size 1 && int 1 && size 0
  int 1 && real 0 0 0 0 0 0 && size 1 && int -2 && size 0
  printf '\n$%s\n' EndEntities Nodes && size 1 6 1 60 && int 2 1 0 && size 6 1 2 3 4 5 60
  if (($1)); then real 0 0 0 $one $tenth 0 $two 0 0 0 $one 0 $one $one 0 $two $one 0; else real 0 0 0 1 0.1 0 2 0 0 0 1 0 1 1 0 2 1 0; fi
  printf '\n$%s\n' EndNodes Elements && size 4 9 1 9
  int 1 7 1 && size 2 1 1 2 2 2 3
  int 1 1 1 && size 4 3 3 60 4 60 5 5 5 4 6 4 1
  int 2 1 3 && size 1 7 1 2 5 4
  int 2 1 2 && size 2 8 2 3 60 9 2 60 5
  printf '\n$%s\n' EndElements
}
int() { echo "$@"; } && size() { echo "$@"; } && real() { echo "$@"; }
gmsh41 0 >text.msh
int() { words 4 "$@"; } && size() { words 8 "$@"; } && real() { words 8 "$@"; }
gmsh41 1 >binary.msh
for file in text.msh binary.msh; do same 1 $file -wall 1 -farfield 2; done

# Fluent lists the edges, in hexadecimal, with the cell on either side.
cat >bump.cas <<'END'
(0 "A bump :-)")
(2 2)
(10 (0 1 6 0 2))
(10 (1 4 6 1 2)(0 1 1 1 2 1))
(10 (2 1 3 1 2)(
0 0
1 0.1
2 0
))
(12 (2 1 3 1 0)(3 1 1))
(13 (3 1 2 2 0)(
2 2 5 1 3
2 2 6 3 2
))
(13 (a 3 4 3 2)(1 2 1 0 2 3 2 0))
(13 (b 5 8 9 2)(3 6 2 0 5 6 0 3 5 4 1 0 4 1 1 0))
(45 (10 wall floor)())
(45 (11 pressure-far-field sky)())
END
same 1 bump.cas
prints "^forces_on 'floor'$"
{ sed '/^(10 (1 4/d; /^(12/d; /^(45/d' bump.cas && printf '(3010 (1 4 6 1 2)(' && real 0 $one $one $one $two $one &&
  printf ')End of Binary Section 3010)\n(2012 (2 1 3 1 0)(' && int 3 1 1 && echo ')End of Binary Section 2012)'; } >fluent.msh
same 1 fluent.msh -wall 10 -farfield 11

# refuses FILE CAUSE OPTION...
refuses() { stops_with "$1.*$2" "$euler" -mesh "$1" "${@:3}"; }
# refuses_edit SED_SCRIPT CAUSE
refuses_edit() {
  sed "$1" bump.su2 >edited.su2
  refuses edited.su2 "$2"
}
for lines in 0 4 9 12 17 22; do refuses_edit "$((lines + 1)),\$d" truncated; done
refuses_edit 's/^5 1 2 5/5 1 2/' 'line 4: truncated'
refuses_edit 's/NELEM= 3/NELEM= 2000000000/' 'truncated after 3 of 2000000000 cells'
refuses_edit 's/^5 1 2 5/5 1 2 6/' 'line 4: point number 6 is out of range'
refuses_edit 's/^3 3 0/3 -1 0/' "line 23: '-1' is not a point number"
refuses_edit 's/^1 0.1/1 0,1/' "line 8: '0,1' is not a coordinate"
refuses_edit 's/^1 0.1/1 nan/' "'nan' is not a coordinate"
refuses_edit 's/NELEM= 3/NELEM= 2/' "line 5: expected .*, but found '5 1 5 4'"
refuses_edit 's/^2 0$/1.1 0.9/' 'two cells overlap at .*; one is inverted'
refuses_edit 's/^5 1 2 5/5 1 2 2/' 'cell 1, .* is flat'
refuses_edit 's/^9 0 1 4 3/9 0 1 3 4/' 'cell 0, .* partly inverted'
refuses_edit 's/^5 1 2 5/5 1 5 4/' 'two cells overlap'
refuses_edit 's/^5 1 2 5/10 1 2 5 4/' 'cell type 10'
refuses_edit 's/NDIME= 2/NDIME= 3/' 'not two-dimensional'
refuses_edit 's/wall/side/' "marker 'side' has no boundary condition"
refuses_edit 's/^3 3 0/3 1 4/' 'is not on the boundary'
refuses_edit 's/^3 3 0/3 4 3/' 'in no marker'
refuses_edit 's/^3 3 0/3 0 1/' 'both a wall and a far field'
head -c 60 bump.su2.gz >short.su2.gz
refuses short.su2.gz truncated
refuses absent.su2 'No such file'
refuses absent.msh 'No such file'
refuses bump.su2 "no marker 'wing'; the mesh has 'wall', 'farfield'" -wall wing
refuses bump.su2 'no marker is a far field' -wall farfield
refuses bump.su2 'too large' -refine 20
refuses bump.msh "marker '1' has no boundary condition"
head -n 18 bump.msh >short.msh
refuses short.msh truncated
sed 's/^9 2 2 3 1 2 6 5/9 2 2 3 1 2 6 2000000000/' bump.msh >range.msh
refuses range.msh 'point number'
sed 's/^6$/100000000/' bump.msh >vast.msh
refuses vast.msh 'line 12: truncated'
sed 's/^5 1 1 0/5 1 1 0.5/' named.msh >bent.msh
refuses bent.msh 'not two-dimensional'
head -c 500 binary.msh >short.msh
refuses short.msh 'truncated'
sed 's/^2 2 6 3 2/2 1 6 3 2/' bump.cas >open.cas
refuses open.cas 'the sides of cell 2 do not close'
{ echo 'NDIME= 2' && head -c 2M /dev/zero | tr '\0' %; } | gzip >long.su2.gz
refuses long.su2.gz 'line 2 is longer than 1 MB'
fails on 4 "$euler" -mesh bump.su2 -field flow.vtu
prints '^slant-euler: -field needs a cell on every rank'
fails on 2 "$euler" -mesh short.su2.gz
prints_once '^slant-euler'

stops_with '-mach must be from' "$euler" -mach 0
stops_with '-alpha needs a value' "$euler" -alpha
stops_with '-refine must be at least 0' "$euler" -refine -1
stops_with 'bump.su2: the name must end in .csv' "$euler" -surface bump.su2
stops_with 'absent/flow.vtu: No such file' "$euler" -field absent/flow.vtu
