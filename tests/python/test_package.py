"""The package, beside the command."""

import contextlib
import io
import json
import pickle
import signal
import tempfile
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ifc_surrogate as ifc
import numpy as np
from command import ifc as command
from levels import Level, write
from numpy.testing import assert_allclose, assert_array_equal

X = np.random.default_rng(0).uniform(0, 1, (24, 2))
QUERIES = np.array([[0.3, 0.6], [0.5, 0.2], [0.7, 0.7]])
ENDLESS = {"model": "gpode-plain", "iterations": 1_000_000}


def fields(x, mesh):
    u, v = np.meshgrid(np.linspace(0, 1, mesh), np.linspace(0, 1, mesh + 2), indexing="ij")
    a, b = x.T[..., None, None]
    return 2 + np.sin(2 * u + a) + b * u * v + np.cos(3 * v) * (1 + a) / mesh**2


LEVELS = [{"mesh": n, "x": X[:runs], "y": fields(X[:runs], n)} for n, runs in [(5, 24), (9, 6)]]
MODEL = ifc.train({"levels": LEVELS, "inputs": ["a", "b"]}, fast=True)


class Package(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def test_arrays_files_and_the_command_give_one_model(self):
        dataset = write([Level(**level) for level in LEVELS], self.folder)
        command("train", dataset, "--fast", "-o", self.folder / "m.safetensors")
        expected = MODEL.predict(QUERIES)
        assert_allclose(expected, fields(QUERIES, 9), rtol=0.01)
        for model in ifc.load(self.folder / "m.safetensors"), ifc.train(dataset, fast=True):
            assert_array_equal(model.predict(QUERIES), expected)
        self.assertLess(ifc.validate(LEVELS, fast=True)["expected"]["relative"], 0.02)

    def test_the_command_gives_the_same_numbers(self):
        model, x, y, std, slopes, draws = (
            self.folder / name for name in ("m", "x.npy", "y.npy", "s.npy", "j.npy", "d.npy")
        )
        MODEL.save(model)
        np.save(x, QUERIES)
        flags = ("--x", x, "--mesh", 7, "-o", y, "--std", std, "--jacobian", slopes)
        command("predict", model, *flags, "--draws", draws, "--count", 4, "--seed", 2)
        assert_allclose(MODEL.predict(QUERIES, mesh=7, std=True), [np.load(y), np.load(std)], 1e-6)
        assert_allclose(MODEL.jacobian(QUERIES, mesh=7), np.load(slopes), 1e-6)
        assert_allclose(MODEL.draw(QUERIES, 4, seed=2, mesh=7), np.load(draws), 1e-6)
        texts = ["max()", "mean(x=0..0.5)"]
        command("predict", model, *flags, "--quantity", texts[0], "--quantity", texts[1])
        both = MODEL.quantities(texts, QUERIES, mesh=7, std=True)
        assert_allclose(both, [np.load(y), np.load(std)], 1e-6)
        assert_allclose(MODEL.jacobian(QUERIES, texts, mesh=7), np.load(slopes), 1e-6)
        printed = command("sensitivity", model, "--quantity", "mean()", "--json")
        self.assertEqual(MODEL.sensitivity("mean()"), json.loads(printed))

    def test_stated_bounds_hold(self):
        far = np.array([[-1, -1], [2, 2]])
        model = ifc.train({"levels": LEVELS, "bounds": (1.5, np.inf)}, fast=True)
        assert_allclose(model.predict(far), MODEL.predict(far).clip(1.5), 1e-6)
        self.assertEqual(model.predict(far).min(), 1.5)
        with self.assertRaisesRegex(ifc.Error, '"bounds" names the channel "c"'):
            ifc.train({"levels": LEVELS, "bounds": {"c": (0, None)}})

    def test_a_query_may_be_named_strided_or_single(self):
        expected = MODEL.predict(QUERIES)
        assert_array_equal(MODEL.predict({"b": QUERIES[:, 1], "a": QUERIES[:, 0]}), expected)
        assert_array_equal(MODEL.predict(np.asfortranarray(QUERIES)), expected)
        assert_allclose(MODEL.predict([0.3, 0.6]), expected[0], 1e-6)
        assert_allclose(MODEL.predict(QUERIES, coords=[[1, 1]])[:, 0], expected[:, -1, -1], 1e-6)
        out = np.empty((3, 4, 5), np.float32)
        self.assertIs(MODEL.predict(QUERIES, shape=(4, 5), out=out), out)
        self.assertIsInstance(MODEL.quantities("max()", [0.3, 0.6]), float)

    def test_mistakes_are_named(self):
        for cause, mistake in {
            "2 inputs": lambda: MODEL.predict([1, 2, 3]),
            "the inputs are": lambda: MODEL.predict({"a": 1, "c": 2}),
            "finite|NaN": lambda: MODEL.predict([np.nan, 0]),
            "median": lambda: MODEL.quantities("median()", QUERIES),
            "out": lambda: MODEL.predict(QUERIES, out=np.empty((3, 11, 9))),
            "rnak": lambda: ifc.train(LEVELS, rnak=3),
            "runs|rows": lambda: ifc.train([{**LEVELS[0], "x": X[:5]}]),
            "needs x, y": lambda: ifc.train([{"x": X, "y": X}]),
            "only as safetensors": lambda: MODEL.save(self.folder / "m.onnx"),
            "model file": lambda: ifc.load(b"not one"),
        }.items():
            with self.subTest(cause), self.assertRaisesRegex(ifc.Error, cause):
                mistake()
        with self.assertWarns(ifc.ExtrapolationWarning):
            MODEL.predict([5, 0.5])

    def test_an_outlier_is_named_and_flagged_unless_the_runs_are_trusted(self):
        x = np.vstack([X, [1.1, 1.1]])
        y = fields(x, 5)
        y[-1] *= 100
        levels = [{"mesh": 5, "x": x, "y": y}, LEVELS[1]]
        with self.assertWarnsRegex(ifc.DataWarning, "left out 1 run: row 25"):
            model = ifc.train(levels, fast=True)
        with self.assertWarnsRegex(ifc.ExtrapolationWarning, "bears out|outlier"):
            model.predict([1.05, 1.05])
        self.assertEqual(ifc.train(levels, fast=True, trust=["runs"]).info["outliers"], [])

    def test_a_model_pickles_and_serves_many_threads(self):
        copy = pickle.loads(pickle.dumps(MODEL))
        with ThreadPoolExecutor(4) as pool:
            for result in pool.map(copy.predict, [QUERIES] * 200):
                assert_array_equal(result, MODEL.predict(QUERIES))

    def test_other_threads_run_during_a_fit_and_ctrl_c_stops_it(self):
        threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with self.assertRaises(KeyboardInterrupt):
            ifc.train(LEVELS, **ENDLESS)

    def test_progress_is_reported_and_drawn(self):
        fractions, drawn = [], io.StringIO()
        ifc.train(LEVELS, fast=True, progress=fractions.append)
        self.assertEqual((fractions, fractions[-1]), (sorted(fractions), 1))
        with contextlib.redirect_stderr(drawn):
            ifc.train(LEVELS, fast=True, progress=True)
        self.assertRegex(drawn.getvalue(), r"Training \[#+\] 100%\nNote: read 30 runs")

    def test_suggestions_keep_to_their_options(self):
        study = {"levels": LEVELS, "inputs": ["a", "b"]}
        design = ifc.suggest(study, trained=MODEL, count=3, mesh=9, ranges={"a": (0.2, 0.4)})
        self.assertEqual([run["label"] for run in design["runs"]], [9] * 3)
        self.assertTrue(all(0.2 <= run["x"][0] <= 0.4 for run in design["runs"]))
