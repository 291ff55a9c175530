#!/usr/bin/env bash
# Says what is missing and gets it: Debian packages, and fast_matrix_market's headers in the cache.
# A PETSc that PETSC_DIR or pkg-config names is left alone.
#
#   scripts/deps.sh CACHE [DEBIAN_PACKAGE...]
set -euo pipefail

cache=$1
shift
reader=fast_matrix_market-1.7.6

missing=()
need() { # package, then a command that succeeds if it is not needed
  "${@:2}" >/dev/null 2>&1 || missing+=("$1")
}
has_header() { echo "#include <$1>" | c++ -E -x c++ -; }
is_installed() { dpkg-query -W -f '${Status}' "$1" | grep 'ok installed'; }

need g++ command -v c++
need cmake command -v cmake
need pkg-config command -v pkg-config
need zlib1g-dev has_header zlib.h
need libarchive-dev has_header archive.h
need libtomlplusplus-dev has_header toml++/toml.h
need libgtest-dev has_header gtest/gtest.h
need libgmock-dev has_header gmock/gmock.h
need python3-venv python3 -c 'import ensurepip'
if [[ -z ${PETSC_DIR:-} ]] && ! { pkg-config --exists PETSc || pkg-config --exists petsc; } 2>/dev/null; then
  missing+=(libpetsc-real-dev libpetsc3.18-dev-examples openmpi-bin)
fi
for package in "$@"; do need "$package" is_installed "$package"; done

if ((${#missing[@]})); then
  echo "Missing: ${missing[*]}"
  if ! command -v apt-get >/dev/null; then
    echo "Install their equivalents with your package manager, then try again." >&2
    exit 1
  fi
  as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update
  "${as_root[@]}" apt-get install --yes --no-install-recommends ca-certificates "${missing[@]}"
fi

if [[ ! -d $cache/include/fast_matrix_market ]]; then
  echo "Missing: $reader, which slant-solve reads matrices with"
  mkdir -p "$cache/include"
  work=$(mktemp -d "$cache/download.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  python3 -m venv "$work/venv"
  "$work/venv/bin/pip" download --quiet --no-deps --no-binary "${reader%-*}" --dest "$work" "${reader/-/==}"
  tar -xzf "$work/$reader.tar.gz" -C "$work"
  mv "$work/$reader/fast_matrix_market/include/fast_matrix_market" "$cache/include/"
fi
