"""Transients, as arrays, frames and meshes."""

import tempfile
import unittest
from pathlib import Path

import ifc_surrogate as ifc
import meshio
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

X = np.random.default_rng(0).uniform(0, 1, (16, 2))
PLACES, TIMES = np.linspace(0, 1, 7), np.linspace(0, 2, 11)
QUERY = [0.4, 0.6]


def history(x, times=TIMES):
    """(times, places)"""
    return np.outer(1 - np.exp(-(1 + x[0]) * np.asarray(times)), 1 + x[1] * PLACES)


def level(y, **keys):
    return {"levels": [{"mesh": 7, "x": X, "y": y, **keys}]}


MODEL = ifc.train(level(np.stack([history(x) for x in X]), times=TIMES))


class Series(unittest.TestCase):
    def test_a_list_of_times_adds_an_axis_and_one_time_adds_none(self):
        assert_allclose(MODEL.times, TIMES)
        assert_allclose(MODEL.predict(QUERY), history(QUERY), atol=2e-3)
        assert_allclose(MODEL.predict(QUERY, time=0.9), history(QUERY, [0.9])[0], atol=2e-3)
        values, deviations = MODEL.predict(X[:3], time=[0.3, 0.5], std=True)
        self.assertEqual((values.shape, deviations.shape), ((3, 2, 7), (3, 2, 7)))
        self.assertEqual(MODEL.predict(QUERY).shape, (11, 7))
        self.assertEqual(MODEL.jacobian(QUERY, time=[1, 2]).shape, (2, 2, 7))
        self.assertEqual(MODEL.draw(QUERY, 5, time=1).shape, (5, 7))
        self.assertEqual(MODEL.draw(QUERY, 5).shape, (11, 5, 7))
        with self.assertWarnsRegex(ifc.ExtrapolationWarning, "time"):
            MODEL.predict(QUERY, time=3)

    def test_quantities_have_times_only_if_they_change(self):
        assert_allclose(MODEL.quantities("max()", QUERY), history(QUERY)[:, -1], atol=2e-3)
        assert_allclose(MODEL.quantities("max()", QUERY, time=1), history(QUERY)[5, -1], atol=2e-3)
        assert_allclose(MODEL.quantities("when(min() > 0.5)", QUERY), np.log(2) / 1.4, atol=2e-3)

    def test_runs_may_be_ragged_arrays_long_frames_or_lists_of_meshes(self):
        own_times = [np.linspace(0, 2, 10 + run % 3) for run in range(len(X))]
        arrays = [history(x, times) for x, times in zip(X, own_times, strict=True)]
        frames = [
            pd.DataFrame(
                {"time": times.repeat(7), "x": np.tile(PLACES, len(times)), "T": y.ravel()}
            )
            for y, times in zip(arrays, own_times, strict=True)
        ]
        points, cells = np.outer(PLACES, [1, 0, 0]), [("line", [[k, k + 1] for k in range(6)])]
        meshes = [[meshio.Mesh(points, cells, {"T": step}) for step in y] for y in arrays]
        table = pd.DataFrame(
            {"a": X[:, 0], "b": X[:, 1], "mesh": 7, "T": arrays, "times": own_times}
        )
        for dataset in (
            level(arrays, times=own_times),
            level(frames),
            level(meshes, times=own_times),
            table,
        ):
            values = ifc.train(dataset).predict(QUERY, time=[0.5, 1.5])
            assert_allclose(values.reshape(2, 7), history(QUERY, [0.5, 1.5]), atol=3e-3)
        with self.assertRaisesRegex(ifc.Error, 'state their "times"'):
            ifc.train(level(meshes))

    def test_a_history_takes_times_in_place_of_its_axis(self):
        frames = [pd.DataFrame({"time": TIMES, "T": history(x)[:, 0]}) for x in X]
        model = ifc.train(level(frames))
        values, deviations = model.predict(QUERY, time=[0.5, 1.5], std=True)
        misses = abs(values - history(QUERY, [0.5, 1.5])[:, :1])
        self.assertTrue(np.all(misses < 1.96 * deviations) and deviations.max() < 0.01)
        self.assertEqual(model.jacobian(QUERY, time=[0.5, 1, 2]).shape, (3, 2, 1))
        assert_allclose(model.jacobian(QUERY, time=1), [[np.exp(-1.4)], [0]], atol=3e-3)
        self.assertEqual(model.predict(QUERY).shape, (1, 11))

    def test_a_series_is_written_for_paraview_and_an_instant_is_a_mesh(self):
        with tempfile.TemporaryDirectory() as folder:
            MODEL.write(Path(folder, "a.pvd"), QUERY, time=[0.5, 1.5])
            last = meshio.read(Path(folder, "a_t1.vtu")).point_data["value"]
        assert_allclose(last, MODEL.to_meshio(QUERY, time=1.5).point_data["value"])
        assert_allclose(last.ravel(), history(QUERY, [1.5])[0], atol=2e-3)
        with self.assertRaisesRegex(ifc.Error, "one instant"):
            MODEL.to_meshio(QUERY)


if __name__ == "__main__":
    unittest.main()
