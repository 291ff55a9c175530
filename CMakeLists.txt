cmake_minimum_required(VERSION 3.23)

file(STRINGS include/slant.h version REGEX "^#define SLANT_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM version REPLACE "[^0-9]" "")
list(JOIN version . version)
project(Slant VERSION ${version} LANGUAGES NONE)

option(BUILD_TESTING "Build the tests, which need GoogleTest" ON)
option(SLANT_WERROR "Treat warnings as errors" OFF)
option(SLANT_SANITIZE "Build the host code with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(SLANT_QUICK_BUILD "Optimise only loops and kernels" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

if(SKBUILD)
  include(cmake/Petsc4py.cmake)
endif()
include(cmake/PETSc.cmake)
include(cmake/Cuda.cmake)
include(cmake/Units.cmake)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_INSTALL_RPATH $ORIGIN/../lib)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

add_compile_definitions(OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow>" "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
# GCC cannot see that PetscCall() returns on an error, and takes the outputs for uninitialised.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-maybe-uninitialized>)
if(SLANT_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Werror> $<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
endif()

if(SLANT_SANITIZE)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-O1;-fsanitize=address,undefined;-fno-sanitize-recover=all>")
  add_link_options(-fsanitize=address,undefined)
endif()

if(BUILD_TESTING)
  include(cmake/Testing.cmake)
endif()

add_subdirectory(src)
if(SKBUILD)
  add_subdirectory(python)
  return()
endif()

add_subdirectory(bench)
foreach(example common check solve kgs reactor euler logistic)
  add_subdirectory(examples/${example})
endforeach()
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()

include(cmake/Package.cmake)
