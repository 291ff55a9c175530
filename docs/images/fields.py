"""Runs an example program, and reads the fields that it writes for ParaView."""

import subprocess
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from vtkmodules.vtkIOXML import vtkXMLRectilinearGridReader

Array: TypeAlias = NDArray[np.float64]


def run(build: str, program: str, *options: str | Path) -> None:
    subprocess.run([Path(build, "bin", program), *options], check=True)


class Fields:
    """A .vtr file: the coordinates x, y and z, and arrays that are indexed [z, y, x]."""

    def __init__(self, path: Path) -> None:
        reader = vtkXMLRectilinearGridReader()
        reader.SetFileName(str(path))
        reader.Update()
        self.grid = reader.GetOutput()
        self.x: Array = np.asarray(self.grid.GetXCoordinates())
        self.y: Array = np.asarray(self.grid.GetYCoordinates())
        self.z: Array = np.asarray(self.grid.GetZCoordinates())
        self.time: float = self.grid.GetFieldData().GetArray("TimeValue").GetValue(0)

    def at_points(self, name: str) -> Array:
        values: Array = np.asarray(self.grid.GetPointData().GetArray(name))
        return values.reshape(len(self.z), len(self.y), len(self.x))

    def in_cells(self, name: str) -> Array:
        values: Array = np.asarray(self.grid.GetCellData().GetArray(name))
        return values.reshape(-1, len(self.y) - 1, len(self.x) - 1)
