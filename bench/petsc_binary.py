"""Writes PETSc's binary files, which hold integers and scalars of the widths that the PETSc was built with."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

MATRIX_ID, VECTOR_ID = 1211216, 1211214


class Format(NamedTuple):
    integer: str
    scalar: str

    @staticmethod
    def of_vector(file: bytes) -> "Format":
        """That of a file with one vector, in double precision."""
        integer = np.dtype(">i4" if int.from_bytes(file[:4], "big") == VECTOR_ID else ">i8")
        length = np.frombuffer(file, integer, 2)[1]
        return Format(integer.str, ">f8" if len(file) == 2 * integer.itemsize + 8 * length else ">c16")

    def write_vector(self, path: Path, vector: np.ndarray) -> None:
        self._write(path, np.array([VECTOR_ID, len(vector)]), vector)

    def write_matrix(self, path: Path, matrix: csr_array) -> None:
        header = [MATRIX_ID, *matrix.shape, matrix.nnz]
        self._write(path, np.concatenate([header, np.diff(matrix.indptr), matrix.indices]), matrix.data)

    def _write(self, path: Path, integers: np.ndarray, scalars: np.ndarray) -> None:
        path.write_bytes(integers.astype(self.integer).tobytes() + scalars.astype(self.scalar).tobytes())
