"""How often the band of a mean and of a peak holds the solver's value, over the gauntlet."""

import itertools
import warnings

import ifc_surrogate as ifc
import numpy as np
from layouts import study
from levels import Array
from page import publish, table
from problems import PROBLEMS

SEEDS = (30, 31, 32)  # No default was tuned on these.
LAYOUTS = ("random", "scattered")
QUANTITIES = ("mean()", "max()")


def trapezoid_mean(fields: Array) -> Array:
    while fields.ndim > 1:
        cells = fields if fields.shape[-1] == 1 else (fields[..., 1:] + fields[..., :-1]) / 2
        fields = cells.mean(-1)
    return fields


def score(name: str, layout: str, seed: int) -> Array:
    """The coverage, then the RMS half-width in RMS errors, of each quantity."""
    problem, rng = PROBLEMS[name], np.random.default_rng(seed)
    levels, _ = study(problem, layout, rng)
    model = ifc.train([{"mesh": level.mesh, "x": level.x, "y": level.y} for level in levels])
    x = rng.random((128, problem.inputs))
    fields = problem.solve(x, problem.meshes[-1])
    truth = np.stack([trapezoid_mean(fields), fields.reshape(len(x), -1).max(1)], 1)
    values, deviations = model.quantities(QUANTITIES, x, std=True)
    errors, reach = abs(values - truth), 1.96 * deviations
    widths = np.linalg.norm(reach, axis=0) / np.linalg.norm(errors, axis=0)
    return np.stack([(errors <= reach).mean(0), widths])


def measure() -> str:
    scores = {key: score(*key) for key in itertools.product(PROBLEMS, LAYOUTS, SEEDS)}

    every = np.array(list(scores.values()))
    coverage, width = every[:, 0].mean(0), np.exp(np.log(every[:, 1]).mean(0))
    worst = every[:, 0].reshape(len(PROBLEMS), -1, len(QUANTITIES)).mean(1).min(0)
    rows = [
        [f"`{quantity}`", f"{coverage[k]:.1%}", f"{worst[k]:.1%}", f"{width[k]:.1f}"]
        for k, quantity in enumerate(QUANTITIES)
    ]
    return table(["Quantity", "Covered", "On the worst problem", "Half-width"], rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    publish("decisions.md", "bands", measure)
