"""A plate with a hole, solved by linear finite elements on four unrelated triangle meshes."""

import unittest
from dataclasses import replace

import cokriging
import numpy as np
from command import Fit
from levels import Level, relative_error
from scipy.sparse import coo_matrix
from scipy.sparse.linalg import splu
from scipy.spatial import Delaunay

RADIUS = 0.35  # Of the hole in the middle of [-1, 1]^2.
MESHES = (10, 16, 26, 42)  # Cells along a side.
RUNS = (100, 50, 20, 5)


def exact(x, points):
    """Flow past the hole at angle x0, plus a hot spot at angle x1 and of width x2.

    Returns u and -laplace(u), each (runs, points).
    """
    z = points[:, 0] + 1j * points[:, 1]
    turned = z * np.exp(-1j * x[:, :1])
    distance_squared = np.abs(z - 0.65 * np.exp(1j * x[:, 1:2])) ** 2
    width_squared = (0.3 + 0.2 * x[:, 2:]) ** 2
    spot = np.exp(-distance_squared / width_squared)
    source = 4 * spot * (1 - distance_squared / width_squared) / width_squared
    return (turned + RADIUS**2 / turned).real + spot, source


def triangulate(cells):
    """Nodes, triangles and the number of boundary nodes, which come first."""
    random = np.random.default_rng(cells)
    h = 2 / cells
    side = -1 - 1j + h * np.arange(cells)
    around = round(2 * np.pi * RADIUS / h)
    hole = RADIUS * np.exp(2j * np.pi * (np.arange(around) + random.uniform()) / around)
    boundary = np.concatenate([side, 1j * side, -side, -1j * side, hole])

    i, j = np.mgrid[-cells : cells + 1, -cells : cells + 1].reshape(2, -1)
    inner = h * (i + j * np.exp(1j * np.pi / 3)) * np.exp(1j * random.uniform(0, np.pi))
    inner += 0.15 * h * (random.uniform(-1, 1, i.size) + 1j * random.uniform(-1, 1, i.size))
    to_edge = np.minimum(1 - np.maximum(abs(inner.real), abs(inner.imag)), abs(inner) - RADIUS)
    z = np.concatenate([boundary, inner[to_edge > 0.55 * h]])
    points = np.column_stack([z.real, z.imag])
    triangles = Delaunay(points).simplices
    return points, triangles[~(abs(z[triangles]) < 1.001 * RADIUS).all(1)], len(boundary)


def solve(x, cells):
    points, triangles, fixed = triangulate(cells)
    corners = points[triangles]
    edges = np.roll(corners, 1, 1) - np.roll(corners, 2, 1)
    area = abs(edges[:, 0, 0] * edges[:, 1, 1] - edges[:, 0, 1] * edges[:, 1, 0])[:, None, None] / 2
    places = (np.repeat(triangles, 3, 1).ravel(), np.tile(triangles, 3).ravel())
    stiffness = coo_matrix(((edges @ edges.swapaxes(1, 2) / (4 * area)).ravel(), places)).tocsc()
    mass = coo_matrix(((area * (1 + np.eye(3)) / 12).ravel(), places)).tocsr()

    u, source = exact(x, points)
    load = (mass @ source.T)[fixed:] - stiffness[fixed:, :fixed] @ u[:, :fixed].T
    u[:, fixed:] = splu(stiffness[fixed:, fixed:]).solve(load).T
    return Level(cells, x, u, points)


def study(seed):
    """The training levels, and held-out runs on the finest mesh."""
    random = np.random.default_rng(seed)
    x = random.uniform(size=(RUNS[0], 3))
    train = [solve(x[:runs], cells) for cells, runs in zip(MESHES, RUNS, strict=True)]
    return train, solve(random.uniform(size=(64, 3)), MESHES[-1])


class PlateWithHole(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.train, cls.test = study(0)
        cls.model = Fit(cls.train)
        cls.peer = staticmethod(cokriging.fit(cls.train))

    def compare(self, what, level):
        ours, theirs = (relative_error(fit(level), level.y) for fit in (self.model, self.peer))
        print(f"{what}: ifc {ours:.2g}, co-kriging {theirs:.2g}")
        self.assertLessEqual(ours, theirs)

    def test_the_solver_converges_to_the_known_solution(self):
        coarse, fine = (solve(self.test.x, cells) for cells in (10, 40))
        errors = [relative_error(s.y, exact(s.x, s.coords)[0]) for s in (coarse, fine)]
        self.assertGreater(errors[0] / errors[1], 10)

    def test_no_worse_than_cokriging_on_the_finest_mesh(self):
        self.compare("against the finest solver", self.test)

    def test_no_worse_than_cokriging_on_new_nodes_in_the_limit(self):
        points, _, _ = triangulate(67)
        truth = replace(self.test, mesh=np.inf, y=exact(self.test.x, points)[0], coords=points)
        self.compare("against the known solution", truth)


if __name__ == "__main__":
    unittest.main()
