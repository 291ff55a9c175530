"""The application tets: -div(k grad u) = 1 in a cube, with u = 0 near its faces, by linear elements.

The mesh is the Delaunay mesh of a shaken body-centred cubic lattice. k is 1000 in 27 balls, and 1 around them.
"""

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.spatial import Delaunay

SHAKE = 0.2  # of the lattice's spacing
BALLS_ALONG_AXIS, BALL_RADIUS, BALL_CONDUCTIVITY = 3, 0.3, 1000.0  # the radius is in spacings of the balls


def make_points(side: int) -> tuple[np.ndarray, np.ndarray]:
    """The coordinates of 2 side^3 points, and which of them are unknowns: all but two layers at each face."""
    cubic = np.array(np.unravel_index(np.arange(side**3), (side,) * 3)).T
    sites = np.concatenate([cubic, cubic + 0.5])
    shake = np.random.default_rng(0).uniform(-SHAKE, SHAKE, sites.shape)
    return (sites + shake) / side, (sites.min(axis=1) >= 1) & (sites.max(axis=1) <= side - 1.5)


def conductivity(at: np.ndarray) -> np.ndarray:
    from_centre = np.mod(BALLS_ALONG_AXIS * at, 1) - 0.5
    return np.where(np.linalg.norm(from_centre, axis=1) < BALL_RADIUS, BALL_CONDUCTIVITY, 1)


def integrate(corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The 4 x 4 stiffness matrices and the volumes of tetrahedra, from corners[cell, corner, axis]."""
    jacobians = corners[:, 1:] - corners[:, :1]
    reference_gradients = np.hstack([-np.ones((3, 1)), np.eye(3)])
    gradients = np.linalg.inv(jacobians) @ reference_gradients
    volumes = np.abs(np.linalg.det(jacobians)) / 6
    weights = conductivity(corners.mean(axis=1)) * volumes
    return np.einsum("c,cai,caj->cij", weights, gradients, gradients), volumes


def assemble(side: int) -> tuple[csr_array, np.ndarray]:
    """The matrix and the right-hand side, in the order of reverse Cuthill-McKee."""
    points, is_unknown = make_points(side)
    cells = Delaunay(points).simplices
    cells = cells[is_unknown[cells].any(axis=1)]
    stiffness, volumes = integrate(points[cells])
    rows, columns = np.broadcast_arrays(cells[:, :, None], cells[:, None, :])
    matrix = coo_array((stiffness.ravel(), (rows.ravel(), columns.ravel())), shape=(len(points),) * 2).tocsr()
    load = np.zeros(len(points))
    np.add.at(load, cells, volumes[:, None] / 4)

    matrix, load = matrix[is_unknown][:, is_unknown], load[is_unknown]
    order = reverse_cuthill_mckee(matrix, symmetric_mode=True)
    return matrix[order][:, order].sorted_indices(), load[order]
