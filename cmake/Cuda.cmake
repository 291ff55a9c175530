# Slant's own CUDA, which does not depend on PETSc's. Include this after PETSc.cmake.

option(SLANT_CUDA "Build the device code" ${PETSC_HAVE_CUDA})
if(PETSC_HAVE_CUDA AND NOT SLANT_CUDA)
  message(FATAL_ERROR "This PETSc keeps vectors on the GPU, so it needs -DSLANT_CUDA=ON")
endif()

if(NOT SLANT_CUDA)
  message(STATUS "Slant: without CUDA")
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER AND petsc_cudacompiler)
  set(CMAKE_CUDA_COMPILER ${petsc_cudacompiler})
endif()
if(NOT CMAKE_CUDA_HOST_COMPILER)
  set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
endif()
set(requested_architectures ${CMAKE_CUDA_ARCHITECTURES})
if(NOT requested_architectures)
  set(requested_architectures $ENV{CUDAARCHS})
endif()

set(CMAKE_CUDA_ARCHITECTURES 75) # which every version takes, until this one's is known
set(CMAKE_CUDA_RUNTIME_LIBRARY None) # chosen below
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)

# The kernels need the independent thread scheduling of 70, and CUDA 13 starts at 75.
set(oldest_architecture 75)
set(default_architectures 75-real 80-real 90)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 13)
  set(oldest_architecture 70)
  list(PREPEND default_architectures 70-real)
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-Wno-deprecated-gpu-targets>)
endif()

set(architectures ${requested_architectures})
if(NOT architectures)
  string(REGEX MATCHALL "sm_[0-9]+" architectures "${petsc_cudaflags_extra}")
  list(TRANSFORM architectures REPLACE "sm_" "")
  list(REMOVE_DUPLICATES architectures)
endif()
foreach(architecture ${architectures})
  if(architecture MATCHES "^[0-9]+" AND CMAKE_MATCH_0 LESS oldest_architecture)
    if(requested_architectures)
      message(FATAL_ERROR "With this CUDA, Slant needs architecture ${oldest_architecture} or later, not ${architecture}")
    endif()
    list(REMOVE_ITEM architectures ${architecture})
  endif()
endforeach()
if(NOT architectures OR architectures MATCHES "^all")
  set(architectures ${default_architectures})
endif()
set(CMAKE_CUDA_ARCHITECTURES ${architectures})

add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--expt-relaxed-constexpr>")

if(PETSC_HAVE_CUDA)
  set(SLANT_CUDA_RUNTIME CUDA::cudart) # shared with PETSc
  target_link_libraries(PETSc::PETSc INTERFACE CUDA::cudart)
else()
  set(SLANT_CUDA_RUNTIME CUDA::cudart_static) # so that the library loads where CUDA is not installed
endif()
message(STATUS "Slant: CUDA architectures ${CMAKE_CUDA_ARCHITECTURES}")
