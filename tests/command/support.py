"""A scratch folder with a small study in it, and a way to run the command there."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

IFC = Path(os.environ.get("IFC_COMMAND", Path(__file__).parents[2] / "build/bin/ifc")).resolve()
QUICK = ("--fast", "--iterations", 5, "--threads", 1)


def field(x, mesh, u, v):
    """A smooth field at the positions (u, v), with an error of second order in the mesh."""
    a, b = (column.reshape(-1, *[1] * np.ndim(u)) for column in np.atleast_2d(x).T)
    return 2 + a * np.sin(2 * u) + b * u * v + np.cos(3 * v) * (1 + a) / mesh**2


def on_grid(x, mesh, shape=None):
    axes = [np.linspace(0, 1, length) for length in shape or (mesh, mesh + 2)]
    return field(x, mesh, *np.meshgrid(*axes, indexing="ij"))


INPUTS = np.random.default_rng(0).uniform(0, 1, (16, 2))
LEVELS = [(mesh, INPUTS[:runs], on_grid(INPUTS[:runs], mesh)) for mesh, runs in [(5, 16), (9, 5)]]


def relative_error(predicted, truth):
    assert predicted.shape == truth.shape, (predicted.shape, truth.shape)
    return np.linalg.norm(predicted - truth) / np.linalg.norm(truth)


class CommandTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(scratch.name)
        for mesh, x, y in LEVELS:
            np.save(f"x{mesh}.npy", x)
            np.save(f"y{mesh}.npy", y)
        self.manifest("x{}.npy", "y{}.npy", name="dataset.json")

    def manifest(self, x, y, name="other.json", **keys):
        levels = [{"mesh": m, "x": x.format(m), "y": y.format(m)} for m, _, _ in LEVELS]
        Path(name).write_text(json.dumps({"inputs": ["a", "b"], "levels": levels, **keys}))
        return name

    def run_ifc(self, *arguments, **options):
        command = [IFC, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)

    def ifc(self, *arguments):
        done = self.run_ifc(*arguments)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def train(self, dataset="dataset.json", *flags):
        self.ifc("train", dataset, "-o", "m.safetensors", *QUICK, *flags)
        return Path("m.safetensors").read_bytes()

    def predict(self, *flags):
        self.ifc("predict", "m.safetensors", *flags, "-o", "out.npy")
        return np.load("out.npy")

    def files(self):
        paths = (path for path in Path().rglob("*") if path.is_file())
        return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in paths}

    def assert_refused(self, cause, *arguments, status=1, **options):
        """The command fails with that cause, and neither changes nor leaves a file."""
        before = self.files()
        done = self.run_ifc(*arguments, **options)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertRegex(done.stderr, f"^ifc: error: .*{cause}")
        self.assertEqual(self.files(), before)
