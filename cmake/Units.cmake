# Sources are compiled, and linted, in units: most of the time for one file goes to the headers of PETSc, CUB and
# GoogleTest. So two files of a unit must not give their private things the same name.

# slant_unit(TARGET UNIT KIND SOURCE...), where KIND is one of
#   GLUE    host code that takes little of a program's time
#   HOST    other host code
#   PLANS   the library's loops for either executor
#   LOOPS   a program's loops over PETSc's vectors
#   DEVICE  kernels for the GPU alone
function(slant_unit target unit kind)
  set(suffix cpp)
  if(kind STREQUAL DEVICE OR (kind STREQUAL PLANS AND SLANT_CUDA) OR (kind STREQUAL LOOPS AND PETSC_HAVE_CUDA))
    set(suffix cu)
  endif()
  set(file ${CMAKE_CURRENT_BINARY_DIR}/units/${unit}.${suffix})
  if(kind STREQUAL GLUE AND SLANT_QUICK_BUILD)
    # Checks of every pointer are most of the sanitizers' code there, and AddressSanitizer still reports a null one.
    set_source_files_properties(${file} PROPERTIES COMPILE_OPTIONS "-O0;-fno-sanitize=null,alignment,vptr")
  endif()
  # Without absolute paths, a compiler cache serves every checkout.
  cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE folder)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  list(TRANSFORM ARGN REPLACE ".+" "#include \"${folder}/\\0\" // NOLINT(bugprone-suspicious-include)\n")
  list(JOIN ARGN "" includes)
  file(CONFIGURE OUTPUT ${file} CONTENT "${includes}" @ONLY)
  target_sources(${target} PRIVATE ${file})
endfunction()
