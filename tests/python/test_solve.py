"""slant.solve against SciPy's direct solver."""

import numpy as np
import pytest
import scipy.sparse as sp
import slant
from petsc4py import PETSc
from scipy.sparse.linalg import spsolve

is_complex = np.issubdtype(PETSc.ScalarType, np.complexfloating)


def laplacian(side):
    line = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (side, side))
    return sp.kronsum(line, line, format="csr")


def convection(side):
    return (laplacian(side) + sp.diags([-0.7, 0.7], [-1, 0], (side * side,) * 2)).tocsr()


def noise(*shape):
    return np.random.default_rng(1).standard_normal(shape)


def assert_solves(A, b, x):
    expected = spsolve(sp.csc_matrix(A, dtype=np.result_type(A.dtype, b.dtype, float)), b).reshape(b.shape)
    assert (x.shape, x.dtype) == (expected.shape, expected.dtype)
    assert np.linalg.norm(x - expected) <= 1e-5 * np.linalg.norm(expected)


@pytest.mark.parametrize("kind", ["matrix", "array"])
@pytest.mark.parametrize("layout", ["bsr", "coo", "csc", "csr", "dia", "dok", "lil"])
def test_takes_every_format(layout, kind):
    A, b = convection(20), noise(400)
    assert_solves(A, b, slant.solve(getattr(sp, f"{layout}_{kind}")(A), b))


@pytest.mark.parametrize("dtype", [np.int8, np.int64, np.float32])
def test_takes_other_numbers(dtype):
    A, b = laplacian(20).astype(dtype), np.ones(400, dtype)
    assert_solves(A, b, slant.solve(A, b))


def test_sums_repeated_entries_and_leaves_its_arguments_alone():
    A = sp.csr_matrix(([1.0, 2.0, 2.0, 3.0], [1, 0, 0, 1], [0, 3, 4]))
    A.indices, A.indptr = A.indices.astype(np.int64), A.indptr.astype(np.int64)
    b, guess = np.array([6.0, 6.0]), np.ones(2)
    np.testing.assert_allclose(slant.solve(A, b, guess), [1, 2])
    assert (A.indices.tolist(), b.tolist(), guess.tolist()) == ([1, 0, 0, 1], [6, 6], [1, 1])


def test_takes_lists_and_arrays_that_are_read_only():
    A = sp.csr_matrix([[2.0, 0], [1, 1]])
    for array in (A.data, A.indices, A.indptr):
        array.flags.writeable = False
    np.testing.assert_allclose(slant.solve(A, [2, 3]), [1, 2])


@pytest.mark.parametrize("b", [noise(400, 1), noise(400, 3), noise(3, 400).T, noise(800)[::2], noise(400) + 1j])
def test_answers_in_the_shape_and_the_type_of_b(b):
    A = convection(20)
    assert_solves(A, b, slant.solve(A, b))


def test_never_drops_an_imaginary_part():
    A, b = laplacian(20) + 0.5j * sp.eye(400), noise(400)
    if is_complex:
        assert_solves(A, b, slant.solve(A, b))
    else:
        with pytest.raises(TypeError, match="built for real numbers"):
            slant.solve(A, b)


def test_solves_trivial_systems():
    assert not slant.solve(laplacian(5), np.zeros(25), np.ones(25)).any()
    assert slant.solve(sp.csr_matrix((0, 0)), []).shape == (0,)


def test_solves_a_saddle_point():
    B = sp.diags([1.0, -1.0], [0, 1], (100, 400))
    A, b = sp.bmat([[laplacian(20), B.T], [B, None]]), noise(500)
    assert_solves(A, b, slant.solve(A, b, rtol=1e-10))


def test_a_solver_keeps_its_own_matrix_and_takes_a_guess():
    A, b = laplacian(60), noise(3600)
    solver = slant.Solver(A)
    A.data[:] = 0
    x = solver.solve(b)
    assert_solves(laplacian(60), b, x)
    assert 0 < solver.iterations < 20
    solver.solve(b, x)
    assert solver.iterations == 0
    assert_solves(laplacian(60), 2 * b, solver.solve(2 * b))


def test_a_solver_frees_petscs_when_it_goes():
    witness = PETSc.Vec().createSeq(1, comm=PETSc.COMM_SELF)
    solver = slant.Solver(laplacian(5))
    solver.ksp.compose("witness", witness)
    assert witness.refcount == 2
    del solver
    assert witness.refcount == 1


@pytest.mark.parametrize("size", [1e6, 1e200])
def test_solves_from_a_guess_that_is_far_off(size):
    A, b = convection(20), noise(400, 2)
    assert_solves(A, b, slant.solve(A, b, size * b))


def test_coordinates_save_iterations_on_a_truss():
    points = np.indices((120, 8)).reshape(2, -1).T.astype(float)
    first, second = np.nonzero(np.triu(np.linalg.norm(points[:, None] - points, axis=2) < 1.5, 1))
    along, bars = points[first] - points[second], np.arange(len(first))
    columns = np.c_[2 * first, 2 * first + 1, 2 * second, 2 * second + 1]
    strain = sp.csr_matrix((np.c_[along, -along].ravel(), (bars.repeat(4), columns.ravel())))[:, 16:]
    A, b = strain.T @ strain, noise(strain.shape[1])
    plain, informed = slant.Solver(A, block_size=2), slant.Solver(A, coordinates=points[8:])
    for solver in (plain, informed):
        assert_solves(A, b, solver.solve(b))
    assert informed.iterations < 0.7 * plain.iterations


def test_raises_where_it_finds_no_solution():
    with pytest.raises(slant.ConvergenceError, match="DIVERGED"):
        slant.solve(sp.csr_matrix([[1.0, 2], [2, 4]]), [1, 0])
    with pytest.raises(slant.ConvergenceError, match="after 2 iterations"):
        slant.solve(laplacian(60), noise(3600), maxiter=2)


eye = sp.eye(4, format="csr")


@pytest.mark.parametrize(
    ("cause", "A", "b", "settings"),
    [
        ("SciPy's sparse matrices", np.eye(4), np.ones(4), {}),
        ("square", eye[:3], np.ones(3), {}),
        ("A has an entry that is not finite", np.nan * eye, np.ones(4), {}),
        ("outside its 1 columns", sp.csr_matrix(([1.0], [7], [0, 1]), (1, 1)), np.ones(1), {}),
        ("b has an entry that is not finite", eye, np.full(4, np.inf), {}),
        ("scale the system", eye, np.full(4, 1e-200), {}),
        ("b must hold numbers", eye, list("abcd"), {}),
        ("the 4 rows", eye, np.ones(5), {}),
        ("x0 must have the shape", eye, np.ones(4), {"x0": np.ones(3)}),
        ("rtol", eye, np.ones(4), {"rtol": np.nan}),
        ("blocks of 3", eye, np.ones(4), {"block_size": 3}),
        ("3 points", eye, np.ones(4), {"coordinates": np.ones((3, 2))}),
    ],
)
def test_names_the_cause_of_bad_input(cause, A, b, settings):
    with pytest.raises((TypeError, ValueError), match=cause):
        slant.solve(A, b, **settings)
