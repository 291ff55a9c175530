find_package(GTest REQUIRED)

# petsc/ tests the library through PETSc.
add_executable(slant-tests)
slant_unit(slant-tests matrices GLUE
    petsc/bdia_test.cpp petsc/main.cpp petsc/mat_arrays_test.cpp petsc/mat_changes_test.cpp petsc/mat_dense_test.cpp
    petsc/mat_derived_test.cpp petsc/mat_layouts_test.cpp petsc/mat_petsc_test.cpp petsc/mat_products_test.cpp
    petsc/random_test.cpp)
target_sources(slant-tests PRIVATE petsc/support.cpp)
set(solver_tests
    petsc/bicgstab_test.cpp petsc/cg_test.cpp petsc/krylov_test.cpp petsc/lusgs_test.cpp petsc/parilut_test.cpp
    petsc/pc_petsc_test.cpp petsc/precision_test.cpp petsc/soundness_test.cpp petsc/tgmres_test.cpp petsc/waves_test.cpp)
if(TARGET slant_files)
  list(APPEND solver_tests petsc/collection_test.cpp)
  target_link_libraries(slant-tests PRIVATE slant_files)
endif()
slant_unit(slant-tests solvers GLUE ${solver_tests})
slant_unit(slant-tests multigrid GLUE petsc/amg_petsc_test.cpp petsc/amg_ranks_test.cpp petsc/amg_test.cpp petsc/amg_traps_test.cpp)
slant_unit(slant-tests automatic GLUE petsc/auto_choice_test.cpp petsc/auto_petsc_test.cpp)
target_link_libraries(slant-tests PRIVATE slant slant_problems GTest::gtest)
target_compile_definitions(slant-tests PRIVATE SLANT_SANITIZE=$<BOOL:${SLANT_SANITIZE}>)

# unit/ tests plans and kernels alone. It links an archive, and so only the objects that it uses.
add_library(slant_internals STATIC)
target_link_libraries(slant_internals PUBLIC slant_objects)
add_executable(slant-unit-tests)
slant_unit(slant-unit-tests unit HOST
    unit/main.cpp unit/matching_test.cpp unit/multigrid_parts_test.cpp unit/operator_test.cpp unit/parilut_phases_test.cpp
    unit/shared_grid_test.cpp unit/sliced_test.cpp)
target_link_libraries(slant-unit-tests PRIVATE slant_internals GTest::gtest)
target_include_directories(slant-unit-tests PRIVATE ${PROJECT_SOURCE_DIR}/bench)
slant_test(unit NEEDS_ONLY_SLANTS_CUDA slant-unit-tests --gtest_brief=1)

# Their time goes to the library, and they build several times sooner this way.
target_compile_options(slant-tests PRIVATE -O0 -fno-sanitize=all)
set_source_files_properties(petsc/support.cpp PROPERTIES COMPILE_OPTIONS -O2) # but it walks over whole vectors
target_compile_options(slant-unit-tests PRIVATE -O1 -fno-sanitize=all)

# programs/ runs whole programs. This one only starts PETSc, which loads plugins.
add_executable(empty-program programs/empty.c)
target_link_libraries(empty-program PRIVATE PETSc::PETSc)
set_target_properties(empty-program PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# release/ follows the manual of the last release.
add_executable(release-program release/program.c)
target_link_libraries(release-program PRIVATE slant m)

# What the tests of the library need, without the applications.
add_custom_target(core-tests)
add_dependencies(core-tests slant-tests slant-unit-tests slant-bench empty-program)
if(TARGET slant-solve)
  add_dependencies(core-tests slant-solve)
endif()

include(tutorials.cmake)

slant_test(MatLayouts slant-tests --gtest_brief=1 --gtest_filter=MatLayouts.*:MatMemory.*:MatLimits.*)

set(suites MatProducts MatChanges MatArrays MatDense MatDerived MatInPetsc Bdia Tgmres Krylov Cg Bicgstab Lusgs Parilut
           PcInPetsc AmgInPetsc Precision Soundness Random)
if(petsc_other_scalars MATCHES COMPLEX)
  list(APPEND suites Waves)
endif()
if(TARGET slant_files)
  list(APPEND suites Collection)
endif()
foreach(suite ${suites})
  foreach(ranks 1 2 3)
    slant_test(${suite}.${ranks} RANKS ${ranks} ${MPIEXEC} -n ${ranks} $<TARGET_FILE:slant-tests> --gtest_brief=1 --gtest_filter=${suite}.*)
  endforeach()
endforeach()

foreach(ranks 1 2 3)
  slant_test(Auto.${ranks} NEEDS_ONLY_SLANTS_CUDA RANKS ${ranks} ${MPIEXEC} -n ${ranks} $<TARGET_FILE:slant-tests> --gtest_brief=1
      --gtest_filter=Auto.*:AutoInPetsc.*)
endforeach()

foreach(ranks 1 2 3 4)
  slant_test(Amg.${ranks} RANKS ${ranks} ${MPIEXEC} -n ${ranks} $<TARGET_FILE:slant-tests> --gtest_brief=1
      --gtest_filter=Amg.*:AmgTraps.*:AmgRanks.*)
endforeach()

foreach(script check compare loading options recipes release solve summary tables)
  slant_test(${script} bash ${CMAKE_CURRENT_SOURCE_DIR}/programs/${script}.sh)
endforeach()
slant_test(ranks RANKS 4 bash ${CMAKE_CURRENT_SOURCE_DIR}/programs/ranks.sh)
slant_test(install bash ${CMAKE_CURRENT_SOURCE_DIR}/programs/install.sh ${CMAKE_COMMAND})
foreach(ranks 1 4)
  slant_test(multigrid.${ranks} RANKS ${ranks} bash ${CMAKE_CURRENT_SOURCE_DIR}/programs/multigrid.sh ${ranks})
  foreach(types "diaadaptive;gmres" "bdia;tgmres" "diaadaptive;slantbcgs")
    list(JOIN types . name)
    slant_test(tutorials.${name}.${ranks} RANKS ${ranks} bash ${CMAKE_CURRENT_SOURCE_DIR}/programs/tutorials.sh ${ranks} ${types})
  endforeach()
endforeach()
foreach(ranks 1 3)
  slant_test(one_option.${ranks} NEEDS_ONLY_SLANTS_CUDA RANKS ${ranks} bash ${CMAKE_CURRENT_SOURCE_DIR}/programs/one_option.sh ${ranks})
endforeach()
