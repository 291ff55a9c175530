#!/usr/bin/env bash
# slant-check passes a sound installation, and notices a solve that is not accurate.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
check=$SLANT_BUILD/bin/slant-check

succeeds "$check"
prints 'Release Version 3\.'
prints '^Copy: [0-9.]+ GB/s'
if [[ $SLANT_LOCATION == gpu ]]; then prints '^GPU: NVIDIA'; else prints '^GPU: none'; fi
if [[ $SLANT_LOCATION == gpu ]]; then prints 'slant can use the GPU'; else prints 'slant stays on the host: .'; fi
[[ $(grep -c ' passed$' out) == 10 ]] || fail "nine types and the whole must pass"

PETSC_OPTIONS+=' -ksp_type gmres -pc_type none -mat_type aij' succeeds "$check" -ksp_view
for type in slant diaadaptive bdia tgmres slantcg slantbcgs lusgs parilut slantamg; do prints "type: $type$"; done

fails "$check" -ksp_max_it 2
prints '^slant-check: 9 types failed'
