"""VTK files in and out, beside meshio; and a part whose hole changes."""

import json
import resource
import unittest
import warnings
import zipfile
from pathlib import Path
from unittest import mock

import meshio
import numpy as np
from scipy.spatial import Delaunay
from support import INPUTS, CommandTest, field, relative_error

SOLVER_DATA = Path(__file__).parents[3] / "shared/data"


def holed_plate(radius, size, seed):
    """Triangles on [0, 2] x [0, 1], round a hole at (0.8, 0.5)."""
    rng = np.random.default_rng(seed)
    axes = (np.linspace(0, end, round(end / size) + 1) for end in (2, 1))
    lattice = np.stack(np.meshgrid(*axes), -1).reshape(-1, 2)
    lattice += rng.uniform(-0.2, 0.2, lattice.shape) * size * ((lattice > 0) & (lattice < [2, 1]))
    lattice = lattice[np.linalg.norm(lattice - [0.8, 0.5], axis=1) > radius + size / 2]
    angles = np.linspace(0, 2 * np.pi, round(9 * radius / size), endpoint=False) + rng.random()
    points = np.vstack([lattice, [0.8, 0.5] + radius * np.c_[np.cos(angles), np.sin(angles)]])
    cells = Delaunay(points).simplices
    sides = points[cells[:, 1:]] - points[cells[:, :1]]
    keep = (cells < len(lattice)).any(axis=1) & (abs(np.linalg.det(sides)) > 1e-12)
    return np.c_[points, np.zeros(len(points))], cells[keep]


def flow(x, points):
    u = field(x, np.inf, *points.T[:2])[0]
    return np.c_[u, points[:, 1] - x[1], np.zeros(len(u))]


def write_table(rows, name="runs.csv"):
    Path(name).write_text("\n".join(["a,b,mesh,file", *(",".join(map(str, row)) for row in rows)]))
    return name


def write_plates(radius_of, extension="vtu"):
    rows = []
    for mesh, runs in ((10, 12), (20, 4)):
        for run, x in enumerate(INPUTS[:runs]):
            points, cells = holed_plate(radius_of(x), 1 / mesh, run)
            rows.append([*x, mesh, f"{mesh}-{run}.{extension}"])
            data = {"U": flow(x, points), "a<&>b": points[:, 0]}
            meshio.write_points_cells(rows[-1][-1], points, [("triangle", cells)], point_data=data)
    return write_table(rows)


def areas(mesh):
    corners = mesh.points[mesh.cells_dict["triangle"], :2]
    return np.linalg.det(corners[:, 1:] - corners[:, :1]) / 2


class VtkTest(CommandTest):
    def test_a_changing_hole_goes_from_vtu_to_vtu(self):
        self.ifc("train", write_plates(lambda x: 0.15 + 0.15 * x[0]), "-o", "m.safetensors")
        queries = ("--at", "0.2,0.5", "--at", "0.8,0.5")
        self.ifc(
            "predict",
            "m.safetensors",
            *queries,
            "-o",
            "out.vtu",
            "--derived",
            "--positions",
            "p.npy",
        )
        for run, a in enumerate((0.2, 0.8)):
            mesh = meshio.read(f"out_{run + 1}.vtu")
            self.assertEqual(list(mesh.point_data), ["U", "a<&>b", "U_magnitude"])
            self.assertGreater(areas(mesh).min(), 0)
            self.assertAlmostEqual(
                areas(mesh).sum(), 2 - np.pi * (0.15 + 0.15 * a) ** 2, delta=0.005
            )
            self.assertLess(
                relative_error(mesh.point_data["U"], flow([a, 0.5], mesh.points)), 0.005
            )
            np.testing.assert_allclose(
                mesh.point_data["U_magnitude"], np.linalg.norm(mesh.point_data["U"], axis=1)
            )
            np.testing.assert_array_equal(np.load("p.npy")[run], mesh.points[:, :2])

        np.save("probe.npy", [[1.02, 0.5, 0]])
        for a, is_outside in ((0.2, False), (0.8, True)):
            done = self.ifc("predict", "m.safetensors", "--at", f"{a},0.5", "--coords", "probe.npy")
            self.assertEqual("1 of 1 point outside the domain" in done.stderr, is_outside)

    def test_a_prediction_takes_the_mesh_of_a_vtk_file(self):
        self.ifc("train", write_plates(lambda _: 0.2, "vtk"), "-o", "m.safetensors")
        self.ifc(
            "predict", "m.safetensors", "--at", "0.5,0.5", "--coords", "10-3.vtk", "-o", "out.vtk"
        )
        given, written = meshio.read("10-3.vtk"), meshio.read("out.vtk")
        np.testing.assert_array_equal(written.points, given.points)
        np.testing.assert_array_equal(written.cells_dict["triangle"], given.cells_dict["triangle"])
        self.assertLess(
            relative_error(written.point_data["U_x"].ravel(), flow([0.5, 0.5], given.points)[:, 0]),
            0.005,
        )

    def test_a_grid_over_a_mesh_has_x_along_x(self):
        points = holed_plate(0.2, 0.1, 0)[0][:, :2]
        np.save("coords.npy", points)
        np.save("y.npy", INPUTS[:, :1] + points[:, 0])
        level = {"mesh": 5, "x": "x5.npy", "y": "y.npy", "coords": "coords.npy"}
        Path("dataset.json").write_text(json.dumps({"levels": [level]}))
        self.train()
        for name in ("out.vtk", "out.vtu"):
            self.ifc("predict", "m.safetensors", "--at", "0.5,0.5", "--shape", "9x3", "-o", name)
            mesh = meshio.read(name)
            np.testing.assert_allclose(mesh.points.max(axis=0), [2, 1, 0])
            self.assertEqual(len(np.unique(mesh.points[:, 0])), 9)
            np.testing.assert_allclose(
                mesh.point_data["value"].ravel(), 0.5 + mesh.points[:, 0], atol=1e-3
            )

    def test_a_huge_claim_is_refused_under_a_memory_cap(self):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (1 << 29, 1 << 29))

        write_plates(lambda _: 0.2)
        text = Path("10-0.vtu").read_text()
        points = text.split('NumberOfPoints="')[1].split('"')[0]
        Path("10-0.vtu").write_text(text.replace(f'Points="{points}"', 'Points="190000000"'))
        sanitized = b"__asan_init" in Path(self.ifc("--version").args[0]).read_bytes()
        options = {} if sanitized else {"preexec_fn": cap}
        self.assert_refused(
            "does not hold 570000000 numbers", "train", "runs.csv", "--threads", 1, **options
        )

    def test_an_archive_is_read_as_numpy_reads_it(self):
        expected = self.train()
        arrays = {path.stem: np.load(path) for path in Path().glob("?[59].npy")}
        with mock.patch.object(zipfile, "ZIP64_LIMIT", 100):
            np.savez("runs.npz", **{**arrays, "y9": 0 * arrays["y9"]})
        with warnings.catch_warnings(), zipfile.ZipFile("runs.npz", "a") as archive:
            warnings.simplefilter("ignore")
            archive.write("y9.npy")
        self.assertEqual(self.train(self.manifest("runs.npz:x{}", "runs.npz:y{}")), expected)

    def test_a_test_set_may_keep_a_column_that_restates_the_mesh(self):
        rows = [[a, b, m * m, m, a + 3 * b + 1 / m**2] for m in (4, 8) for a, b in INPUTS[:8]]
        np.savetxt("runs.csv", rows, delimiter=",", header="a,b,cells,mesh,output", comments="")
        np.savetxt(
            "test.csv",
            np.array(rows)[8:, [1, 2, 0, 3, 4]],
            delimiter=",",
            header="B,cells,A,mesh,output",
            comments="",
        )
        self.assertIn(
            'left out the column "cells"',
            self.ifc("train", "runs.csv", "-o", "m.safetensors").stdout,
        )
        done = self.ifc("eval", "m.safetensors", "test.csv", "--json")
        self.assertIn('"cells"', done.stderr)
        self.assertLess(json.loads(done.stdout)["levels"][0]["overall"]["relative"], 1e-4)


@unittest.skipUnless(SOLVER_DATA.is_dir(), "the studies from OpenFOAM and CalculiX are not here")
class SolverFilesTest(CommandTest):
    def read_back(self, name):
        """Two copies of a file are a study whose every prediction is that file."""
        for copy in "ab":
            Path(copy + name).write_bytes((SOLVER_DATA / "openfoam-files" / name).read_bytes())
        self.train(write_table([[0, 0, 1, "a" + name], [1, 1, 1, "b" + name]]))
        self.ifc("predict", "m.safetensors", "--at", "0.5,0.5", "-o", "out.vtu")
        return meshio.read("out.vtu")

    def test_openfoam_volumes_are_planes_with_the_solvers_own_values(self):
        for name in ("internal.vtu", "legacy_ascii.vtk", "legacy_binary.vtk"):
            mesh = self.read_back(name)
            self.assertEqual((len(mesh.points), len(mesh.cells_dict["quad"])), (1754 // 2, 805))
            self.assertAlmostEqual(mesh.cell_data["p"][0][0], -5.25067, 5)
            np.testing.assert_allclose(mesh.cell_data["U"][0][0], [6.98623, -0.0735625, 0], 1e-6)

    def test_an_openfoam_patch_is_a_line_and_probes_are_histories(self):
        inlet = self.read_back("inlet.vtp")
        self.assertEqual((len(inlet.points), len(inlet.cells_dict["line"])), (18 // 2, 8))
        for name, rows in (("probes_p", 10), ("probes_p_short", 6)):
            history = self.read_back(name)
            np.testing.assert_array_equal(history.points[:, 0], 20 * np.arange(1, rows + 1))
            np.testing.assert_allclose(history.point_data["probe4"], np.loadtxt("a" + name)[:, 5])
        write_table([[0, 0, 1, "aprobes_p"], [1, 1, 1, "aprobes_p_short"]])
        self.train("runs.csv")
        self.assertIn("span different times", self.ifc("info", "m.safetensors").stdout)
