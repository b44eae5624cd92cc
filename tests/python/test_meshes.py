"""meshio's and PyVista's meshes, as runs, as places to predict at, and as predictions."""

import importlib.util
import tempfile
import unittest
from pathlib import Path

import ifc_surrogate as ifc
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

X = np.random.default_rng(0).uniform(0, 1, (14, 2))
RUNS = [(mesh, x) for mesh, runs in [(4, 14), (7, 5)] for x in X[:runs]]
QUERY = {"a": 0.4, "b": 0.6}


def heat(points, a, b):
    return 2 + a * points[:, 0] + b * points[:, 2]


def plate(steps, width=2.0):
    """The points and the quads of a plate in the plane y = 3."""
    u, v = np.meshgrid(np.linspace(0, width, steps), np.linspace(0, 1, steps))
    first = np.arange(steps**2).reshape(steps, steps)[:-1, :-1].reshape(-1, 1)
    return np.stack([u, 3 + 0 * u, v], -1).reshape(-1, 3), first + [0, 1, steps + 1, steps]


def study(results):
    a, b = np.transpose([x for _, x in RUNS])
    return {"a": a, "b": b, "mesh": [mesh for mesh, _ in RUNS], "result": results}


class MeshChecks:
    """A library supplies mesh(points, quads, point_data, cell_data), save and predict."""

    def solved(self, steps, x, width=2.0):
        points, quads = plate(steps, width)
        arrays = {"T": heat(points, *x), "U": x[0] * points + x[1]}
        return self.mesh(points, quads, arrays, {})

    def test_meshes_give_the_model_of_their_files(self):
        meshes = [self.solved(*run) for run in RUNS]
        model = ifc.train(study(meshes), fast=True)
        self.assertEqual(model.channels, ("T", "U_x", "U_y", "U_z"))
        with tempfile.TemporaryDirectory() as folder:
            files = [Path(folder, f"{run}.vtu") for run in range(len(RUNS))]
            for mesh, file in zip(meshes, files, strict=True):
                self.save(mesh, file)
            table = {"file" if key == "result" else key: own for key, own in study(files).items()}
            digest = ifc.train(table, fast=True).info["data_digest"]
        self.assertEqual(model.info["data_digest"], digest)
        level = {"mesh": [mesh for mesh, _ in RUNS], "x": [x for _, x in RUNS], "y": meshes}
        self.assertEqual(ifc.train([level], fast=True).info["data_digest"], digest)

    def test_a_prediction_has_the_shape_for_its_inputs_with_arrays_and_deviations(self):
        model = ifc.train(study([self.solved(n, x, 1 + x[0]) for n, x in RUNS]), fast=True)
        result = self.predict(model, QUERY, derived=True)
        assert_allclose(result.points, plate(7, 1.4)[0], atol=1e-3)
        assert_allclose(result.point_data["T"], heat(result.points, 0.4, 0.6), 0.01)
        assert_allclose(result.point_data["U"], 0.4 * result.points + 0.6, 0.01)
        deviations = model.predict(QUERY, std=True, derived=True)[1]
        assert_array_equal(result.point_data["U_std"], deviations[1:4].T)
        self.assertEqual(len(result.point_data), 6)
        assert_array_equal(result.cells_dict[self.QUAD], plate(7)[1])

    def test_a_given_mesh_is_copied_with_the_prediction_at_its_points(self):
        model = ifc.train(study([self.solved(*run) for run in RUNS]), fast=True)
        points, quads = plate(5, 1.5)
        given = self.mesh(points, quads, {"own": np.arange(25.0)}, {"T": np.zeros(16)})
        assert_allclose(model.predict(QUERY, coords=given)[0], heat(points, 0.4, 0.6), 0.01)
        result = self.predict(model, QUERY, coords=given)
        self.assertEqual(set(result.point_data), {"own", "T", "U", "T_std", "U_std"})
        self.assertEqual(list(result.cell_data), [])
        self.assertEqual([*given.point_data, *given.cell_data], ["own", "T"])
        assert_allclose(result.point_data["T"], heat(points, 0.4, 0.6), 0.01)
        assert_allclose(self.predict(model, QUERY, shape=(3, 3)).points.mean(0), [1, 3, 0.5])
        with self.assertRaisesRegex(TypeError, "coords"):
            model.predict(QUERY, mesh=given)
        with self.assertRaisesRegex(ifc.Error, "one run"):
            self.predict(model, X)

    def test_values_of_cells_stay_with_cells(self):
        def solved(steps, x):
            points, quads = plate(steps)
            return self.mesh(points, quads, {}, {"T": heat(points[quads].mean(1), *x)})

        model = ifc.train(study([solved(*run) for run in RUNS]), fast=True)
        result, truth = self.predict(model, QUERY), solved(7, [0.4, 0.6])
        assert_allclose(result.cell_data["T"], truth.cell_data["T"], 0.01)
        self.assertEqual(set(result.cell_data), {"T", "T_std"})

    def test_the_first_axis_of_a_regular_grid_is_x(self):
        u, v = np.meshgrid(np.linspace(0, 1, 5), np.linspace(0, 1, 3), indexing="ij")
        model = ifc.train([{"mesh": 5, "x": X, "y": [1 + a * u + b * v for a, b in X]}], fast=True)
        for keys in {}, {"shape": (4, 6)}:
            result = self.predict(model, [0.4, 0.6], **keys)
            assert_allclose(result.point_data["value"], 1 + result.points @ [0.4, 0.6, 0], 0.01)
            assert_allclose(
                model.predict([0.4, 0.6], coords=result), result.point_data["value"], 1e-5
            )


@unittest.skipUnless(importlib.util.find_spec("meshio"), "meshio is not installed")
class Meshio(MeshChecks, unittest.TestCase):
    QUAD = "quad"
    predict = staticmethod(ifc.Model.to_meshio)

    def mesh(self, points, quads, point_data, cell_data):
        import meshio

        blocks = {name: [values] for name, values in cell_data.items()}
        return meshio.Mesh(points, {"quad": quads}, point_data, blocks)

    def save(self, mesh, path):
        mesh.write(path)


@unittest.skipUnless(importlib.util.find_spec("pyvista"), "PyVista is not installed")
class PyVista(MeshChecks, unittest.TestCase):
    QUAD = 9
    predict = staticmethod(ifc.Model.to_pyvista)

    def mesh(self, points, quads, point_data, cell_data):
        import pyvista

        mesh = pyvista.UnstructuredGrid({self.QUAD: quads}, points)
        mesh.point_data.update(point_data)
        mesh.cell_data.update(cell_data)
        return mesh

    def save(self, mesh, path):
        mesh.save(path)

    def test_every_kind_of_dataset_is_a_run(self):
        import pyvista

        def image(n):
            return pyvista.ImageData(dimensions=(n, n, n), spacing=[1 / (n - 1)] * 3)

        for make in (
            image,
            lambda n: image(n).cast_to_rectilinear_grid(),
            lambda n: image(n).cast_to_structured_grid(),
            lambda n: image(n).cast_to_pointset(),
            lambda n: pyvista.Plane(direction=(0, 1, 0), i_resolution=n, j_resolution=n),
        ):
            meshes = [make(mesh) for mesh, _ in RUNS]
            for mesh, (_, x) in zip(meshes, RUNS, strict=True):
                mesh["T"] = heat(mesh.points, *x)
            model = ifc.train({"runs": study(meshes), "channels": "T"}, fast=True)
            result = model.to_pyvista(QUERY)
            assert_allclose(result.active_scalars, heat(result.points, 0.4, 0.6), 0.01)
        with self.assertRaisesRegex(ifc.Error, "combine"):
            ifc.train(study([pyvista.MultiBlock([mesh]) for mesh in meshes]))
