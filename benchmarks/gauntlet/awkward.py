"""Valid studies that look like mistakes, and spoilt ones, made from the gauntlet's problems."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from layouts import designs
from levels import Array, Level
from numpy.random import Generator
from problems import Problem

LAYOUTS = ("random", "random", "scattered", "factorial", "one-at-a-time", "fine-in-part")
ODD_NAMES = (
    *("case", "sample", "node", "Interface [mm]", "index", "no", "step", "element", "point"),
    *("size", "label", "time", "x", "n", "part", "frame"),
)


@dataclass
class Study:
    levels: list[Level]
    channels: list[str] | None = None
    inputs: list[str] | None = None  # With these, the runs are the rows of a table.


def solved(problem: Problem, inputs: list[Array]) -> list[Level]:
    return [Level(n, x, problem.solve(x, n)) for n, x in zip(problem.meshes, inputs, strict=True)]


def plain(problem: Problem, rng: Generator) -> Study:
    return Study(solved(problem, designs(problem, str(rng.choice(LAYOUTS)), rng)))


def mixture(problem: Problem, rng: Generator) -> Callable[[Array], Array]:
    """Of one to three inputs, as the share of the unit cube that lies below it."""
    weights = np.zeros(problem.inputs)
    chosen = rng.permutation(problem.inputs)[: rng.integers(1, 4)]
    weights[chosen] = rng.choice([-1, 1], len(chosen)) * rng.uniform(0.5, 1, len(chosen))
    sample = np.sort(rng.random((4000, problem.inputs)) @ weights)
    return lambda x: np.interp(x @ weights, sample, np.linspace(0, 1, len(sample)))


def scale_runs(level: Level, factors: Array) -> None:
    level.y = (level.y.T * factors).T


def rare_regime(problem: Problem, rng: Generator) -> Study:
    """A runaway, a trip or the onset of yield in 2 to 15% of the space. The mesh moves its edge."""
    study, place, share = plain(problem, rng), mixture(problem, rng), rng.uniform(0.02, 0.15)
    factor = rng.choice([0, 0.3, 2, 4, 10, 100])
    is_ramp, drift = rng.random() < 0.3, rng.uniform(-0.2, 0.2)
    for level in study.levels:
        depth = 1 - (1 - place(level.x)) / (share * (1 + drift * problem.meshes[0] / level.mesh))
        scale_runs(level, 1 + (factor - 1) * (np.maximum(depth, 0) if is_ramp else depth > 0))
    return study


def resonance(problem: Problem, rng: Generator) -> Study:
    """Driven through a natural frequency, which the mesh stiffens."""
    study, place = plain(problem, rng), mixture(problem, rng)
    natural, damping = rng.uniform(0.6, 1.4), 10 ** rng.uniform(-2.3, -1.3)
    for level in study.levels:
        stiffened = natural * (1 + 0.02 * (problem.meshes[0] / level.mesh) ** 2)
        ratio = (0.5 + place(level.x)) / stiffened
        scale_runs(level, 1 / abs(1 - ratio**2 + 2j * damping * ratio))
    return study


def residual(problem: Problem, rng: Generator) -> Study:
    """A second channel that is the solver's residual, a side force from mesh noise, or rounding."""
    study, fall = plain(problem, rng), rng.choice([3, 10, 30, 100, 1000])
    kind = rng.choice(["smooth", "scattered", "signed", "rounding"])
    for t, level in enumerate(study.levels):
        runs = len(level.x)
        sizes = {
            "smooth": (1 + level.x[:, 0]) * rng.lognormal(0, 0.2, runs),
            "scattered": rng.lognormal(0, 1.5, runs),
            "signed": rng.normal(size=runs),
            "rounding": 1e-13 * rng.integers(-2, 3, runs) * float(fall) ** t,
        }[kind]
        second = (np.ones_like(level.y).T * sizes * 1e-3 / float(fall) ** t).T
        level.y = np.stack([level.y, second], 1)
    return replace(study, channels=["value", "imbalance"])


def uneven_ranges(problem: Problem, rng: Generator) -> Study:
    """An input over decades, whose high or low end only the finest mesh was run at."""
    inputs = designs(problem, "scattered", rng)
    split, decades, is_high = rng.uniform(0.5, 0.8), rng.integers(2, 7), rng.random() < 0.7
    for x in inputs:
        along = split + (1 - split) * x[:, 0] if x is inputs[-1] else split * x[:, 0]
        x[:, 0] = along if is_high else 1 - along
    levels = solved(problem, inputs)
    for level in levels:
        level.x[:, 0] = 10 ** (decades * level.x[:, 0])
    return Study(levels)


def symmetric_field(problem: Problem, rng: Generator) -> Study:
    """Each run's profile times itself across a square, on grids of any two lengths."""
    study, skew = plain(problem, rng), rng.choice([0, 0.01, 0.05])
    shape = rng.integers(7, 20, 2)
    for level in study.levels:
        flat = level.y.reshape(len(level.x), -1)
        a, b = (np.linspace(0, 1, n) for n in shape)
        size, bend = np.sqrt((flat**2).mean(1))[:, None, None], level.x[:, :1, None]
        level.y = size * np.outer(np.sin(np.pi * a), np.sin(np.pi * b) * (1 + skew * b))
        level.y = level.y * (1 + bend * np.outer(a, b))
        shape = shape + rng.permutation([rng.integers(0, 4), rng.integers(8, 25)])
    return study


def odd_names(problem: Problem, rng: Generator) -> Study:
    """A table of one output, whose real inputs have the names of labels."""
    study = plain(problem, rng)
    for level in study.levels:
        level.y = np.sqrt((level.y.reshape(len(level.x), -1) ** 2).mean(1, keepdims=True))
    return replace(study, inputs=list(rng.permutation(ODD_NAMES)[: problem.inputs]))


VALID = {
    "rare regime": rare_regime,
    "resonance": resonance,
    "residual": residual,
    "uneven ranges": uneven_ranges,
    "symmetric field": symmetric_field,
    "odd names": odd_names,
}


def diverged(y: Array, rows: list[int], rng: Generator) -> None:
    for row in rows:
        y[row] *= 10 ** rng.uniform(4, 30) * rng.lognormal(0, rng.choice([0, 1]), y[row].shape)


def swapped(y: Array, rows: list[int], _: Generator) -> None:
    y[rows] = y[rows[::-1]]


def duplicated(y: Array, rows: list[int], _: Generator) -> None:
    y[rows[0]] = y[rows[0] - 1]


def stopped_early(y: Array, rows: list[int], rng: Generator) -> None:
    y[rows[0]] *= rng.uniform(0.6, 0.92)


def blank(y: Array, rows: list[int], _: Generator) -> None:
    y[rows] = 0


def fill_value(y: Array, rows: list[int], rng: Generator) -> None:
    for row in rows:
        y[row].flat[rng.integers(y[row].size)] = rng.choice([-9999, 9.97e36])


def other_units(y: Array, rows: list[int], rng: Generator) -> None:
    y[rows[0]] *= rng.choice([1e-3, 1 / 25.4, 25.4, 1e3, 1e6])


# Each mishap, with the fewest runs that it strikes, and the most as a share of their level.
SPOILT = {
    "diverged": (diverged, 1, 0.4),
    "swapped": (swapped, 2, 0.0),
    "duplicated": (duplicated, 1, 0.0),
    "stopped early": (stopped_early, 1, 0.0),
    "blank": (blank, 1, 0.2),
    "fill value": (fill_value, 1, 0.2),
    "other units": (other_units, 1, 0.0),
}


def spoilt(kind: str, problem: Problem, rng: Generator) -> tuple[Study, Study]:
    """A mishap on any one level, and the same study with those runs removed."""
    study, (spoil, fewest, share) = plain(problem, rng), SPOILT[kind]
    t = rng.integers(len(study.levels))
    level, runs = study.levels[t], len(study.levels[t].x)
    count = rng.integers(fewest, max(fewest, int(share * runs)) + 1)
    rows = list(rng.permutation(runs)[:count])
    spoil(level.y, rows, rng)
    tidy = study.levels.copy()
    tidy[t] = Level(level.mesh, np.delete(level.x, rows, 0), np.delete(level.y, rows, 0))
    return study, Study(tidy)
