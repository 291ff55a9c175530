add_library(slant_problems STATIC problems.cpp)
target_include_directories(slant_problems PUBLIC .)
target_link_libraries(slant_problems PUBLIC PETSc::PETSc)

add_executable(slant-bench)
slant_unit(slant-bench bench GLUE bench.cpp preconditioners.cpp products.cpp reuse.cpp solves.cpp system.cpp table.cpp)
target_link_libraries(slant-bench PRIVATE slant_driver slant_problems)
install(TARGETS slant-bench DESTINATION bin)

add_executable(sparse-set sparse_set.cpp)
