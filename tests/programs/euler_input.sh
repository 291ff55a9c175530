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
sed 's/^NDIME= 2/ndime= 2\nAOA_OFFSET= 2.0/' bump.su2 >offset.su2
same 2 offset.su2 -alpha -0.75
sed 's/wall/lower side/; s/farfield/open/' bump.su2 >named.su2
same 1 named.su2 -wall 'lower side' -farfield open
same 2 bump.msh -wall 1 -farfield 2
# shellcheck disable=SC2016
sed 's/^\$Nodes/$PhysicalNames\n3\n1 1 "wall"\n1 2 "farfield"\n2 3 "gas"\n$EndPhysicalNames\n&/' bump.msh >named.msh
same 1 named.msh

# Fluent's cells have no orientation.
cat >square.cas <<'END'
(2 2)
(10 (0 1 4 0 2))
(10 (1 1 4 1 2)(
0 0
1 0
1 1
0 1
))
(12 (0 1 2 0))
(13 (0 1 5 0))
(13 (3 1 1 2 2)(
1 3 2 1
))
(13 (4 2 5 3 2)(
1 2 1 0
2 3 1 0
3 4 2 0
4 1 2 0
))
(12 (2 1 2 1 1))
END
succeeds "$euler" -mesh square.cas -farfield 4
prints '^points 4 '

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
refuses_edit 's/^5 1 2 5/5 2 1 5/' 'cell 1, at \(2, 0\), is inverted'
refuses_edit 's/^2 0$/1.1 0.9/' 'cell 1, .* is inverted'
refuses_edit 's/^5 1 2 5/5 1 2 2/' 'cell 1, .* is flat'
refuses_edit 's/^9 0 1 4 3/9 0 1 3 4/' 'cell 0, .* partly inverted'
refuses_edit 's/^5 1 2 5/5 1 5 4/' 'two cells overlap'
refuses_edit 's/^5 1 2 5/10 1 2 5 4/' 'cell type 10'
refuses_edit 's/NDIME= 2/NDIME= 3/' 'not two-dimensional'
refuses_edit 's/wall/inlet/' "marker 'inlet' has no boundary condition"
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
refuses short.msh ''
sed 's/^9 2 2 3 1 2 6 5/9 2 2 3 1 2 6 2000000000/' bump.msh >range.msh
refuses range.msh 'point number'
sed 's/^6$/100000000/' bump.msh >vast.msh
refuses vast.msh 'Nodes declares 100000000 items'
{ echo 'NDIME= 2' && head -c 2M /dev/zero | tr '\0' %; } | gzip >long.su2.gz
refuses long.su2.gz 'line 2 is longer than 1 MB'
fails on 4 "$euler" -mesh bump.su2 -field flow.vtu
prints '^slant-euler: -field needs a cell on every rank'
fails on 2 "$euler" -mesh short.su2.gz
[[ $(grep -c '^slant-euler' out) == 1 ]] || fail "the error must appear once"

stops_with '-mach must be from' "$euler" -mach 0
stops_with '-alpha needs a value' "$euler" -alpha
stops_with '-refine must be at least 0' "$euler" -refine -1
stops_with 'bump.su2: the name must end in .csv' "$euler" -surface bump.su2
stops_with 'absent/flow.vtu: No such file' "$euler" -field absent/flow.vtu
