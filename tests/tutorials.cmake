# PETSc's tutorials, unmodified, where its installation has them. Each becomes tutorials/PACKAGE/NAME.
find_path(PETSC_TUTORIALS ksp/ksp/tutorials/ex45.c NO_DEFAULT_PATH PATHS ${PETSC_DIR} ${petsc_prefix} PATH_SUFFIXES share/petsc/examples/src src)
if(NOT PETSC_TUTORIALS)
  return()
endif()
find_path(HDF5_HEADERS hdf5.h PATH_SUFFIXES hdf5/openmpi hdf5/mpich) # which Debian's PETSc needs and does not name

function(slant_tutorials folder)
  string(REGEX MATCH "^[a-z]+" package ${folder})
  foreach(name ${ARGN})
    add_executable(${package}-${name} ${PETSC_TUTORIALS}/${folder}/${name}.c)
    target_link_libraries(${package}-${name} PRIVATE PETSc::PETSc m)
    target_compile_options(${package}-${name} PRIVATE $<$<BOOL:${SLANT_QUICK_BUILD}>:-O0>)
    target_include_directories(${package}-${name} PRIVATE $<$<BOOL:${HDF5_HEADERS}>:${HDF5_HEADERS}>)
    set_target_properties(${package}-${name} PROPERTIES
        OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tutorials/${package} EXPORT_COMPILE_COMMANDS OFF)
  endforeach()
endfunction()

slant_tutorials(ksp/ksp/tutorials ex2 ex5 ex7 ex32 ex42 ex43 ex45 ex56)
slant_tutorials(snes/tutorials ex3 ex5 ex9 ex12 ex19 ex62)
slant_tutorials(ts/tutorials ex13 ex25 ex20adj)
slant_tutorials(ts/tutorials/advection-diffusion-reaction ex5)
target_sources(ts-ex5 PRIVATE ${PETSC_TUTORIALS}/ts/tutorials/advection-diffusion-reaction/reaction_diffusion.c)
slant_tutorials(tao/unconstrained/tutorials eptorsion2)
slant_tutorials(tao/bound/tutorials jbearing2)
