"""-ksp_type slant for SciPy's matrices."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from petsc4py import PETSc

from _slant.arrays import PETSC_IS_COMPLEX, SparseMatrix, copy_matrix, finite_numbers

# Norms square the entries, and a residual's are far smaller than b's.
SMALLEST = np.sqrt(np.finfo(PETSc.RealType).tiny) / np.finfo(PETSc.RealType).eps
REASONS = {code: name for name, code in vars(PETSc.KSP.ConvergedReason).items() if name.startswith("DIVERGED")}


class ConvergenceError(np.linalg.LinAlgError):
    """A solve missed its tolerance. The matrix may be singular."""


class Solver:
    """Solves with a copy of A as often as needed, and keeps the setup. `ksp` is PETSc's solver."""

    def __init__(
        self,
        A: SparseMatrix,
        *,
        rtol: float = 1e-8,
        atol: float = 0,
        maxiter: int | None = None,
        block_size: int | None = None,
        coordinates: ArrayLike | None = None,
    ) -> None:
        if not (0 <= rtol < 1 and atol >= 0 and (maxiter is None or maxiter > 0)):
            raise ValueError(f"expected 0 <= rtol < 1, atol >= 0 and maxiter > 0, not {rtol}, {atol} and {maxiter}")
        points = None if coordinates is None else finite_numbers(coordinates, "coordinates")
        if points is not None and (points.ndim != 2 or points.shape[1] not in (2, 3)):
            raise ValueError(f"coordinates must have two or three columns, but has the shape {points.shape}")
        matrix = copy_matrix(A, block_size if points is None else points.shape[1])
        self._rows, self._is_complex = A.shape[0], np.iscomplexobj(A)
        if points is not None and points.size != self._rows:
            raise ValueError(
                f"{len(points)} points in {points.shape[1]} dimensions do not match the {self._rows} rows of A"
            )

        self.iterations = 0
        self.ksp = PETSc.KSP().create(PETSc.COMM_SELF)
        self.ksp.setOptionsPrefix("slant_")
        self.ksp.setOperators(matrix)
        self.ksp.setType("slant")
        self.ksp.setTolerances(rtol=rtol, atol=atol, max_it=maxiter)
        self.ksp.setFromOptions()
        if points is not None:
            self.ksp.getPC().setCoordinates(np.ascontiguousarray(points, PETSc.RealType))

    def __del__(self) -> None:
        # petsc4py 3.18 only queues an object that Python has dropped, and the whole setup hangs on this one.
        vars(self).pop("ksp", None)
        PETSc.garbage_cleanup(PETSc.COMM_SELF)

    def solve(self, b: ArrayLike, x0: ArrayLike | None = None) -> NDArray[Any]:
        """Gives x in the shape of b, which is a vector or has one in each column. `x0` is a guess."""
        rhs = finite_numbers(b, "b")
        if rhs.ndim not in (1, 2) or len(rhs) != self._rows:
            raise ValueError(f"b must have the {self._rows} rows of A, but has the shape {rhs.shape}")
        largest = np.atleast_1d(np.abs(rhs).max(axis=0, initial=0))
        if ((largest > 0) & (largest < SMALLEST) | (largest > 1 / SMALLEST)).any():
            raise ValueError(
                f"the largest entry of b must lie between {SMALLEST:.0e} and its inverse; scale the system"
            )
        guess = None if x0 is None else finite_numbers(x0, "x0")
        if guess is not None and guess.shape != rhs.shape:
            raise ValueError(f"x0 must have the shape {rhs.shape} of b, not {guess.shape}")

        self.iterations = 0
        if PETSC_IS_COMPLEX:
            x = self._solve_columns(rhs, guess)
            return x if self._is_complex or np.iscomplexobj(rhs) else x.real.copy()
        x = self._solve_columns(rhs.real, None if guess is None else guess.real)
        if np.iscomplexobj(rhs):
            x = x + 1j * self._solve_columns(rhs.imag, None if guess is None else guess.imag)
        return x

    def _solve_columns(self, b: NDArray[Any], guess: NDArray[Any] | None) -> NDArray[Any]:
        x = np.zeros(b.shape, PETSc.ScalarType, "F") if guess is None else np.array(guess, PETSc.ScalarType, order="F")
        columns = np.array(b, PETSc.ScalarType, order="F")
        for rhs, solution in zip(np.atleast_2d(columns.T), np.atleast_2d(x.T), strict=True):
            if rhs.any():
                self._solve_column(rhs, solution)
            else:  # no tolerance relative to b could be met from a guess
                solution[:] = 0
        return x

    def _solve_column(self, b: NDArray[Any], x: NDArray[Any]) -> None:
        self.ksp.setInitialGuessNonzero(bool(x.any()))
        self.ksp.solve(*(PETSc.Vec().createWithArray(each, comm=PETSc.COMM_SELF) for each in (b, x)))
        iterations, reason = self.ksp.getIterationNumber(), self.ksp.getConvergedReason()
        self.iterations += iterations
        if reason <= 0:
            raise ConvergenceError(f"no solution after {iterations} iterations: {REASONS[reason]}")


def solve(A: SparseMatrix, b: ArrayLike, x0: ArrayLike | None = None, **settings: Any) -> NDArray[Any]:  # noqa: ANN401
    """Solves A x = b once, with the settings of `Solver`."""
    solver = Solver(A, **settings)
    try:
        return solver.solve(b, x0)
    finally:
        solver.ksp.destroy()
