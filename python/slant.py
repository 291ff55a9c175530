"""Slant for Python. See docs/python.md.

`import slant` registers Slant's types with petsc4py's PETSc, and gives `solve` for SciPy's matrices.
`python -m slant` prints the option that loads Slant into any other program on that PETSc.
"""

import shlex

from _slant.plugin import LIBRARY, register

if __name__ == "__main__":  # without starting PETSc, since MPI may not start on a cluster's login node
    print("-dll_append", shlex.quote(str(LIBRARY)))
else:
    register()
    from _slant.solver import ConvergenceError, Solver, solve

    __all__ = ["LIBRARY", "ConvergenceError", "Solver", "solve"]
