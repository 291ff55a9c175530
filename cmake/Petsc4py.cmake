# For `pip install`: names the PETSc of the installed petsc4py. Include this before PETSc.cmake.

# pip hides the installed packages from a build by environment variables, which -E ignores.
foreach(flag "" -E)
  execute_process(
      COMMAND ${Python_EXECUTABLE} ${flag} -c "import petsc4py; print('{PETSC_DIR};{PETSC_ARCH}'.format(**petsc4py.get_config()))"
      RESULT_VARIABLE status OUTPUT_VARIABLE petsc4py_config OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(status EQUAL 0)
    break()
  endif()
endforeach()
if(NOT status EQUAL 0)
  message(FATAL_ERROR "Slant is built for the PETSc of petsc4py, which ${Python_EXECUTABLE} does not find. Install petsc4py "
                      "first. If it is on PYTHONPATH, or the installer is not pip, install scikit-build-core and "
                      "give --no-build-isolation.")
endif()

list(POP_FRONT petsc4py_config folder architectures)
# One petsc4py can serve several builds in a source tree. It takes the one that the environment names, or the first.
string(REPLACE ":" ";" architectures "${architectures}")
if(NOT "$ENV{PETSC_ARCH}" IN_LIST architectures)
  list(POP_FRONT architectures first_architecture)
  set(ENV{PETSC_ARCH} "${first_architecture}")
endif()
set(ENV{PETSC_DIR} "${folder}")
