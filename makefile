# Short cuts around CMake. `make help` lists them.

export SLANT_CACHE ?= $(HOME)/.cache/slant
CUDA_PETSC_VERSION := 3.26.2
export PETSC_OPT ?= -O3
CUDA_PETSC := $(SLANT_CACHE)/petsc-cuda-$(CUDA_PETSC_VERSION)$(filter-out -O3,$(PETSC_OPT))
JOBS ?= $(shell nproc)
PREFIX ?= /usr/local

# `bench` and `gpu` compare with stock PETSc on the GPU. So on a machine with one they take a CUDA PETSc, unless the user
# has named or activated another.
ifndef PETSC_DIR
ifneq ($(and $(CONDA_PREFIX),$(wildcard $(CONDA_PREFIX)/include/petscconf.h)),)
PETSC_DIR := $(CONDA_PREFIX)
else ifeq ($(and $(filter bench gpu,$(MAKECMDGOALS)),$(shell command -v nvcc >/dev/null && nvidia-smi -L >/dev/null 2>&1 && echo yes)),yes)
PETSC_DIR := $(CUDA_PETSC)
endif
endif
export PETSC_DIR
ifeq ($(PETSC_DIR),$(CUDA_PETSC))
BUILD ?= build-cuda
deps: petsc-cuda
endif
BUILD ?= build

SOURCES = $(shell git ls-files '*.cpp' '*.hpp' '*.cu' '*.h' '*.c')
PYTHON_SOURCES = $(shell git ls-files '*.py')
PYTHON_TOOLS := $(SLANT_CACHE)/python-tools/bin
PLOT_TOOLS := $(SLANT_CACHE)/plot-tools/bin
# The benchmarks take SciPy and Matplotlib from there, unless SLANT_PYTHON names a Python that has them.
BENCH_PYTHON_STAMP := $(if $(SLANT_PYTHON),,$(PLOT_TOOLS)/.complete)

.PHONY: build demo test bench gpu install check deps petsc-cuda format lint help

build: deps ## build in $(BUILD); CMAKE_FLAGS go to CMake
	cmake -S . -B $(BUILD) -DPETSC_DIR=$(PETSC_DIR) $(CMAKE_FLAGS)
	cmake --build $(BUILD) --parallel $(JOBS) $(if $(TARGET),--target $(TARGET))

demo: TARGET = slant-bench
demo: build ## solve a model problem with stock PETSc and with Slant
	bench/run.sh $(BUILD) demo

test: build ## run the tests; TESTS=regex picks some
	ctest --test-dir $(BUILD) --output-on-failure $(if $(TESTS),--tests-regex '$(value TESTS)')

bench: build $(BENCH_PYTHON_STAMP) ## write the tables and the plot of docs/performance.md in $(BUILD)/tables; TABLES picks some
	bench/run.sh $(BUILD) $(TABLES)

gpu: test $(BENCH_PYTHON_STAMP) ## on a GPU: all tests, compute-sanitizer and the benchmarks
	tests/sanitize.sh $(BUILD)
	bench/run.sh $(BUILD) $(TABLES)

install: build ## install in PREFIX
	cmake --install $(BUILD) --prefix $(PREFIX)

check: ## verify the installation in PREFIX on this machine
	$(PREFIX)/bin/slant-check -use_gpu_aware_mpi 0 -options_left 0

deps: ## say what is missing, and get it
	scripts/deps.sh $(SLANT_CACHE) $(PACKAGES)

petsc-cuda: ## build a CUDA PETSc in the cache, once; CUDA_ARCH=80 overrides the GPU's architecture, and PETSC_OPT=-O0 builds sooner
	PETSC_DIR=$(CUDA_PETSC) scripts/deps.sh $(SLANT_CACHE) libopenmpi-dev openmpi-bin libblas-dev liblapack-dev
	scripts/petsc-cuda.sh $(CUDA_PETSC) $(CUDA_PETSC_VERSION) $(CUDA_ARCH)
	@echo "PETSC_DIR=$(CUDA_PETSC)"

$(PYTHON_TOOLS)/ruff:
	python3 -m venv $(@D)/..
	$(@D)/pip install --quiet ruff==0.14.0 mypy==1.18.2

$(PLOT_TOOLS)/.complete:
	python3 -m venv $(@D)/..
	$(@D)/pip install --quiet matplotlib scipy
	touch $@

format: $(PYTHON_TOOLS)/ruff ## format the sources
	clang-format -i $(SOURCES)
	$(PYTHON_TOOLS)/ruff format --no-cache --quiet $(PYTHON_SOURCES)

lint: build $(PYTHON_TOOLS)/ruff ## check the format, and run ruff, mypy, clang-tidy and shellcheck
	$(PYTHON_TOOLS)/ruff format --no-cache --check $(PYTHON_SOURCES)
	$(PYTHON_TOOLS)/ruff check --no-cache $(PYTHON_SOURCES)
	$(PYTHON_TOOLS)/mypy --cache-dir $(BUILD)/mypy $(filter-out tests/%,$(PYTHON_SOURCES))
	clang-format --dry-run --Werror $(SOURCES)
	run-clang-tidy -quiet -j $(JOBS) -p $(BUILD) -config "$$(cat .clang-tidy)" -extra-arg=-Wno-unknown-warning-option \
	  $(addprefix -extra-arg=-isystem,$(shell mpicxx --showme:incdirs)) '\.cpp$$'
	shellcheck --external-sources .ci/run $(shell git ls-files '*.sh')

help: ## list these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-12s%s\n", $$1, $$2 }' makefile

.DELETE_ON_ERROR:
.DEFAULT_GOAL := build
