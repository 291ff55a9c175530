"""Solves -u'' = 1 on a line with Slant's types, which options can replace.

python3 poisson.py -dll_append $(pkg-config --variable plugin slant)
"""

import sys

import petsc4py

petsc4py.init(sys.argv)
from petsc4py import PETSc  # noqa: E402  (it must follow init)

POINTS = 99

matrix = PETSc.Mat().create()
matrix.setSizes(POINTS)
matrix.setType("diaadaptive")
matrix.setFromOptions()
matrix.setUp()
for i in range(*matrix.getOwnershipRange()):
    for j in range(max(i - 1, 0), min(i + 2, POINTS)):
        matrix[i, j] = 2 if i == j else -1
matrix.assemble()
u, b = matrix.createVecs()
b.set(1 / (POINTS + 1) ** 2)

solver = PETSc.KSP().create()
solver.setOperators(matrix)
solver.setType("tgmres")
solver.getPC().setType("lusgs")
solver.setTolerances(rtol=1e-8)
solver.setFromOptions()
solver.solve(b, u)
PETSc.Sys.Print(f"largest {u.norm(PETSc.NormType.INFINITY):.4f}")
