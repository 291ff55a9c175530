# shellcheck shell=bash disable=SC2034 # the tests use the variables
# What the tests that write their own core.toml share.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
reactor=$SLANT_BUILD/bin/slant-reactor

# has_k EXPRESSION TOLERANCE RANKS OPTION...: of core.toml.
has_k() {
  succeeds on "$3" "$reactor" -deck core.toml "${@:4}"
  near "$(value k_eff)" "$(calculate "$1")" "$2"
}
# sides WEST EAST NORTH SOUTH
sides() { printf '[boundary]\nwest = %s\neast = %s\nnorth = %s\nsouth = %s\n' "$@"; }
mirror='"reflective"' zero='"zero_flux"' vacuum='"vacuum"'

# one_group LINE...: writes core.toml, with the fuel f and these lines from [geometry] on.
one_group() {
  printf '%s\n' 'format = 1' 'groups = 1' '[materials.f]' 'diffusion = [1]' 'absorption = [0.01]' \
    'nu_fission = [0.02]' '[geometry]' "$@" >core.toml
}

# layer HEIGHT MAP
layer() { printf '[[geometry.layers]]\nheight = %s\nmap = "%s"\n' "$@"; }
# entry FILE.csv LINE COLUMN
entry() { sed -n "$2p" "$1" | cut -d, -f"$3"; }
