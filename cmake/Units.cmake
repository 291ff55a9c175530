# Sources are compiled, and linted, in units: most of the time for one file goes to the headers of PETSc, CUB and
# GoogleTest. So two files of a unit must not give their private things the same name.

# slant_unit(TARGET UNIT LANGUAGE SOURCE...), where LANGUAGE is CXX or CUDA.
function(slant_unit target unit language)
  set(suffix_CXX cpp)
  set(suffix_CUDA cu)
  set(file ${CMAKE_CURRENT_BINARY_DIR}/units/${unit}.${suffix_${language}})
  # Without absolute paths, a compiler cache serves every checkout.
  cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE folder)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  list(TRANSFORM ARGN REPLACE ".+" "#include \"${folder}/\\0\" // NOLINT(bugprone-suspicious-include)\n")
  list(JOIN ARGN "" includes)
  file(CONFIGURE OUTPUT ${file} CONTENT "${includes}" @ONLY)
  target_sources(${target} PRIVATE ${file})
endfunction()
