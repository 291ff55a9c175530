# A project of its own, to copy:  cmake -S . -B build -DCMAKE_PREFIX_PATH=SLANT_PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.23)
project(Poisson LANGUAGES C Fortran)

find_package(Slant REQUIRED)

add_executable(poisson-c poisson.c)
target_link_libraries(poisson-c PRIVATE Slant::slant)

add_executable(poisson-fortran poisson.F90)
target_link_libraries(poisson-fortran PRIVATE Slant::slant)
# PETSc's macros expand to long lines.
target_compile_options(poisson-fortran PRIVATE $<$<Fortran_COMPILER_ID:GNU>:-ffree-line-length-none>)
