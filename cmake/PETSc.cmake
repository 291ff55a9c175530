# Finds PETSc by PETSC_DIR and PETSC_ARCH, or else on pkg-config's path, and takes its compilers.
# Include this before a language is enabled. It defines PETSc::PETSc and PETSC_HAVE_CUDA.

set(PETSC_DIR "$ENV{PETSC_DIR}" CACHE PATH "PETSc's installation or source tree; empty to ask pkg-config")
set(PETSC_ARCH "$ENV{PETSC_ARCH}" CACHE STRING "The build inside PETSc's source tree")

find_package(PkgConfig REQUIRED)
if(PETSC_DIR)
  find_file(petsc_pc NAMES PETSc.pc petsc.pc NO_CACHE NO_DEFAULT_PATH
            PATHS "${PETSC_DIR}/${PETSC_ARCH}" "${PETSC_DIR}" PATH_SUFFIXES lib/pkgconfig lib64/pkgconfig)
  if(NOT petsc_pc)
    message(FATAL_ERROR "No PETSc in PETSC_DIR=${PETSC_DIR} PETSC_ARCH=${PETSC_ARCH}: lib/pkgconfig/PETSc.pc is missing")
  endif()
  cmake_path(GET petsc_pc PARENT_PATH petsc_pc_dir)
  set(ENV{PKG_CONFIG_PATH} "${petsc_pc_dir}:$ENV{PKG_CONFIG_PATH}")
endif()
pkg_search_module(PETSC PETSc>=3.18 petsc>=3.18)
if(NOT PETSC_FOUND)
  message(FATAL_ERROR "PETSc 3.18 or later was not found. Set PETSC_DIR and PETSC_ARCH, or run `make deps`.")
endif()

# Sets `name` to a variable of PETSc.pc, as a list of words.
macro(petsc_variable name)
  pkg_get_variable(petsc_${name} ${PETSC_MODULE_NAME} ${name})
endmacro()
foreach(name ccompiler cxxcompiler fcompiler cudacompiler cudaflags_extra mpiexec prefix)
  petsc_variable(${name})
endforeach()

if(NOT CMAKE_C_COMPILER AND petsc_ccompiler)
  set(CMAKE_C_COMPILER ${petsc_ccompiler})
endif()
if(NOT CMAKE_CXX_COMPILER)
  if(NOT petsc_cxxcompiler)
    message(FATAL_ERROR "This PETSc has no C++ compiler. Pass its MPI's with -DCMAKE_CXX_COMPILER=mpicxx.")
  endif()
  set(CMAKE_CXX_COMPILER ${petsc_cxxcompiler})
endif()
enable_language(C CXX)

find_file(petsc_conf petscconf.h PATHS ${PETSC_INCLUDE_DIRS} ${petsc_prefix}/include NO_CACHE NO_DEFAULT_PATH REQUIRED)
file(STRINGS ${petsc_conf} petsc_cuda_line REGEX "define PETSC_HAVE_CUDA 1")
string(COMPARE NOTEQUAL "${petsc_cuda_line}" "" PETSC_HAVE_CUDA)

list(GET PETSC_LIBRARIES 0 petsc_library_name)
find_library(petsc_library ${petsc_library_name} HINTS ${PETSC_LIBRARY_DIRS} NO_CACHE REQUIRED)
if(petsc_library MATCHES "\\.a$")
  message(FATAL_ERROR "${petsc_library} is static, but a plugin needs PETSc as a shared library")
endif()
add_library(PETSc::PETSc SHARED IMPORTED)
set_target_properties(PETSc::PETSc PROPERTIES IMPORTED_LOCATION ${petsc_library} INTERFACE_INCLUDE_DIRECTORIES "${PETSC_INCLUDE_DIRS}")

message(STATUS "Slant: PETSc ${PETSC_VERSION} in ${petsc_prefix}")
