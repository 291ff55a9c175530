"""Compares slant-kgs's collision with a Fourier solution that shares nothing with its scheme. It needs NumPy.

python3 bench/kgs_spectral.py BUILD DIM [T_END [OPTION...]]

With `-` for BUILD, it prints the samples of the solution that the tests hold.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

import numpy as np
from numpy.fft import fftn, ifftn
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

STEP = 0.004  # which leaves 3e-6 of psi's norm wrong at t = 1


def solve(axes: list[Array], end: float) -> tuple[Array, Array]:
    """psi and phi by Strang splitting: the free waves and the coupling each have an exact solution."""
    x, *others = np.meshgrid(*axes, indexing="ij", sparse=True)
    waves = np.meshgrid(
        *(2 * np.pi * np.fft.fftfreq(len(at), at[1] - at[0]) for at in axes), indexing="ij", sparse=True
    )
    k2 = np.asarray(sum(k**2 for k in waves))
    psi = np.asarray(sum(np.exp(-((x + 3 * s) ** 2) - sum(y**2 for y in others) + 2j * s * x) for s in (-1, 1)))
    phi, phi_t = abs(psi) ** 2, np.zeros(psi.shape)

    steps = int(np.ceil(end / STEP))
    dt, w = end / steps, np.sqrt(1 + k2)
    psi_turn, phi_turn = np.exp(-0.5j * dt * k2), np.exp(-1j * dt * w)
    mode = w * fftn(phi) + 1j * fftn(phi_t)  # of a free phi, it only turns
    for step in range(steps + 1):
        kick = dt / 2 if step in (0, steps) else dt
        phi = ifftn(mode / w).real
        psi *= np.exp(1j * kick * phi)
        mode += 1j * kick * fftn(abs(psi) ** 2)
        if step < steps:
            psi = ifftn(psi_turn * fftn(psi))
            mode *= phi_turn
    return psi, phi


def read_fields(path: Path) -> tuple[list[Array], Array, Array]:
    """The axes of a .vtr file, and psi and phi indexed [x, y, z]."""
    data = path.read_bytes().split(b'<AppendedData encoding="raw">\n_')[1]
    arrays: list[Array] = []
    offset = 0
    for _ in ("density", "psi_re", "psi_im", "phi", "x", "y", "z"):
        size = int.from_bytes(data[offset : offset + 8], sys.byteorder)
        arrays.append(np.frombuffer(data, np.float64, size // 8, offset + 8))
        offset += 8 + size
    axes = [axis for axis in arrays[4:] if len(axis) > 1]
    shape = [len(axis) for axis in axes]
    return axes, (arrays[1] + 1j * arrays[2]).reshape(shape, order="F"), arrays[3].reshape(shape, order="F")


def print_samples(dim: int) -> None:
    """A lattice of the default grid's points where psi is not small, in a quarter or an eighth of the symmetric box."""
    psi, phi = solve([np.linspace(-10, 10, 128, endpoint=False)] * dim, 1)
    print("# line of the field, psi_re, psi_im, phi: from bench/kgs_spectral.py")
    for at in np.argwhere(abs(psi) > 0.02 * abs(psi).max()):
        if all(at >= 64) and all((at - 64) % (5, 5, 10)[:dim] == 0):
            value, line = psi[tuple(at)], 1 + np.ravel_multi_index(tuple(at), psi.shape, order="F")
            print(f"{line} {value.real:.5f} {value.imag:.5f} {phi[tuple(at)]:.5f}")


def compare(build: str, dim: str, end: str = "1", *options: str) -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder, "end.vtr")
        program = Path(build, "bin", "slant-kgs")
        subprocess.run([program, "-dim", dim, "-t_end", end, "-output", path, *options], check=True)
        axes, *fields = read_fields(path)
    for name, field, exact in zip(("psi", "phi"), fields, solve(axes, float(end)), strict=True):
        error = abs(field - exact)
        mean, largest = np.linalg.norm(error) / np.linalg.norm(exact), error.max() / abs(exact).max()
        print(f"{name} differs by {mean:.3%} in the 2-norm, and by at most {largest:.3%} of its peak")


if __name__ == "__main__":
    if sys.argv[1] == "-":
        print_samples(int(sys.argv[2]))
    else:
        compare(*sys.argv[1:])
