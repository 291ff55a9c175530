if(NOT PETSC_HAS_REAL_DOUBLES OR NOT TARGET slant_lines)
  message(STATUS "Slant: skipping slant-euler, which needs zlib and a PETSc with real doubles")
  return()
endif()

add_executable(slant-euler)
slant_unit(slant-euler euler GLUE
    airfoil.cpp boundary.cpp cells.cpp checkpoint.cpp dual.cpp euler.cpp fluent.cpp forces.cpp gmsh.cpp march.cpp
    mesh_file.cpp plex.cpp scanner.cpp settings.cpp su2.cpp surface.cpp vtu.cpp)
slant_unit(slant-euler loops LOOPS scheme.cpp)
target_compile_options(slant-euler PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wno-maybe-uninitialized>) # as for C++
target_link_libraries(slant-euler PRIVATE slant_driver slant_lines)
install(TARGETS slant-euler DESTINATION bin)

if(BUILD_TESTING)
  foreach(script euler_conditions euler_flow euler_input euler_reference)
    slant_test(${script} bash ${PROJECT_SOURCE_DIR}/tests/programs/${script}.sh)
  endforeach()
endif()
