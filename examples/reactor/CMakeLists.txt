find_package(tomlplusplus 3 QUIET)
if(NOT PETSC_HAS_REAL_DOUBLES)
  message(STATUS "Slant: skipping slant-reactor, which needs a PETSc with real doubles")
  return()
elseif(NOT tomlplusplus_FOUND)
  message(STATUS "Slant: skipping slant-reactor, which needs toml++; `make deps` gets it")
  return()
endif()

add_executable(slant-reactor)
slant_unit(slant-reactor deck GLUE
    deck.cpp deck_checks.cpp deck_geometry.cpp deck_materials.cpp deck_reader.cpp key_depth.cpp toml_field.cpp)
slant_unit(slant-reactor reactor HOST
    basis.cpp coarse_mesh.cpp collocation.cpp davidson.cpp differences.cpp estimator.cpp mesh.cpp nodal.cpp reactor.cpp refinement.cpp report.cpp
    sampling.cpp solution.cpp subspace.cpp tally.cpp)
slant_unit(slant-reactor loops LOOPS multigroup.cpp nodal_matrix.cpp)
target_link_libraries(slant-reactor PRIVATE slant_driver tomlplusplus::tomlplusplus)
install(TARGETS slant-reactor DESTINATION bin)
install(FILES biblis2d.toml iaea2d.toml iaea3d.toml DESTINATION share/slant)

if(BUILD_TESTING)
  foreach(script reactor_analytic reactor_benchmarks reactor_decks reactor_physics)
    slant_test(${script} bash ${PROJECT_SOURCE_DIR}/tests/programs/${script}.sh)
  endforeach()
endif()
