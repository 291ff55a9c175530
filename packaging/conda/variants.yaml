# One build serves one PETSc. `--variant KEY=VALUE` picks another.
petsc: ["3.26"]
scalar: [real]
mpi: [openmpi]
python: ["3.13"]
cuda_compiler_version: ["12.9"] # or None
cuda_compiler: [cuda-nvcc]
c_compiler_version: ["14"]
cxx_compiler_version: ["14"]
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
