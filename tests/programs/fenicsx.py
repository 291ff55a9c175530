"""Poisson and elasticity in FEniCSx must give a direct solver's answers with the one option."""

import ufl
from dolfinx import fem, mesh
from dolfinx.fem.petsc import LinearProblem
from mpi4py import MPI
from petsc4py import PETSc


def compare(name, space, a, load, most_iterations):
    wall = fem.locate_dofs_geometrical(space, lambda x: x[0] < 1e-12)
    held = [fem.dirichletbc(fem.Function(space), wall)]

    def solve(options):
        prefix = f"{name}_{options['ksp_type']}_"
        problem = LinearProblem(a, load, bcs=held, petsc_options=options, petsc_options_prefix=prefix)
        return problem.solve().x.petsc_vec.copy(), problem

    expected, _ = solve({"ksp_type": "preonly", "pc_type": "lu"})
    found, problem = solve({"ksp_type": "slant"})
    error = (found - expected).norm() / expected.norm()
    iterations = problem.solver.getIterationNumber()
    PETSc.Sys.Print(f"{name}: {iterations} iterations, relative error {error:.1e}")
    assert problem.solver.getPC().getType() == "slant"
    assert 0 < iterations <= most_iterations and error < 1e-4


cube = mesh.create_unit_cube(MPI.COMM_WORLD, 12, 12, 12)

scalars = fem.functionspace(cube, ("Lagrange", 2))
u, v = ufl.TrialFunction(scalars), ufl.TestFunction(scalars)
compare("poisson", scalars, ufl.inner(ufl.grad(u), ufl.grad(v)) * ufl.dx, v * ufl.dx, 20)

vectors = fem.functionspace(cube, ("Lagrange", 1, (3,)))
u, v = ufl.TrialFunction(vectors), ufl.TestFunction(vectors)
stress = 2 * ufl.sym(ufl.grad(u)) + 1.5 * ufl.div(u) * ufl.Identity(3)
compare("elasticity", vectors, ufl.inner(stress, ufl.grad(v)) * ufl.dx, -v[2] * ufl.dx, 50)
