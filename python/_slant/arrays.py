"""Checks the user's matrices and arrays, and gives them PETSc's types."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from petsc4py import PETSc

SparseMatrix: TypeAlias = Any  # SciPy's matrices and arrays share no public class
PETSC_IS_COMPLEX = np.issubdtype(PETSc.ScalarType, np.complexfloating)


def finite_numbers(values: ArrayLike, name: str) -> NDArray[Any]:
    array = np.asarray(values)
    if array.dtype.kind not in "biufc":
        raise TypeError(f"{name} must hold numbers, not {array.dtype}")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} has an entry that is not finite")
    return array


def copy_matrix(matrix: SparseMatrix, block_size: int | None) -> PETSc.Mat:
    """Gives an AIJ matrix of this process that shares nothing with `matrix`, which stays as it is."""
    if not hasattr(matrix, "tocsr"):
        raise TypeError(f"A must be one of SciPy's sparse matrices, not {type(matrix).__name__}")
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"A must be square, but has the shape {matrix.shape}")
    rows = matrix.shape[0]
    if block_size is None:
        block_size = matrix.blocksize[0] if matrix.format == "bsr" else 1
    if block_size < 1 or rows % block_size:
        raise ValueError(f"blocks of {block_size} do not divide the {rows} rows of A")
    if np.iscomplexobj(matrix) and not PETSC_IS_COMPLEX:
        raise TypeError("A is complex, but this PETSc was built for real numbers")
    if max(rows, matrix.nnz) > np.iinfo(PETSc.IntType).max:
        raise ValueError(f"A has {rows} rows and {matrix.nnz} entries, which need a PETSc with 64-bit indices")

    csr = matrix.tocsr()
    if not csr.has_canonical_format:
        csr = csr.copy()
        csr.sum_duplicates()
    arrays = (
        np.ascontiguousarray(csr.indptr, PETSc.IntType),
        np.ascontiguousarray(csr.indices[: csr.nnz], PETSc.IntType),
        np.ascontiguousarray(finite_numbers(csr.data[: csr.nnz], "A"), PETSc.ScalarType),
    )
    if csr.nnz and not 0 <= arrays[1].min() <= arrays[1].max() < rows:
        raise ValueError(f"A has an entry outside its {rows} columns")
    # Wrapping and copying whole arrays is several times quicker than setting rows.
    wrapper = PETSc.Mat().createAIJWithArrays(rows, arrays, comm=PETSc.COMM_SELF)
    copy = wrapper.duplicate(copy=True)
    wrapper.destroy()
    copy.setBlockSize(block_size)
    return copy
