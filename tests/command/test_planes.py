"""Slices and layers: where results are written, and which test sets and meshes fit a model."""

import json
from pathlib import Path

import meshio
import numpy as np
from support import CommandTest


def lattice(xs, ys, zs):
    """Quads where one axis has a single position, or else bricks."""
    points = np.stack(np.meshgrid(xs, ys, zs, indexing="ij"), -1)
    index = np.arange(points[..., 0].size).reshape(points.shape[:3]).squeeze()
    quads = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], -1)
    if index.ndim == 2:
        return points.reshape(-1, 3), ("quad", quads.reshape(-1, 4))
    bricks = np.concatenate([quads[:, :, :-1], quads[:, :, 1:]], -1)
    return points.reshape(-1, 3), ("hexahedron", bricks.reshape(-1, 8))


def slab(mesh, layers):
    side = np.linspace(0, 1, mesh + 1)
    return lattice(side, side, np.linspace(3, 3.1, layers + 1))


def write_study(name, meshes, at_cells=False):
    """S = a (1 + x), on each mesh by its label."""
    rows = ["a,mesh,file"]
    for label, (points, cells) in meshes.items():
        x = points[cells[1], 0].mean(1) if at_cells else points[:, 0]
        for a in (1.0, 2.0, 3.0, 4.0):
            data = (
                {"cell_data": {"S": [a * (1 + x)]}}
                if at_cells
                else {"point_data": {"S": a * (1 + x)}}
            )
            rows.append(f"{a},{label},{name}-{label}-{a}.vtu")
            meshio.write_points_cells(rows[-1].split(",")[2], points, [cells], **data)
    Path(f"{name}.csv").write_text("\n".join(rows))
    return f"{name}.csv"


class PlanesTest(CommandTest):
    def written(self, name, *flags):
        self.ifc("predict", "m.safetensors", "--at", 2, "-o", name, *flags)
        return meshio.read(name)

    def error_on(self, dataset):
        done = self.ifc("eval", "m.safetensors", dataset, "--json")
        return json.loads(done.stdout)["levels"][0]["overall"]["relative"]

    def test_a_slice_is_written_at_its_place(self):
        side = np.linspace(0, 1, 4)
        for axis, mesh in ((2, lattice(side, side, [3])), (1, lattice(side, [3], side))):
            self.train(write_study("runs", {3: mesh}))
            for name in ("out.vtu", "out.vtk"):
                np.testing.assert_array_equal(self.written(name).points, mesh[0])
                points = self.written(name, "--shape", "3x2").points
                np.testing.assert_array_equal(points[:, axis], 3)
                self.assertEqual(np.ptp(points, axis=0).sum(), 2)

    def test_a_solid_keeps_a_thin_level_and_takes_thin_tests_and_slices(self):
        for at_cells in (False, True):
            self.train(write_study("runs", {4: slab(4, 1), 8: slab(8, 2)}, at_cells))
            total = self.predict("--at", 2, "--quantity", "integral(S)")
            np.testing.assert_allclose(total, 0.3, 1e-3)
            self.assertLess(self.error_on(write_study("test", {8: slab(8, 1)}, at_cells)), 1e-3)
            thin = self.written("out.vtu", "--coords", "test-8-1.0.vtu")
            np.testing.assert_array_equal(thin.points, slab(8, 1)[0])

        side = np.linspace(0, 1, 9)
        points, cells = lattice(side, side, [3.07])
        self.assertLess(self.error_on(write_study("test", {8: (points, cells)}, True)), 1e-3)
        cut = self.written("out.vtu", "--coords", "test-8-1.0.vtu")
        np.testing.assert_array_equal(cut.points, points)

    def test_a_plane_takes_thin_tests_and_meshes(self):
        self.train(write_study("runs", {4: slab(4, 1), 8: slab(8, 1)}))
        np.testing.assert_allclose(self.predict("--at", 2, "--quantity", "integral(S)"), 3, 1e-3)
        self.assertLess(self.error_on(write_study("test", {8: slab(6, 1)})), 1e-3)
        thick = write_study("thick", {8: slab(8, 2)})
        self.assert_refused("one cell thick", "eval", "m.safetensors", thick)
        plane = self.written("out.vtu", "--coords", "test-8-1.0.vtu")
        self.assertEqual(len(plane.cells_dict["quad"]), 36)
        np.testing.assert_allclose(plane.points[:, 2], 3.05)
        np.testing.assert_allclose(plane.point_data["S"], 2 + 2 * plane.points[:, 0], 1e-3)
