#!/usr/bin/env bash
# Each command of docs/recipes.md must use all that it names, and converge in few iterations.
page=$(realpath "$(dirname "$0")/../../docs/recipes.md")
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
skip_without "$SLANT_BUILD/tutorials/ksp/ex45"

count=0
# shellcheck disable=SC2016,SC2162 # backticks fence the commands, and backslashes continue them
while read -a command; do
  succeeds "$SLANT_BUILD/tutorials/${command[0]}" "${command[@]:1}" -dll_append "$library" \
    -{,stokes_,tao_nls_,tao_bnk_}ksp_converged_reason -tao_converged_reason </dev/null
  prints 'Linear .*solve converged'
  omits 'did not converge|never used|Linear .* iterations ([3-9][0-9]|[0-9]{3})'
  ((++count))
done < <(sed -n '/^```sh/,/^```$/{/^```/!p}' "$page")
((count)) || fail "the page has no commands"
