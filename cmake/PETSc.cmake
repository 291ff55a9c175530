# Finds PETSc by PETSC_DIR and PETSC_ARCH, else in the active conda environment, else on pkg-config's path, and takes
# its compilers. Include this before a language is enabled. It defines PETSc::PETSc, PETSC_HAVE_CUDA and
# PETSC_HAS_REAL_DOUBLES.

set(PETSC_DIR "" CACHE PATH "PETSc's installation or source tree; empty to ask the environment")
set(PETSC_ARCH "" CACHE STRING "The build inside PETSc's source tree")

# What came from the environment follows it. It is cached, so that a build can go on in a shell that names nothing.
set(environment_DIR "$ENV{PETSC_DIR}")
set(environment_ARCH "$ENV{PETSC_ARCH}")
if(NOT environment_DIR AND DEFINED ENV{CONDA_PREFIX} AND EXISTS "$ENV{CONDA_PREFIX}/include/petscconf.h")
  set(environment_DIR "$ENV{CONDA_PREFIX}")
endif()
foreach(part DIR ARCH)
  if(environment_${part} AND (NOT PETSC_${part} OR PETSC_${part} STREQUAL "${slant_environment_${part}}"))
    set_property(CACHE PETSC_${part} PROPERTY VALUE "${environment_${part}}")
    set(slant_environment_${part} "${environment_${part}}" CACHE INTERNAL "")
  endif()
endforeach()

find_package(PkgConfig REQUIRED)
set(petsc_modules PETSc>=3.18 petsc>=3.18)
if(PETSC_DIR)
  find_file(petsc_pc NAMES PETSc.pc petsc.pc NO_CACHE NO_DEFAULT_PATH
            PATHS "${PETSC_DIR}/${PETSC_ARCH}" "${PETSC_DIR}" PATH_SUFFIXES lib/pkgconfig lib64/pkgconfig)
  if(NOT petsc_pc)
    message(FATAL_ERROR "No PETSc in PETSC_DIR=${PETSC_DIR} PETSC_ARCH=${PETSC_ARCH}: lib/pkgconfig/PETSc.pc is missing")
  endif()
  cmake_path(GET petsc_pc PARENT_PATH petsc_pc_dir)
  cmake_path(GET petsc_pc STEM petsc_module)
  set(ENV{PKG_CONFIG_PATH} "${petsc_pc_dir}:$ENV{PKG_CONFIG_PATH}")
  set(petsc_modules ${petsc_module}>=3.18)
  # An older PETSc from pip, such as 3.23, still names the folder in which it was built.
  file(STRINGS ${petsc_pc} stated_prefix REGEX "^prefix=/")
  string(REPLACE "prefix=" "" stated_prefix "${stated_prefix}")
  if(stated_prefix AND NOT EXISTS "${stated_prefix}")
    list(APPEND PKG_CONFIG_ARGN "--define-variable=prefix=${PETSC_DIR}")
  endif()
endif()
unset(PETSC_FOUND CACHE) # or pkg-config is not asked again
pkg_search_module(PETSC ${petsc_modules})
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

# A bare name means the wrapper of this PETSc's own MPI, if it has one.
foreach(name ccompiler cxxcompiler fcompiler)
  if(petsc_${name} AND EXISTS "${petsc_prefix}/bin/${petsc_${name}}")
    set(petsc_${name} "${petsc_prefix}/bin/${petsc_${name}}")
  endif()
endforeach()

find_file(petsc_conf petscconf.h PATHS ${PETSC_INCLUDE_DIRS} ${petsc_prefix}/include NO_CACHE NO_DEFAULT_PATH REQUIRED)
file(STRINGS ${petsc_conf} petsc_cuda_line REGEX "define PETSC_HAVE_CUDA 1")
string(COMPARE NOTEQUAL "${petsc_cuda_line}" "" PETSC_HAVE_CUDA)
file(STRINGS ${petsc_conf} petsc_other_scalars REGEX "define PETSC_USE_(COMPLEX|REAL_SINGLE|REAL___FLOAT128|REAL___FP16) 1")
string(COMPARE EQUAL "${petsc_other_scalars}" "" PETSC_HAS_REAL_DOUBLES)

# A build folder can change its PETSc, but CMake cannot change its compilers.
set(petsc_toolchain "${petsc_cxxcompiler} ${petsc_cudacompiler}")
if(DEFINED slant_petsc_conf AND NOT slant_petsc_conf STREQUAL petsc_conf)
  if(NOT slant_petsc_toolchain STREQUAL petsc_toolchain)
    message(FATAL_ERROR "The PETSc in ${petsc_prefix} needs other compilers than the one that ${PROJECT_BINARY_DIR} was "
                        "configured for. Remove that folder, or use another.")
  endif()
  unset(PETSC_TUTORIALS CACHE)
endif()
set(slant_petsc_conf "${petsc_conf}" CACHE INTERNAL "")
set(slant_petsc_toolchain "${petsc_toolchain}" CACHE INTERNAL "")

# conda's MPI wrappers work only with conda's compilers. Without those, the system's are given the wrappers' flags.
if(NOT DEFINED slant_uses_petscs_compilers)
  execute_process(COMMAND "${petsc_cxxcompiler}" --version RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  string(COMPARE EQUAL "${status}" 0 compiler_works)
  set(slant_uses_petscs_compilers ${compiler_works} CACHE INTERNAL "")
endif()
if(slant_uses_petscs_compilers AND NOT CMAKE_C_COMPILER)
  set(CMAKE_C_COMPILER ${petsc_ccompiler})
endif()
if(slant_uses_petscs_compilers AND NOT CMAKE_CXX_COMPILER)
  set(CMAKE_CXX_COMPILER ${petsc_cxxcompiler})
endif()
enable_language(C CXX)

list(GET PETSC_LIBRARIES 0 petsc_library_name)
find_library(petsc_library ${petsc_library_name} PATHS ${PETSC_LIBRARY_DIRS} NO_CACHE NO_DEFAULT_PATH)
find_library(petsc_library ${petsc_library_name} NO_CACHE REQUIRED) # pkg-config leaves out the system's folders
if(petsc_library MATCHES "\\.a$")
  message(FATAL_ERROR "${petsc_library} is static, but a plugin needs PETSc as a shared library")
endif()
add_library(PETSc::PETSc SHARED IMPORTED)
set_target_properties(PETSc::PETSc PROPERTIES IMPORTED_LOCATION ${petsc_library} INTERFACE_INCLUDE_DIRECTORIES "${PETSC_INCLUDE_DIRS}")
file(STRINGS ${petsc_conf} petsc_is_serial REGEX "define PETSC_HAVE_MPIUNI 1")
if(NOT slant_uses_petscs_compilers AND NOT petsc_is_serial)
  set(MPI_C_COMPILER "${petsc_ccompiler}" CACHE FILEPATH "")
  find_package(MPI REQUIRED COMPONENTS C)
  target_link_libraries(PETSc::PETSc INTERFACE MPI::MPI_C)
endif()

message(STATUS "Slant: PETSc ${PETSC_VERSION} in ${petsc_prefix}")
