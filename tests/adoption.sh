#!/usr/bin/env bash
# Builds the last commit outside the checkout, from a source archive and from a git URL, and uses each installation as
# a stranger would. It needs Debian's real PETSc with its tutorials, gfortran and petsc4py.
#
#   tests/adoption.sh [CMAKE_FLAG...]
#
# With the flags of an earlier build, and ccache as CMAKE_CXX_COMPILER_LAUNCHER, little is compiled again.
export SLANT_LOCATION=host MPIEXEC="mpiexec --oversubscribe" SLANT_BUILD=
checkout=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/programs/common.sh"
petsc=$(pkg-config --variable prefix petsc)

# solves_poisson COMMAND...
solves_poisson() {
  succeeds on 2 "$@" -ksp_view
  prints '^largest 0.1250$'
  for type in 'storage type: diaadaptive' 'type: tgmres' 'type: lusgs'; do prints "$type"; done
}

get_archive() { git -C "$checkout" archive --prefix slant/ HEAD | tar -x; }
get_clone() { git clone "file://$checkout" slant; }

for source in archive clone; do
  prefix=$work/$source-installed
  succeeds "get_$source"
  CCACHE_BASEDIR=$work/slant succeeds make -C slant install check PREFIX="$prefix" CMAKE_FLAGS="-DBUILD_TESTING=OFF $*"
  prints 'All passed'
  rm -rf slant
  export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
  read -ra flags < <(pkg-config --cflags --libs slant)
  plugin=$(pkg-config --variable plugin slant)
  examples=$prefix/share/slant/minimal

  succeeds mpicc -Wall -Werror "$examples/poisson.c" -o linked-c "${flags[@]}"
  succeeds mpif90 -ffree-line-length-none "$examples/poisson.F90" -o linked-fortran "${flags[@]}"
  succeeds cmake -S "$examples" -B $source-project -DCMAKE_PREFIX_PATH="$prefix"
  succeeds cmake --build $source-project
  for program in linked-{c,fortran} "$source"-project/poisson-{c,fortran}; do solves_poisson "./$program"; done
  PYTHONPATH=$petsc/lib/python3/dist-packages solves_poisson /usr/bin/python3 "$examples/poisson.py" -dll_append "$plugin"

  read -ra flags < <(pkg-config --cflags --libs petsc)
  succeeds mpicc "$petsc/share/petsc/examples/src/ksp/ksp/tutorials/ex2.c" -o ex2 "${flags[@]}"
  succeeds ./ex2 -dll_append "$plugin" -mat_type diaadaptive -ksp_type tgmres -pc_type parilut -ksp_converged_reason -ksp_view
  prints 'solve converged'
  prints 'fill reached'
  echo "$source: passed"
done
