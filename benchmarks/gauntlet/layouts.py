"""Studies as engineers lay them out: designs, and mishaps on the coarsest level."""

import itertools

import numpy as np
from levels import Array, Level
from problems import Problem

LAYOUTS = (
    "random",
    "scattered",
    "factorial",
    "one-at-a-time",
    "fine-in-part",
    "failed-run",
    "noisy-coarse",
    "unrelated-coarse",
    "fine-only",
)
MOVING_LAYOUTS = LAYOUTS[:3]
SPARSE_LAYOUTS = ("two-level", "few-runs")
MAX_CORNERS = 128


def suits(problem: Problem, layout: str) -> bool:
    return layout != "two-level" or problem.inputs >= 3


def fraction(values: int, inputs: int, runs: int, rng: np.random.Generator) -> Array:
    """At most `runs` distinct points of a full factorial, in random order."""
    chosen = rng.choice(values**inputs, min(runs, values**inputs), replace=False)
    return np.transpose(np.unravel_index(chosen, (values,) * inputs)) / (values - 1)


def designs(problem: Problem, layout: str, rng: np.random.Generator) -> list[Array]:
    p, runs = problem.inputs, problem.runs
    if layout == "scattered":
        return [rng.random((n, p)) for n in runs]
    if layout == "two-level":
        corners = fraction(2, p, MAX_CORNERS, rng)
        finer = (max(3, min(n, len(corners) >> k)) for k, n in enumerate(runs[1:], 1))
        return [corners, *(corners[:n] for n in finer)]
    if layout == "few-runs":
        runs = tuple(max(3, round(n / 3)) for n in runs)
    pool = rng.random((runs[0], p))
    if layout == "factorial" and 2**p > runs[0]:
        pool = fraction(3, p, runs[0], rng)
    elif layout == "factorial":
        values = np.linspace(0, 1, round(runs[0] ** (1 / p)))
        pool = rng.permutation(np.array(list(itertools.product(values, repeat=p))))
    if layout == "one-at-a-time":
        steps = (0, 0.17, 0.33, 0.67, 0.83, 1)
        arms = [np.where(np.arange(p) == i, v, 0.5) for i in range(p) for v in steps]
        pool = np.vstack([np.full(p, 0.5), rng.permutation(np.array(arms))])
    if layout == "fine-in-part":
        pool[: runs[-1], 0] *= 0.3
    if layout == "fine-only":
        return [pool[: 4 * p]]
    return [pool[:n] for n in runs]


def study(
    problem: Problem, layout: str, rng: np.random.Generator
) -> tuple[list[Level], list[Level]]:
    """The runs that ifc gets, and those that co-kriging gets: without the failed run."""
    inputs = designs(problem, layout, rng)
    meshes = problem.meshes[-len(inputs) :]
    levels = [Level(n, x, problem.solve(x, n)) for n, x in zip(meshes, inputs, strict=True)]
    coarse = levels[0]
    if layout == "noisy-coarse":
        coarse.y = coarse.y + 0.1 * coarse.y.std(0) * rng.standard_normal(coarse.y.shape)
    if layout == "unrelated-coarse":
        coarse.y = problem.solve(1 - np.roll(coarse.x, 1, 1), int(coarse.mesh))
    if layout == "failed-run":
        coarse.y[-1] = 0
        return levels, [Level(coarse.mesh, coarse.x[:-1], coarse.y[:-1]), *levels[1:]]
    return levels, levels
