# The library hides these objects' symbols, so the unit tests link them directly.
add_library(slant_objects OBJECT)

# Glue, and plans that run on the host alone.
slant_unit(slant_objects glue GLUE
    glue/abi.cpp glue/local_csr.cpp glue/location.cpp glue/log.cpp glue/mpi_ranks.cpp glue/operands.cpp
    glue/outside.cpp glue/revision.cpp glue/sf_channel.cpp glue/unused_types.cpp register.cpp
    pc/adapter.cpp pc/lusgs/lusgs.cpp pc/off_rank.cpp pc/parilut/parilut.cpp pc/swept_pc.cpp)
slant_unit(slant_objects amg_glue GLUE
    pc/amg/near_null_space.cpp pc/amg/slantamg.cpp)
slant_unit(slant_objects aij GLUE
    mat/aij/api.cpp mat/aij/cache.cpp mat/aij/decoration.cpp mat/aij/dense_product.cpp mat/aij/exposure.cpp
    mat/aij/lifecycle.cpp mat/aij/products.cpp mat/aij/retyping.cpp mat/aij/stock.cpp mat/aij/storage_type.cpp mat/aij/view.cpp
    mat/aij/workarounds/guard.cpp mat/aij/workarounds/multilinear.cpp mat/aij/workarounds/repairs.cpp
    mat/aij/workarounds/transfers.cpp mat/bdia.cpp mat/diaadaptive.cpp)
slant_unit(slant_objects ksp GLUE
    ksp/accuracy.cpp ksp/bicgstab/bicgstab.cpp ksp/cg/cg.cpp ksp/cg/lanczos.cpp ksp/krylov.cpp ksp/system.cpp ksp/system_diagonal.cpp
    ksp/system_exchange.cpp ksp/system_matrix.cpp ksp/tgmres/hessenberg.cpp ksp/tgmres/solver.cpp ksp/tgmres/tgmres.cpp)
slant_unit(slant_objects automatic GLUE
    ksp/auto/changes.cpp ksp/auto/gathering.cpp ksp/auto/given_pc.cpp ksp/auto/group.cpp ksp/auto/ladder.cpp ksp/auto/location.cpp
    ksp/auto/passes.cpp ksp/auto/pc.cpp ksp/auto/place.cpp ksp/auto/progress.cpp ksp/auto/referee.cpp ksp/auto/refinement.cpp ksp/auto/resident.cpp
    ksp/auto/relay.cpp ksp/auto/rungs.cpp ksp/auto/site.cpp ksp/auto/slant.cpp ksp/auto/solver.cpp ksp/auto/view.cpp pc/lu/direct.cpp)
slant_unit(slant_objects host_plans GLUE
    distributed/share.cpp ksp/tgmres/arnoldi.cpp ksp/tgmres/basis.cpp mat/choose.cpp mat/csr/csr_operator.cpp
    mat/diagonal/diagonal_operator.cpp mat/diagonal/lists.cpp
    mat/diagonal/search.cpp mat/sliced/sliced_operator.cpp
    mat/transposed.cpp pc/lusgs/gauss_seidel.cpp pc/parilut/factorization.cpp sparse/layout.cpp
    pc/amg/box_shares.cpp pc/amg/cycle.cpp pc/amg/gathering.cpp pc/amg/hierarchy.cpp
    pc/amg/packed.cpp pc/amg/sweep_smoother.cpp pc/amg/transfer.cpp)

# Portable sources, whose loops run on either executor.
slant_unit(slant_objects core PLANS
    core/executor.cpp core/gpus.cpp core/replay.cpp core/sort.cpp core/sums.cpp core/vectors.cpp ksp/bicgstab/passes.cpp ksp/cg/passes.cpp
    distributed/entries.cpp distributed/exchange.cpp distributed/halo.cpp distributed/matrix.cpp distributed/numbering.cpp
    distributed/shared_grid.cpp)
slant_unit(slant_objects sparse PLANS
    sparse/block_csr.cpp sparse/blocks.cpp sparse/clusters.cpp sparse/column_order.cpp sparse/diagonal_search.cpp
    sparse/graph.cpp sparse/grid.cpp sparse/product.cpp sparse/row_measures.cpp sparse/transpose.cpp
    mat/diagonal/diagonals.cpp mat/diagonal/dictionaries.cpp mat/diagonal/remainder.cpp mat/long_rows/long_rows.cpp
    mat/sliced/slices.cpp mat/sliced/values.cpp mat/zero_columns.cpp)
slant_unit(slant_objects factors PLANS
    pc/lusgs/stability.cpp pc/sweep/ordering.cpp pc/sweep/pivots.cpp pc/sweep/schedule.cpp pc/sweep/stored_rows.cpp
    pc/sweep/triangles.cpp
    pc/parilut/candidates.cpp pc/parilut/default_order.cpp pc/parilut/elimination.cpp pc/parilut/fill_restriction.cpp
    pc/parilut/host.cpp pc/parilut/probe.cpp pc/parilut/scaled_matrix.cpp pc/parilut/selection.cpp
    pc/parilut/sorted_rows.cpp pc/parilut/threshold.cpp)
slant_unit(slant_objects amg PLANS
    pc/amg/aggregates.cpp pc/amg/aggregation.cpp pc/amg/box_diffusion.cpp pc/amg/box_transfers.cpp pc/amg/boxes.cpp
    pc/amg/dense_inverse.cpp pc/amg/knots.cpp pc/amg/likeness.cpp pc/amg/links.cpp pc/amg/modes.cpp
    pc/amg/places.cpp pc/amg/row_scales.cpp pc/amg/row_sums.cpp pc/amg/scaling.cpp pc/amg/smoother.cpp
    ksp/auto/analysis.cpp ksp/auto/null_basis.cpp ksp/auto/soundness.cpp pc/saddle/block_triangular.cpp pc/saddle/partition.cpp)

# Kernels, whose time goes to their own code.
target_sources(slant_objects PRIVATE
    ksp/tgmres/host.cpp mat/csr/host.cpp mat/diagonal/host.cpp mat/host_ending.cpp mat/sliced/host.cpp pc/sweep/host.cpp
    ksp/auto/merged_rows.cpp pc/lu/matching.cpp pc/lu/pivoted_lu.cpp sparse/host_product.cpp)
if(SLANT_CUDA)
  find_package(Threads REQUIRED)
  slant_unit(slant_objects product_kernels DEVICE
      mat/csr/device.cu mat/diagonal/device.cu mat/long_rows/device.cu mat/sliced/device.cu)
  slant_unit(slant_objects solver_kernels DEVICE core/device.cu core/staging.cu ksp/tgmres/device.cu pc/parilut/device.cu pc/sweep/device.cu)
  target_compile_definitions(slant_objects PUBLIC SLANT_HAVE_CUDA)
  target_link_libraries(slant_objects PUBLIC ${SLANT_CUDA_RUNTIME} Threads::Threads)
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
set_target_properties(slant PROPERTIES
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}
    PUBLIC_HEADER ${PROJECT_SOURCE_DIR}/include/slant.h)
install(TARGETS slant LIBRARY DESTINATION lib PUBLIC_HEADER DESTINATION include)
