from pathlib import Path

from spack.package import conflicts, depends_on, license, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Slant(CMakePackage, CudaPackage):
    """A PETSc plugin that solves sparse systems sooner on a GPU."""

    git = Path(__file__).resolve().parents[6].as_uri()  # the checkout that holds this recipe

    license("BSD-2-Clause")

    version("main", branch="main")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.23:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("petsc@3.18:3.26 +shared +double")
    depends_on("mpi", when="^petsc+mpi")
    depends_on("cuda@12:", when="+cuda")
    depends_on("tomlplusplus@3:")
    depends_on("zlib-api")

    conflicts("~cuda", when="^petsc+cuda", msg="A PETSc that keeps vectors on the GPU needs Slant's device code")

    def cmake_args(self) -> list[str]:
        arguments = [
            self.define("PETSC_DIR", self.spec["petsc"].prefix),
            self.define("BUILD_TESTING", False),
            self.define_from_variant("SLANT_CUDA", "cuda"),
        ]
        if self.spec.satisfies("+cuda") and not self.spec.satisfies("cuda_arch=none"):
            arguments.append(self.define("CMAKE_CUDA_ARCHITECTURES", self.spec.variants["cuda_arch"].value))
        return arguments
