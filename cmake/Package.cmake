# Installs what other projects find Slant by, and says how to load it.
include(CMakePackageConfigHelpers)

cmake_path(GET petsc_library PARENT_PATH petsc_library_dir)
list(JOIN PETSC_CFLAGS " " petsc_cflags)
configure_file(cmake/slant.pc.in slant.pc @ONLY)
configure_file(cmake/SlantConfig.cmake.in SlantConfig.cmake @ONLY)
write_basic_package_version_file(SlantConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/slant.pc DESTINATION lib/pkgconfig)
install(FILES ${PROJECT_BINARY_DIR}/SlantConfig.cmake ${PROJECT_BINARY_DIR}/SlantConfigVersion.cmake DESTINATION lib/cmake/Slant)
install(DIRECTORY examples/minimal DESTINATION share/slant)

install(CODE [[
  get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}" ABSOLUTE)
  message("To use Slant in a PETSc program, add these options:")
  message("  -dll_append ${prefix}/lib/libslant.so -ksp_type slant")]])
