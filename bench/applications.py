"""Generates the five applications side by side, as BUILD/problems/SIZE/NAME with the files that slant-bench reads.

python3 bench/applications.py BUILD full|small

Those that exist are kept. For one that cannot be made, it says why and goes on.
"""

import os
import re
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import tets
from petsc_binary import Format

NO_SOLVE = "-ksp_type preonly -pc_type none"


class Unavailable(Exception):
    """This build cannot make the application."""


def run(program: Path, options: str, folder: Path) -> None:
    """Runs a PETSc program on the host. The user's options are for the timings, and must not change the systems."""
    if not program.exists():
        raise Unavailable(f"{program} is missing; the tutorials are built with the tests, if PETSc has their sources")
    environment = os.environ | {"PETSC_OPTIONS": "-device_enable none -use_gpu_aware_mpi 0 -options_left 0"}
    ended = subprocess.run([program, *options.split()], cwd=folder, env=environment, capture_output=True, text=True)
    if "Unknown DMPlexTransform" in ended.stderr:
        raise Unavailable("this PETSc cannot cut quadrilaterals into triangles, as 3.26 can")
    if ended.returncode:
        causes = re.findall(r"PETSC ERROR: (\w.*)", ended.stderr)[:2]
        raise Unavailable(": ".join([f"{program.name} ended with status {ended.returncode}", *causes]))


def save_systems(build: Path, tutorial: str, options: str, file: Path) -> None:
    views = f"-ksp_view_mat binary:{file.name} -ksp_view_rhs binary:{file.name}.rhs"
    run(build / "tutorials" / tutorial, f"{options} {views}", file.parent)


def find_format(build: Path) -> Format:
    with TemporaryDirectory() as folder:
        run(
            build / "bin/slant-bench",
            "-solve -cold -problems laplace3d:2 -cases a -a_ksp_view_rhs binary:b",
            Path(folder),
        )
        return Format.of_vector(Path(folder, "b").read_bytes())


def make_checker(build: Path, cells: int, file: Path) -> None:
    mesh = (
        f"-dm_plex_simplex 0 -dm_plex_box_faces {cells},{cells} -dm_refine 1 -dm_plex_transform_type refine_tosimplex"
    )
    board = "-variable_coefficient checkerboard_0 -div 16 -k 4 -mat_petscspace_degree 0"
    one_step = f"-run_type full -quiet -snes_type ksponly {NO_SOLVE}"
    save_systems(build, "snes/ex12", f"{mesh} -petscspace_degree 2 {board} {one_step}", file)


def make_tets(build: Path, side: int, file: Path) -> None:
    binary = find_format(build)
    matrix, load = tets.assemble(side)
    binary.write_matrix(file, matrix)
    binary.write_vector(file.with_suffix(".rhs"), load)


def make_neumann(build: Path, side: int, file: Path) -> None:
    save_systems(build, "ksp/ex32", f"-bc_type neumann -da_grid_x {side} -da_grid_y {side} {NO_SOLVE}", file)


def make_elasticity(build: Path, cells: int, file: Path) -> None:
    save_systems(build, "ksp/ex56", f"-ne {cells} -alpha 1e-3 -use_mat_nearnullspace {NO_SOLVE}", file)
    z, y, x = np.indices((cells + 1,) * 3) / cells
    find_format(build).write_vector(file.with_suffix(".coordinates"), np.stack([x, y, z], axis=-1).ravel())


def make_cavity(build: Path, refinements: int, file: Path) -> None:
    """Newton's first system has no convection. The second follows it in the files, and is as long."""
    flow = f"-lidvelocity 100 -grashof 1e4 -da_grid_x 5 -da_grid_y 5 -da_refine {refinements}"
    save_systems(build, "snes/ex19", f"{flow} -snes_max_it 2 -pc_type mg -ksp_rtol 1e-3", file)
    for part in (file, file.with_suffix(".rhs")):
        both = part.read_bytes()
        first, second = both[: len(both) // 2], both[len(both) // 2 :]
        if first[:8] != second[:8]:
            raise Unavailable("ex19 did not take two Newton steps")
        part.write_bytes(second)


APPLICATIONS: dict[str, tuple[Callable[[Path, int, Path], None], dict[str, int]]] = {
    "checker": (make_checker, {"full": 512, "small": 128}),
    "tets": (make_tets, {"full": 80, "small": 36}),
    "neumann": (make_neumann, {"full": 1500, "small": 448}),
    "elasticity": (make_elasticity, {"full": 69, "small": 27}),
    "cavity": (make_cavity, {"full": 7, "small": 5}),
}


def generate(build: Path, size: str, file: Path) -> str:
    """Returns what became of it. The matrix appears last, so an interrupted run leaves none."""
    make, sizes = APPLICATIONS[file.name]
    with TemporaryDirectory(dir=file.parent) as draft:
        try:
            make(build, sizes[size], Path(draft, file.name))
        except Unavailable as cause:
            return f"skipped: {file.name}, since {cause}"
        for part in sorted(Path(draft).iterdir(), key=lambda part: part.name == file.name):
            part.replace(file.parent / part.name)
    return f"Generated {file}"


def main(build: Path, size: str) -> None:
    folder = build / "problems" / size
    folder.mkdir(parents=True, exist_ok=True)
    missing = [folder / name for name in APPLICATIONS if not (folder / name).exists()]
    with ProcessPoolExecutor(min(len(APPLICATIONS), len(os.sched_getaffinity(0)))) as pool:
        for outcome in pool.map(generate, repeat(build), repeat(size), missing):
            print(outcome, flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[2] not in ("full", "small"):
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), sys.argv[2])
