#!/usr/bin/env bash
# A table of the benchmarks runs after one that failed, and takes none of that one's files for a problem.
run=$(cd "$(dirname "$0")/../../bench" && pwd)/run.sh
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
skip_without "$SLANT_BUILD/bin/slant-solve"
ln -s "$SLANT_BUILD/bin" bin
mkdir matrices
printf '%s\n' '%%MatrixMarket matrix coordinate real general' '2 2 3' '1 1 2' '1 2 1' '2 2 3' | gzip >matrices/small.mtx.gz

SLANT_DATA=$PWD SLANT_LIMIT=0.001 SLANT_PYTHON=false fails "$run" . comparison parilut-collection
prints '^\| small \| parilut \|'
prints '^these tables failed: comparison$'
