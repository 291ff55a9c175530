#!/usr/bin/env bash
# Builds a CUDA-enabled PETSc from its PyPI source package and installs it in PREFIX.
# A finished build is kept, so a second call returns at once.
#
#   [PETSC_OPT=-O3] scripts/petsc-cuda.sh PREFIX VERSION [CUDA_ARCH]
set -euo pipefail

prefix=$1 version=$2 arch=${3:-}
[[ -e $prefix/.complete ]] && exit 0

if ! command -v nvcc >/dev/null; then
  echo "nvcc is not on PATH: install the CUDA toolkit (12 or 13) first" >&2
  exit 1
fi
toolkit=$(dirname "$(dirname "$(readlink -f "$(command -v nvcc)")")")

# The installed GPU decides the architecture; without one, build for Hopper.
if [[ -z $arch ]]; then
  arch=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | head -n 1 | tr -d .) || true
  [[ $arch =~ ^[0-9]+$ ]] || arch=90
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Without a driver, configure's test programs load the toolkit's stub instead.
if ! PATH=$PATH:/sbin ldconfig -p | grep 'libcuda\.so\.1' >/dev/null; then
  mkdir "$work/driver"
  ln -s "$toolkit/lib64/stubs/libcuda.so" "$work/driver/libcuda.so.1"
  export LD_LIBRARY_PATH=$work/driver${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
fi

python3 -m venv "$work/venv"
"$work/venv/bin/pip" download --quiet --no-deps --no-binary petsc --dest "$work" "petsc==$version"
tar -xzf "$work/petsc-$version.tar.gz" -C "$work"
cd "$work/petsc-$version"

unset PETSC_DIR PETSC_ARCH MAKEFLAGS
python3 ./configure --prefix="$prefix" --with-cc=mpicc --with-cxx=mpicxx --with-fc=0 \
  --with-debugging=0 --with-x=0 --with-hwloc=0 {C,CXX,CUDA}OPTFLAGS="${PETSC_OPT:--O3}" \
  --with-cuda=1 --with-cuda-dir="$toolkit" --with-cuda-arch="$arch"
make all
make install
touch "$prefix/.complete"
