#!/usr/bin/env bash
# Installs the last commit with pip, from a git URL, in an environment that has Debian's petsc4py, slepc4py and SciPy.
# Then it runs the package's tests.
#
#   tests/python.sh [CMAKE_FLAG...]
#
# With the flags of an earlier build, and ccache as CMAKE_CXX_COMPILER_LAUNCHER, little is compiled again.
set -euo pipefail
checkout=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

/usr/bin/python3 -m venv --system-site-packages "$work/venv"
packages=("$work"/venv/lib/python3*/site-packages)
printf '%s\n' /usr/lib/{petsc,slepc}dir/*3.18/*-real/lib/python3/dist-packages >"${packages[0]}/petsc.pth"
TMPDIR=$work CCACHE_BASEDIR=$work CMAKE_ARGS="$*" SKBUILD_BUILD_DIR=build \
  "$work/venv/bin/pip" install --quiet --no-cache-dir pytest "git+file://$checkout"
"$work/venv/bin/pytest" --quiet -p no:cacheprovider -rs "$checkout/tests/python"
