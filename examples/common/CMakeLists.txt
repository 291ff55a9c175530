add_library(slant_driver STATIC driver.cpp grid.cpp memory.cpp output.cpp solver.cpp star_matrix.cpp vtk.cpp)
target_include_directories(slant_driver PUBLIC .)
find_package(Threads REQUIRED)
target_link_libraries(slant_driver PUBLIC slant PRIVATE Threads::Threads)

# Adds sources that include loop.hpp to a target. In a CUDA build, nvcc compiles them.
function(slant_loop_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  if(PETSC_HAVE_CUDA)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda --expt-relaxed-constexpr>)
  endif()
endfunction()
