#!/usr/bin/env bash
# The docs and -help must list the same options for each type, with the same defaults.
docs=$(realpath "$(dirname "$0")/../../docs")
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
solve=$SLANT_BUILD/bin/slant-solve
skip_without "$solve"

printf '%%%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 2\n' >one.mtx
normalise() { awk '{ print $1, $2 ~ /^-?[0-9]/ ? $2 + 0 : tolower($2) }' | sort -u; }

for pair in mat:diaadaptive mat:bdia ksp:slant ksp:tgmres pc:lusgs pc:parilut pc:slantamg; do
  class=${pair%:*} type=${pair#*:}
  succeeds "$solve" -f one.mtx "-${class}_type" "$type" -help
  sed -En "s/^ *(-${class}_${type}_\w+):? <(now )?([^ >]+).*/\1 \3/p" out | normalise >help
  sed -En "s/^\| \`(-${class}_${type}_\w+)[^\`]*\` \| \`([^\`]+)\`.*/\1 \2/p" "$docs/$type.md" | normalise >documented
  [[ -s help ]] || fail "-help shows no option of $type"
  diff documented help >out || fail "docs/$type.md and -help disagree"
done
