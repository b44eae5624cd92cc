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

    def row(group: str) -> list[str]:
        own = np.array([value for key, value in scores.items() if group in (*key, "all")])
        coverage, width = own[:, 0].mean(0), np.exp(np.log(own[:, 1]).mean(0))
        cells = [(f"{share:.1%}", f"{w:.1f}") for share, w in zip(coverage, width, strict=True)]
        return [group, *itertools.chain(*cells)]

    header = ["Problem", "Mean: covered", "Half-width", "Peak: covered", "Half-width"]
    return table(header, [row(group) for group in ("all", *PROBLEMS)])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    publish("decisions.md", "bands", measure)
