"""One model of a category's three values, beside a separate model for each, on the same runs."""

from collections.abc import Callable

import ifc_surrogate as ifc
import numpy as np
from levels import Array, relative_error
from page import publish, table
from problem_sets import PROBLEMS, SEEDS, geometric_mean, over_sets
from problems import Problem

WORDS = 3

Variant = Callable[[Array, int], Array]


def alike(problem: Problem, word: int) -> Variant:
    """As materials differ: each has its own scale, and shifts the inputs' meaning a little."""
    shift = np.random.default_rng(word).uniform(0, 0.1, problem.inputs)
    return lambda x, n: (1 + 0.15 * word) * problem.solve(0.9 * x + shift, n)


def unlike(problem: Problem, word: int) -> Variant:
    """Each gives the inputs other roles and directions, and the field another sign or scale."""
    flips = (np.arange(problem.inputs) + 1) * word % 3 == 1

    def solve(x: Array, n: int) -> Array:
        turned = np.roll(np.where(flips, 1 - x, x), word, 1)
        return (1, -1.5, 0.7)[word] * problem.solve(turned, n)

    return solve


def gain(name: str, seed: int, vary: Callable[[Problem, int], Variant]) -> float:
    problem, rng = PROBLEMS[name], np.random.default_rng(seed)
    queries = rng.random((100, problem.inputs))
    counts = [max(3, runs // 2) for runs in problem.runs]
    joint, apart, truths = [], [], []
    for word in range(WORDS):
        solve, x = vary(problem, word), rng.random((counts[0], problem.inputs))
        levels = [(n, x[:k], solve(x[:k], n)) for n, k in zip(problem.meshes, counts, strict=True)]
        model = ifc.train([{"mesh": n, "x": own, "y": y} for n, own, y in levels], threads=1)
        apart.append(model.predict(queries))
        truths.append(solve(queries, problem.meshes[-1]).reshape(apart[-1].shape))
        joint += [{"mesh": n, "x": np.insert(own, 0, word, 1), "y": y} for n, own, y in levels]
    model = ifc.train({"levels": joint, "ranges": ["x1=a|b|c"]}, threads=1)
    together = [model.predict(np.insert(queries, 0, word, 1)) for word in range(WORDS)]
    truth = np.array(truths)
    return relative_error(np.array(apart), truth) / relative_error(np.array(together), truth)


def gains(name: str, seed: int) -> list[float]:
    return [gain(name, seed, vary) for vary in (alike, unlike)]


def measure() -> str:
    rows = []
    for title, own in over_sets(gains).items():
        rows.append([title])
        for column in own.T:
            worst = min(map(geometric_mean, column.reshape(-1, len(SEEDS))))
            rows[-1] += [f"{geometric_mean(column):.2f}", f"{worst:.2f}"]
    return table(["Problems", "Alike", "At worst", "Unlike", "At worst"], rows)


if __name__ == "__main__":
    publish("inputs.md", "categories", measure)
