"""Draws euler-mach.png and euler-pressure.png from SU2's NACA 0012 mesh. It needs Matplotlib and VTK.

python3 docs/images/euler.py BUILD mesh_NACA0012_inv.su2.gz
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import numpy as np
from fields import Array, run
from matplotlib.tri import Triangulation
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader

HERE = Path(__file__).parent
MACH, ALPHA, GAMMA = 0.8, 1.25, 1.4


def read_mach(path: Path) -> tuple[Triangulation, Array]:
    reader = vtkXMLUnstructuredGridReader()
    reader.SetFileName(str(path))
    reader.Update()
    grid = reader.GetOutput()
    x, y, _ = vtk_to_numpy(grid.GetPoints().GetData()).T
    triangles = vtk_to_numpy(grid.GetCells().GetConnectivityArray()).reshape(-1, 3)
    return Triangulation(x, y, triangles), vtk_to_numpy(grid.GetPointData().GetArray("Mach.0"))


def draw_mach(mesh: Triangulation, mach: Array) -> None:
    figure, axes = plt.subplots(figsize=(7, 4.6), layout="constrained")
    image = axes.tricontourf(mesh, mach, levels=np.linspace(0, 1.4, 57), cmap="turbo")
    axes.tricontour(mesh, mach, levels=[1], colors="black", linewidths=0.8)
    axes.set(aspect="equal", xlim=(-0.5, 1.6), ylim=(-0.55, 1), xlabel="x", ylabel="y")
    figure.colorbar(image, label="Mach number", ticks=np.linspace(0, 1.4, 8))
    figure.savefig(HERE / "euler-mach.png", dpi=100)


def draw_pressure(surfaces: dict[str, Array]) -> None:
    sonic_pressure = ((2 + (GAMMA - 1) * MACH**2) / (GAMMA + 1)) ** (GAMMA / (GAMMA - 1))
    figure, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    for (label, (_, x, _, cp)), style in zip(surfaces.items(), [".", "-"], strict=True):
        axes.plot(x, cp, style, label=label, linewidth=1, markersize=4)
    axes.axhline(2 * (sonic_pressure - 1) / (GAMMA * MACH**2), color="grey", linestyle=":", label="sonic")
    axes.set(xlabel="x", ylabel="pressure coefficient", ylim=(1.3, -1.3))
    axes.legend()
    figure.savefig(HERE / "euler-pressure.png", dpi=100)


with TemporaryDirectory() as folder:
    surface, field = Path(folder, "surface.csv"), Path(folder, "field.vtu")
    pressures = {}
    for refine, name in enumerate(["SU2's mesh", "refined once"]):
        options = f"-mach {MACH} -alpha {ALPHA} -refine {refine}".split()
        run(sys.argv[1], "slant-euler", "-mesh", sys.argv[2], *options, "-surface", surface, "-field", field)
        pressures[name] = np.loadtxt(surface, delimiter=",", skiprows=1, usecols=range(4), unpack=True)
    draw_mach(*read_mach(field))
    draw_pressure(pressures)
