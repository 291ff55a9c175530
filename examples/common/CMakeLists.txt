add_library(slant_driver STATIC)
slant_unit(slant_driver driver GLUE
    csr_matrix.cpp draft.cpp driver.cpp memory.cpp npy.cpp option_names.cpp options.cpp output.cpp paths.cpp
    petsc_binary.cpp solver.cpp storage_types.cpp text.cpp viewer_output.cpp vtk.cpp)
target_include_directories(slant_driver PUBLIC .)
find_package(Threads REQUIRED)
target_link_libraries(slant_driver PUBLIC slant Threads::Threads)

find_package(ZLIB)
if(ZLIB_FOUND)
  add_library(slant_lines STATIC lines.cpp)
  target_include_directories(slant_lines PUBLIC .)
  target_link_libraries(slant_lines PUBLIC ZLIB::ZLIB)
endif()

if(BUILD_TESTING)
  foreach(script unread_options outputs)
    slant_test(${script} bash ${PROJECT_SOURCE_DIR}/tests/programs/${script}.sh)
  endforeach()
endif()
