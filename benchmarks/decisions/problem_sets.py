"""Makes a study of every problem with each seed, on all the cores."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor

import held_back_problems
import moving_held_back_problems
import moving_problems
import numpy as np
import problems
from levels import Array
from problems import Problem

SEEDS = (20, 21, 22)
SETS: Mapping[str, Mapping[str, Problem]] = {
    "The gauntlet": problems.PROBLEMS,
    "Moving": moving_problems.PROBLEMS,
    "Held back": held_back_problems.PROBLEMS,
    "Moving, held back": moving_held_back_problems.PROBLEMS,
}
PROBLEMS = {name: problem for own in SETS.values() for name, problem in own.items()}


def geometric_mean(values: Array) -> float:
    return float(np.exp(np.log(values).mean()))


def over_sets(study: Callable[[str, int], Sequence[float]]) -> dict[str, Array]:
    """The (studies, figures) of each set, and of them all."""
    with ProcessPoolExecutor(initializer=warnings.simplefilter, initargs=("ignore",)) as pool:
        work = {
            title: [pool.submit(study, name, seed) for name in names for seed in SEEDS]
            for title, names in SETS.items()
        }
        figures = {title: np.array([own.result() for own in each]) for title, each in work.items()}
    return {**figures, "All": np.vstack(list(figures.values()))}
