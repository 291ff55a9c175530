# Builds this checkout: the library, its programs and the Python module. docs/install.md has the command.
context:
  version: 0.2.0

package:
  name: slant
  version: ${{ version }}

source:
  path: ../..

build:
  skip: not linux
  string: ${{ "" if cuda_compiler_version == "None" else "cuda" }}${{ scalar }}_${{ mpi }}_h${{ hash }}_0
  script:
    env:
      WITH_CUDA: ${{ "OFF" if cuda_compiler_version == "None" else "ON" }}
    content:
      - export CMAKE_GENERATOR=Ninja CMAKE_ARGS="$CMAKE_ARGS -DPETSC_DIR=$PREFIX -DBUILD_TESTING=OFF -DSLANT_CUDA=$WITH_CUDA"
      - cmake -S . -B build $CMAKE_ARGS -DCMAKE_CUDA_ARCHITECTURES=all
      - cmake --build build --parallel $CPU_COUNT
      - cmake --install build --prefix $PREFIX
      # In the same folder, the wheel only links the library again.
      - $PYTHON -m pip install . --no-deps --no-build-isolation --config-settings build-dir=build

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - if: cuda_compiler_version != "None"
      then: ${{ compiler("cuda") }}
    - cmake >=3.23
    - ninja
    - pkg-config
  host:
    - petsc ${{ petsc }}.* ${{ scalar }}_*
    - ${{ mpi }}
    - petsc4py
    - python
    - pip
    - scikit-build-core >=1.1
    - tomlplusplus
    - zlib
    - if: cuda_compiler_version != "None"
      then:
        - cuda-version ${{ cuda_compiler_version }}.*
        - cuda-cudart-static
  run:
    - numpy
    - petsc4py
    - python
  # The runtime is linked in, and the library loads without a driver.
  ignore_run_exports:
    by_name: [cuda-cudart, cuda-version]

tests:
  - script:
      - export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
      - slant-check
      - python -c "import importlib.metadata as m; assert m.version('slant') == '${{ version }}'"
      - pytest tests/python/test_solve.py tests/python/test_plugin.py
    requirements:
      run: [pytest, scipy]
    files:
      source: [tests/python/, examples/minimal/]

about:
  summary: A PETSc plugin that solves sparse systems sooner on a GPU
  license: BSD-2-Clause
  license_file: LICENSE
