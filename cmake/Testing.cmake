# How the tests of the library and of the examples are run.
enable_testing()

set(SLANT_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH "Folder with matrices/ and meshes/; tests that need it skip without it")
set(MPIEXEC "${petsc_mpiexec}" CACHE STRING "Starts MPI programs")
if(NOT MPIEXEC)
  set(MPIEXEC mpiexec)
endif()
list(JOIN MPIEXEC " " mpiexec_words)

# Adds a test for the host and, in a CUDA build, one for the GPU, which skips without one. Ranks that wait for
# each other spin, so a test with several takes as many of ctest's processors.
function(slant_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test NEEDS_ONLY_SLANTS_CUDA RANKS "")
  if(NOT test_RANKS)
    set(test_RANKS 1)
  endif()
  set(locations host)
  if(PETSC_HAVE_CUDA OR (SLANT_CUDA AND test_NEEDS_ONLY_SLANTS_CUDA))
    list(APPEND locations gpu)
  endif()
  set(options_host "-device_enable none")
  set(options_gpu "-needs_gpu")
  foreach(location ${locations})
    add_test(NAME ${location}.${name} COMMAND ${test_UNPARSED_ARGUMENTS})
    set(environment
        "PETSC_OPTIONS=-use_gpu_aware_mpi 0 -options_left 0 ${options_${location}}"
        "SLANT_LOCATION=${location}" "SLANT_BUILD=${PROJECT_BINARY_DIR}" "SLANT_DATA=${SLANT_DATA}" "MPIEXEC=${mpiexec_words}"
        OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
        OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
        PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMP_NUM_THREADS=1
        "OMPI_MCA_orte_tmpdir_base=${PROJECT_BINARY_DIR}/mpi/${location}.${name}" # or a process that ends removes another's
        OMPI_MCA_pml=ob1 OMPI_MCA_btl=^openib,ofi,uct OMPI_MCA_ess_singleton_isolated=1) # spares the search for networks
    set_tests_properties(${location}.${name} PROPERTIES
        ENVIRONMENT "${environment}" PROCESSORS ${test_RANKS} SKIP_RETURN_CODE 77 TIMEOUT 300 LABELS ${location})
  endforeach()
endfunction()
