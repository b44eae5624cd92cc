"""Runs examples/python as its reader would."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import meshio
import numpy as np

EXAMPLES = Path(__file__).parents[2] / "examples/python"


def printed_numbers(script, *arguments):
    command = [sys.executable, EXAMPLES / script, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return [float(number) for number in re.findall(r"(?:=|\+-) (\S+\d)", done.stdout)]


def write_plate(path, a, b, sx, sy, steps):
    """A quarter ring around the hole, with Inglis's stress at the rim, fading outwards."""
    angle, out = np.meshgrid(np.linspace(0, np.pi / 2, steps), np.linspace(0, 1, 4), indexing="ij")
    c, s = np.cos(angle), np.sin(angle)
    points = np.stack([(a + 20 * out) * c, (b + 20 * out) * s, 0 * c], -1).reshape(-1, 3)
    rim = sx * ((a + 2 * b) * a * s**2 - (b * c) ** 2) + sy * (
        (b + 2 * a) * b * c**2 - (a * s) ** 2
    )
    stress = rim / ((a * s) ** 2 + (b * c) ** 2) * np.exp(-out)
    corners = np.arange(c.size).reshape(c.shape)[:-1, :-1].reshape(-1, 1) + [0, 1, 5, 4]
    meshio.write_points_cells(path, points, {"quad": corners}, {"von_mises": stress.ravel()})


class Examples(unittest.TestCase):
    def test_the_optimiser_finds_the_hole_whose_axes_are_as_the_tractions(self):
        x = np.random.default_rng(0).uniform([6, 6, 80, 30], [16, 16, 120, 70], (40, 4))
        with tempfile.TemporaryDirectory() as folder:
            rows = ["a,b,sx,sy,mesh,file"]
            for steps, runs in [(9, 40), (17, 10)]:
                for run in range(runs):
                    write_plate(Path(folder, f"{steps}_{run}.vtu"), *x[run], steps)
                    rows.append(",".join(map(str, [*x[run], steps, f"{steps}_{run}.vtu"])))
            Path(folder, "runs.csv").write_text("\n".join(rows))
            a, _, peak, margin = printed_numbers("optimise.py", folder)
        self.assertAlmostEqual(a, np.sqrt(200), delta=0.3)
        self.assertAlmostEqual(peak, 150, delta=margin)

    def test_calibration_finds_the_inputs_within_its_margins(self):
        conductivity, first, load, second = printed_numbers("calibrate.py")
        self.assertAlmostEqual(conductivity, 1.7, delta=first)
        self.assertAlmostEqual(load, 32, delta=second)
        self.assertLess(max(first / 1.7, second / 32), 0.03)
