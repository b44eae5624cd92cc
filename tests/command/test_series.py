"""Runs that are series of fields, through files."""

import json
import unittest
from pathlib import Path
from xml.etree import ElementTree

import meshio
import numpy as np
from support import INPUTS, CommandTest, on_grid, relative_error

TIMES = np.linspace(0, 2, 9)


def history(x, mesh, times=TIMES, shape=None):
    """(runs, times, ...)"""
    return np.stack([on_grid(x, mesh, shape) * (1 - np.exp(-t)) for t in times], 1)


class Series(CommandTest):
    def study(self, save=lambda y: y, shape=None, **keys):
        for mesh, runs in ((5, 16), (9, 5)):
            np.save(f"y{mesh}.npy", save(history(INPUTS[:runs], mesh, shape=shape)))
        self.manifest("x{}.npy", "y{}.npy", "dataset.json", times=TIMES.tolist(), **keys)

    def test_times_add_an_axis_after_the_runs(self):
        self.study()
        self.ifc("train", "dataset.json", "-o", "m.safetensors")
        at = ("--at", "0.3,0.6", "--at", "0.5,0.5")
        x = np.array([[0.3, 0.6], [0.5, 0.5]])
        self.assertLess(relative_error(self.predict(*at), history(x, 9)), 2e-3)
        between = self.predict(*at, "--time", "0.6,1.1")
        self.assertLess(relative_error(between, history(x, 9, [0.6, 1.1])), 2e-3)
        peaks = self.predict(*at, "--quantity", "max()", "--time", "0.6,1.1")
        np.testing.assert_allclose(peaks[..., 0], between.max((2, 3)), 1e-3)
        self.assertIn("time", self.ifc("predict", "m.safetensors", *at, "--time", 3).stderr)
        errors = json.loads(self.ifc("eval", "m.safetensors", "dataset.json", "--json").stdout)
        self.assertEqual([level["runs"] for level in errors["levels"]], [16, 5])

    def test_a_pvd_holds_the_times_and_the_values_and_can_be_trained_on(self):
        self.study()
        self.train()
        query = ("--at", "0.3,0.6", "--time", "0.1,0.75,2")
        self.ifc("predict", "m.safetensors", *query, "-o", "a&b.pvd")
        steps = ElementTree.parse("a&b.pvd").findall(".//DataSet")
        self.assertEqual([float(step.get("timestep")) for step in steps], [0.1, 0.75, 2])
        (values,) = self.predict(*query)
        for step, field in zip(steps, values, strict=True):
            mesh = meshio.read(step.get("file"))
            columns, rows = np.rint(mesh.points[:, :2] * [10, 8]).astype(int).T
            np.testing.assert_allclose(mesh.point_data["value"].ravel(), field[rows, columns], 1e-6)
        self.ifc("predict", "m.safetensors", *query, "-o", "c.pvd")
        Path("runs.csv").write_text("a,mesh,file\n0,9,a&b.pvd\n1,9,c.pvd\n")
        self.train("runs.csv")
        again = self.predict("--at", "0.5").reshape(3, -1)
        np.testing.assert_allclose(np.sort(again), np.sort(values.reshape(3, -1)), 1e-5)

    def test_large_arrays_are_read_in_steps_whatever_their_layout(self):
        def channels_last(y):
            return np.stack([y, y**2], -1)

        fields = []
        # Fortran's order is read whole.
        for order in "CF":
            self.study(
                lambda y, order=order: channels_last(y).copy(order), (50, 60), channels=["u", "v"]
            )
            self.train()
            fields.append(self.predict("--at", "0.3,0.6"))
        np.testing.assert_array_equal(*fields)
        self.assertEqual(fields[0].shape, (1, 9, 2, 50, 60))

        self.study(shape=(70, 60))
        Path("y9.npy").write_bytes(Path("y9.npy").read_bytes()[:-8])
        self.assert_refused("y9.npy is cut short", "train", "dataset.json")

    def test_a_step_that_is_not_finite_is_named_and_may_be_dropped(self):
        def spoil(y):
            y[3, 7, 1, 1] = np.nan if len(y) == 16 else y[3, 7, 1, 1]
            return y

        self.study(spoil)
        self.assert_refused("y5.npy, run 4 at time 1.75", "train", "dataset.json")
        self.train("dataset.json", "--drop-nonfinite")
        info = json.loads(self.ifc("info", "m.safetensors", "--json").stdout)
        self.assertEqual([level["runs"] for level in info["levels"]], [15, 5])

    def test_a_steady_model_has_no_time(self):
        self.train()
        self.assert_refused("has no time", "predict", "m.safetensors", "--at", "1,1", "--time", 1)


if __name__ == "__main__":
    unittest.main()
