# Plans that run on either executor: nvcc compiles them in a CUDA build, and the C++ compiler otherwise.
set(portable_sources
    core/executor.cpp
    core/sort.cpp
    mat/packed/census.cpp
    mat/packed/diagonals.cpp
    mat/packed/long_rows.cpp
    mat/packed/remainder.cpp
    pattern/blocks.cpp
    pattern/clusters.cpp
    pattern/graph.cpp
    pattern/grid.cpp
    pattern/survey.cpp
    pc/parilut/candidates.cpp
    pc/parilut/default_order.cpp
    pc/parilut/elimination.cpp
    pc/parilut/fences.cpp
    pc/parilut/host.cpp
    pc/parilut/probe.cpp
    pc/parilut/scaled_matrix.cpp
    pc/parilut/selection.cpp
    pc/parilut/sorted_rows.cpp
    pc/parilut/threshold.cpp
    pc/sweep/ordering.cpp
    pc/sweep/pivots.cpp
    pc/sweep/schedule.cpp
    pc/sweep/triangles.cpp)

set(device_sources
    ksp/tgmres/device.cu
    mat/packed/device.cu
    pc/parilut/device.cu
    pc/sweep/device.cu)

# The library hides these objects' symbols, so the tests of single phases link them directly.
add_library(slant_objects OBJECT
    ${portable_sources}
    glue/abi.cpp
    glue/local_csr.cpp
    glue/log.cpp
    glue/placement.cpp
    ksp/tgmres/arnoldi.cpp
    ksp/tgmres/basis.cpp
    ksp/tgmres/hessenberg.cpp
    ksp/tgmres/host.cpp
    ksp/tgmres/solver.cpp
    ksp/tgmres/tgmres.cpp
    mat/api.cpp
    mat/bdia.cpp
    mat/cache.cpp
    mat/decoration.cpp
    mat/diaadaptive.cpp
    mat/guard.cpp
    mat/lifecycle.cpp
    mat/packed/host.cpp
    mat/packed/lists.cpp
    mat/packed/packed_matrix.cpp
    mat/packed/search.cpp
    mat/products.cpp
    mat/repairs.cpp
    mat/staging.cpp
    mat/storage_type.cpp
    mat/view.cpp
    pattern/layout.cpp
    pc/diagonal_block.cpp
    pc/lusgs/gauss_seidel.cpp
    pc/lusgs/lusgs.cpp
    pc/parilut/factorization.cpp
    pc/parilut/parilut.cpp
    pc/sweep/host.cpp
    pc/swept_pc.cpp
    register.cpp)

if(PETSC_HAVE_CUDA)
  target_sources(slant_objects PRIVATE ${device_sources})
  set_source_files_properties(${portable_sources} PROPERTIES LANGUAGE CUDA)
  target_compile_options(slant_objects PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda --expt-relaxed-constexpr>)
endif()

# Vectors are passed only to functions that are inlined, so how the ABI would pass them does not matter.
target_compile_options(slant_objects PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wno-psabi>)
target_include_directories(slant_objects PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(slant_objects PUBLIC PETSc::PETSc)
set_target_properties(slant_objects PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden
    CUDA_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)

add_library(slant SHARED)
target_include_directories(slant PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(slant PUBLIC PETSc::PETSc PRIVATE slant_objects)
# PetscFinalize() closes the library, but objects that it destroys later may still call into it.
target_link_options(slant PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>)
set_target_properties(slant PROPERTIES PUBLIC_HEADER ${PROJECT_SOURCE_DIR}/include/slant.h)
install(TARGETS slant LIBRARY DESTINATION lib PUBLIC_HEADER DESTINATION include)
