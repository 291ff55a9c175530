find_path(FAST_MATRIX_MARKET_INCLUDE_DIR fast_matrix_market/fast_matrix_market.hpp
          PATHS $ENV{SLANT_CACHE} $ENV{HOME}/.cache/slant PATH_SUFFIXES include)
if(NOT TARGET slant_lines OR NOT FAST_MATRIX_MARKET_INCLUDE_DIR)
  message(STATUS "Slant: skipping slant-solve, which needs zlib and fast_matrix_market; `make deps` gets them")
  return()
endif()

add_library(slant_files STATIC)
slant_unit(slant_files files GLUE
    archive.cpp entries.cpp files.cpp formats.cpp harwell_boeing.cpp matrix_market.cpp null_space.cpp scipy.cpp table.cpp)
target_include_directories(slant_files PUBLIC .)
target_include_directories(slant_files SYSTEM PRIVATE ${FAST_MATRIX_MARKET_INCLUDE_DIR})
target_link_libraries(slant_files PUBLIC slant_driver PRIVATE slant_lines)
find_package(LibArchive)
if(LibArchive_FOUND)
  target_compile_definitions(slant_files PRIVATE SLANT_HAVE_LIBARCHIVE)
  target_link_libraries(slant_files PRIVATE LibArchive::LibArchive)
else()
  message(STATUS "Slant: without libarchive, slant-solve reads no .npz, .tar, .zip, .bz2 or .xz; `make deps` gets it")
endif()

add_executable(slant-solve)
slant_unit(slant-solve solve GLUE accuracy.cpp candidates.cpp compare.cpp solve.cpp)
target_link_libraries(slant-solve PRIVATE slant_files ${CMAKE_DL_LIBS})
install(TARGETS slant-solve DESTINATION bin)

if(BUILD_TESTING)
  slant_test(solve_accuracy bash ${PROJECT_SOURCE_DIR}/tests/programs/solve_accuracy.sh)
endif()
