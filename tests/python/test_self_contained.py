"""The package needs nothing but Python, NumPy, and the C and C++ runtimes."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import ifc_surrogate as ifc
import numpy as np

RUNTIMES = {"c", "m", "dl", "pthread", "rt", "gcc_s", "stdc++", "c++", "c++abi", "unwind"}
X = np.random.default_rng(0).uniform(0, 1, (12, 2))
Y = 1 + X @ [[1, 2, 3], [3, 1, 0]]

WITH_NUMPY_ALONE = """
import sys
import ifc_surrogate as ifc

runs = ifc.plan({"a": (0, 1)}, mesh=[4, 8], runs=[8, 3])["runs"]
a, mesh = [run["x"][0] for run in runs], [run["label"] for run in runs]
model = ifc.train({"a": a, "mesh": mesh, "output": [1 + 2 * own for own in a]}, fast=True)
others = {"meshio", "pandas", "pyvista", "scipy"} & set(sys.modules)
print(round(model.predict({"a": 0.5}), 2), *others)
"""


class SelfContained(unittest.TestCase):
    @unittest.skipUnless(sys.platform == "linux", "needs ldd")
    def test_the_module_loads_only_the_runtimes(self):
        loaded = subprocess.check_output(["ldd", ifc._core.__file__], text=True)
        libraries = set(re.findall(r"^\s*lib(\S+)\.so", loaded, re.MULTILINE))
        self.assertIn("c", libraries)
        self.assertEqual(libraries - RUNTIMES, set())

    def test_it_has_the_notices_of_what_it_embeds(self):
        notices = Path(ifc.__file__).with_name("THIRD-PARTY-NOTICES.txt").read_text()
        titles = " ".join(re.findall(r"^-{80}\n\n(.*)", notices, re.MULTILINE)).lower()
        for library in "deflate", "eigen", "json", "lz4", "lzma", "pybind11", "rapidxml", "xtensor":
            self.assertIn(library, titles)

    def test_it_imports_no_other_package(self):
        printed = subprocess.check_output([sys.executable, "-B", "-c", WITH_NUMPY_ALONE], text=True)
        self.assertEqual(printed, "2.0\n")

    def test_archives_are_read_and_damage_is_found(self):
        expected = ifc.train([{"mesh": 3, "x": X, "y": Y}], fast=True).info["data_digest"]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "runs.npz")
            levels = [{"mesh": 3, "x": f"{path}:x", "y": f"{path}:y"}]
            for save in np.savez_compressed, np.savez:
                save(path, x=X, y=Y)
                self.assertEqual(ifc.train(levels, fast=True).info["data_digest"], expected)
            whole = path.read_bytes()
            changed = whole.replace(Y[-1].tobytes(), Y[0].tobytes())
            for cause, damaged in ("cut short", whole[:-30]), ("y.npy in .* damaged", changed):
                path.write_bytes(damaged)
                with self.assertRaisesRegex(ifc.Error, cause):
                    ifc.train(levels)
