"""The default model beside co-kriging, its band, and what each of its ingredients buys."""

from collections.abc import Sequence
from dataclasses import dataclass

import cokriging
import numpy as np
from command import Fit, simulate
from families import FAMILIES, Design
from levels import Array, Level, Predictor, relative_error
from page import publish, table

FOLDS = 5
INGREDIENTS = [
    "neural-ode",
    "learned-features",
    "regression",
    "carried-error",
    "warped-inputs",
    "fine-scale",
    "product-kernel",
    "ridge-kernel",
    "size-and-shape",
    "fitted-order",
    "matched-walls",
]
TASK_RANGES = {
    "heat": ([0, -1, 0.01], [1, 0, 0.1]),
    "poisson": ([0.1] * 5, [0.9] * 5),
    "poisson-paper": ([0.1] * 5, [0.9] * 5),
    "burgers": ([0.001], [0.999]),
}


@dataclass
class Problem:
    name: str
    folds: list[list[Level]]
    tests: list[Level]  # at the finest training mesh, at 3/4 of it and at twice it


def solve(name: str, unit_x: Array, mesh: int) -> Level:
    if name in FAMILIES:
        return Level(mesh, unit_x, np.array([FAMILIES[name].solve(x, mesh) for x in unit_x]))
    low, high = map(np.array, TASK_RANGES[name])
    x = low + (high - low) * unit_x
    return Level(mesh, x, simulate(name, x, mesh))


def make_problem(name: str, design: Design) -> Problem:
    solver = name.removesuffix("-scattered")
    folds = []
    for fold in range(FOLDS):
        pool = np.random.default_rng(fold).random((sum(design.runs), design.inputs))
        nested = [pool[:runs] for runs in design.runs]
        designs = nested if design.nested else np.split(pool, np.cumsum(design.runs)[:-1])
        folds.append([solve(solver, x, n) for x, n in zip(designs, design.meshes, strict=True)])
    x = np.random.default_rng(10**6).random((128, design.inputs))
    finest = design.meshes[-1]
    return Problem(
        name, folds, [solve(solver, x, n) for n in (finest, finest * 3 // 4, finest * 2)]
    )


def problems() -> list[Problem]:
    runs, doubling, burgers = (100, 50, 20, 5), (8, 16, 32, 64), (16, 24, 32, 64)
    designs = {
        "heat": Design(3, doubling, runs),
        "heat-scattered": Design(3, doubling, runs, nested=False),
        "burgers": Design(1, burgers, runs),
        "burgers-scattered": Design(1, burgers, runs, nested=False),
        "poisson": Design(5, doubling, runs),
        "poisson-paper": Design(5, doubling, runs),
    } | {name: family.design for name, family in FAMILIES.items()}
    return [make_problem(name, design) for name, design in designs.items()]


def mean_errors(predictors: Sequence[Predictor], tests: list[Level]) -> Array:
    errors = [[relative_error(predict(test), test.y) for test in tests] for predict in predictors]
    return np.asarray(np.mean(errors, 0))


def band_cell(fits: list[Fit], test: Level) -> str:
    """Coverage, and the RMS half-width over the RMS error, pooled over the folds."""
    varies = test.y.std(0) > 1e-9 * test.y.std(0).max()
    errors, widths = [], []
    for fit in fits:
        errors.append((fit(test, "--std", fit.folder / "std.npy") - test.y)[:, varies])
        widths.append(1.96 * np.load(fit.folder / "std.npy")[:, varies])
    coverage = np.mean(np.abs(errors) <= widths)
    return f"{coverage:.1%} ({np.linalg.norm(widths) / np.linalg.norm(errors):.1f})"


def measure() -> str:
    errors, bands, ablations = [], [], []
    for problem in problems():
        fits = [Fit(fold) for fold in problem.folds]
        ours = mean_errors(fits, problem.tests)
        theirs = mean_errors([cokriging.fit(fold) for fold in problem.folds], problem.tests)
        cells = [f"{a:.2g} / {b:.2g}" for a, b in zip(ours, theirs, strict=True)]
        errors.append([problem.name, *cells, f"{theirs[0] / ours[0]:,.1f}"])
        bands.append([problem.name, *(band_cell(fits, test) for test in problem.tests)])
        if problem.name.startswith("poisson"):
            continue
        ablations.append([problem.name])
        for ingredient in INGREDIENTS:
            # These two have no effect at a trained mesh.
            at = {"matched-walls": 1, "fitted-order": 2}.get(ingredient, 0)
            without = [Fit(fold, "--without", ingredient) for fold in problem.folds]
            ablations[-1].append(f"{mean_errors(without, [problem.tests[at]])[0] / ours[at]:.2f}")
        for flags in (["--fast"], ["--model", "gpode-plain"]):
            other = mean_errors([Fit(fold, *flags) for fold in problem.folds], problem.tests[:1])
            ablations[-1].append(f"{other[0] / ours[0]:.2f}")
    meshes = ["Finest trained mesh", "3/4 of it", "Twice it"]
    variants = [*(name.replace("-", " ") for name in INGREDIENTS), "`--fast`", "`gpode-plain`"]
    return "\n\n".join(
        [
            "### Relative error: ours / co-kriging's",
            table(["Problem", *meshes, "Times lower at the finest"], errors),
            "### The 95% band: coverage (RMS half-width over RMS error)",
            table(["Problem", *meshes], bands),
            "### Ablation: the error without each ingredient, over the default's",
            table(["Problem", *variants], ablations),
        ]
    )


if __name__ == "__main__":
    publish("accuracy.md", "accuracy", measure)
