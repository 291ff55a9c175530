find_package(GTest REQUIRED)

add_executable(slant-tests
    bdia_test.cpp
    lusgs_test.cpp
    main.cpp
    mat_changes_test.cpp
    mat_layouts_test.cpp
    mat_petsc_test.cpp
    mat_products_test.cpp
    parilut_test.cpp
    pc_petsc_test.cpp
    random_test.cpp
    support.cpp
    tgmres_test.cpp)
target_link_libraries(slant-tests PRIVATE slant slant_problems GTest::gtest)
target_compile_options(slant-tests PRIVATE -O1) # builds in half the time
if(TARGET slant_files)
  target_sources(slant-tests PRIVATE collection_test.cpp)
  target_link_libraries(slant-tests PRIVATE slant_files)
endif()

# As an archive, so that only the objects that the tests use are linked.
add_library(slant_internals STATIC)
target_link_libraries(slant_internals PUBLIC slant_objects)
add_executable(slant-phase-tests parilut_phases_test.cpp)
target_link_libraries(slant-phase-tests PRIVATE slant_internals slant_problems GTest::gtest)
target_compile_options(slant-phase-tests PRIVATE -O1)
slant_test(ParilutPhases slant-phase-tests --gtest_brief=1)

# PETSc's tutorials, unmodified, where its installation has them.
find_path(PETSC_TUTORIALS ksp/ksp/tutorials/ex45.c NO_DEFAULT_PATH PATHS ${PETSC_DIR} ${petsc_prefix} PATH_SUFFIXES share/petsc/examples/src src)
if(PETSC_TUTORIALS)
  foreach(tutorial ksp/ksp/tutorials/ex2 ksp/ksp/tutorials/ex45 snes/tutorials/ex19 ts/tutorials/advection-diffusion-reaction/ex5)
    cmake_path(GET tutorial FILENAME name)
    set(sources ${PETSC_TUTORIALS}/${tutorial}.c)
    if(name STREQUAL ex5)
      list(APPEND sources ${PETSC_TUTORIALS}/ts/tutorials/advection-diffusion-reaction/reaction_diffusion.c)
    endif()
    add_executable(${name} ${sources})
    target_link_libraries(${name} PRIVATE PETSc::PETSc m)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tutorials EXPORT_COMPILE_COMMANDS OFF)
  endforeach()
endif()

foreach(suite MatProducts MatLayouts MatChanges MatInPetsc Bdia Tgmres Lusgs Parilut PcInPetsc Random Collection)
  set(filter ${suite}.*)
  if(suite STREQUAL MatLayouts)
    slant_test(${suite} slant-tests --gtest_brief=1 --gtest_filter=${filter}:MatMemory.*:MatLimits.*)
    continue()
  endif()
  foreach(ranks 1 2 3)
    slant_test(${suite}.${ranks} ${MPIEXEC} -n ${ranks} $<TARGET_FILE:slant-tests> --gtest_brief=1 --gtest_filter=${filter})
  endforeach()
endforeach()

foreach(script check compare loading options ranks solve)
  slant_test(${script} bash ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh)
endforeach()
slant_test(install bash ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${CMAKE_COMMAND})
foreach(ranks 1 4)
  foreach(types "diaadaptive;gmres" "bdia;tgmres")
    list(JOIN types . name)
    slant_test(tutorials.${name}.${ranks} bash ${CMAKE_CURRENT_SOURCE_DIR}/tutorials.sh ${ranks} ${types})
  endforeach()
endforeach()
