add_executable(slant-kgs)
slant_unit(slant-kgs kgs GLUE
    checkpoint.cpp field_files.cpp history.cpp kgs.cpp laplacian.cpp partition.cpp records.cpp resolution.cpp series.cpp
    settings.cpp stepping_solver.cpp)
slant_unit(slant-kgs loops LOOPS fields.cpp operators.cpp scheme.cpp)
target_link_libraries(slant-kgs PRIVATE slant_driver)
install(TARGETS slant-kgs DESTINATION bin)

if(BUILD_TESTING)
  foreach(script kgs_accuracy kgs_restart kgs_usage)
    slant_test(${script} bash ${PROJECT_SOURCE_DIR}/tests/programs/${script}.sh)
  endforeach()
endif()
