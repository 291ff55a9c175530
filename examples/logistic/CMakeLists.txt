if(NOT PETSC_HAS_REAL_DOUBLES OR NOT TARGET slant_lines)
  message(STATUS "Slant: skipping slant-logistic, which needs zlib and a PETSc with real doubles")
  return()
endif()

add_executable(slant-logistic)
slant_unit(slant-logistic logistic GLUE first_rank.cpp logistic.cpp model.cpp newton.cpp prediction.cpp settings.cpp)
slant_unit(slant-logistic data HOST data_set.cpp libsvm.cpp scanner.cpp training.cpp)
slant_unit(slant-logistic loops LOOPS design_matrix.cpp objective.cpp)
target_compile_options(slant-logistic PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wno-maybe-uninitialized>) # as for C++
target_link_libraries(slant-logistic PRIVATE slant_driver slant_lines)
install(TARGETS slant-logistic DESTINATION bin)

if(BUILD_TESTING)
  foreach(script logistic_input logistic_liblinear logistic_training)
    slant_test(${script} bash ${PROJECT_SOURCE_DIR}/tests/programs/${script}.sh)
  endforeach()
endif()
