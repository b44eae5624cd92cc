"""Studies grown by `suggest`, beside ones grown at random for the same cost."""

import timeit
import warnings
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any

import ifc_surrogate as ifc
import numpy as np
from levels import Array, relative_error
from page import publish, table
from problem_sets import PROBLEMS, SEEDS, geometric_mean, over_sets
from problems import Problem

BATCHES = 4  # For each time that the first study's cost is spent again.
LARGE = 4
FINEST_RUNS = 4
SLACK = 1.5

Inputs = dict[int, Array]
Fit = tuple[list[dict[str, object]], ifc.Model]


def node_costs(problem: Problem) -> list[float]:
    """A scalar has no nodes to count, and is costed as a plane."""
    nodes = [problem.solve(np.zeros((1, problem.inputs)), n).size for n in problem.meshes]
    return [
        float(n**2 if size == 1 else size) for n, size in zip(problem.meshes, nodes, strict=True)
    ]


def fit(problem: Problem, inputs: Inputs) -> Fit:
    levels = [{"mesh": n, "x": x, "y": problem.solve(x, n)} for n, x in inputs.items()]
    return levels, ifc.train(levels, threads=1)


def at_random(problem: Problem, seed: int, size: float) -> Inputs:
    """Nested, with `size` times the gauntlet's runs at each mesh."""
    pool = np.random.default_rng(seed).random((round(size * problem.runs[0]), problem.inputs))
    return {
        n: pool[: round(size * runs)] for n, runs in zip(problem.meshes, problem.runs, strict=True)
    }


def cost_of(inputs: Inputs, costs: Sequence[float]) -> float:
    return sum(len(x) * cost for x, cost in zip(inputs.values(), costs, strict=True))


def with_suggested(
    problem: Problem, inputs: Inputs, fitted: Fit, **options: Any
) -> tuple[Inputs, float]:
    """The runs with those suggested, and the share of the error that they should leave."""
    ranges = {f"x{i + 1}": (0, 1) for i in range(problem.inputs)}
    runs = ifc.suggest(fitted[0], trained=fitted[1], ranges=ranges, **options)["runs"]
    more = {
        n: np.vstack([x, *(r["x"] for r in runs if r["label"] == n)]) for n, x in inputs.items()
    }
    return more, runs[-1]["error_left"]


def suggested(
    problem: Problem, seed: int, costs: Sequence[float], size: int = 2
) -> Iterator[tuple[float, float, ifc.Model]]:
    """Each batch's cost so far, promise and model, until the cost is `size` times the first."""
    inputs = at_random(problem, seed, 1)
    first, fitted = cost_of(inputs, costs), fit(problem, inputs)
    for batch in range(1, BATCHES * (size - 1) + 1):
        budget = first * (1 + batch / BATCHES) - cost_of(inputs, costs)
        inputs, promise = with_suggested(problem, inputs, fitted, budget=budget, costs=costs)
        fitted = fit(problem, inputs)
        yield cost_of(inputs, costs), promise, fitted[1]


@cache
def test_set(problem: Problem) -> tuple[Array, Array]:
    x = np.random.default_rng(0).random((400, problem.inputs))
    return x, problem.solve(x, problem.meshes[-1])


def error_of(problem: Problem, model: ifc.Model) -> float:
    x, truth = test_set(problem)
    return relative_error(model.predict(x).reshape(truth.shape), truth)


def gains(name: str, seed: int) -> list[float]:
    """Over random runs, and over the promise: for all meshes, and then for the finest alone."""
    problem, finest = PROBLEMS[name], PROBLEMS[name].meshes[-1]
    inputs = at_random(problem, seed, 1)
    fitted = fit(problem, inputs)
    at_first = error_of(problem, fitted[1])

    def error(runs: Inputs) -> float:
        return error_of(problem, fit(problem, runs)[1])

    (_, promise, first), *_, (_, _, last) = suggested(problem, seed, node_costs(problem))
    chosen, fine_promise = with_suggested(problem, inputs, fitted, count=FINEST_RUNS, mesh=finest)
    drawn = np.random.default_rng([seed, 1]).random((FINEST_RUNS, problem.inputs))
    fine = error(chosen)
    return [
        error(at_random(problem, seed, 2)) / error_of(problem, last),
        promise * at_first / error_of(problem, first),
        error({**inputs, finest: np.vstack([inputs[finest], drawn])}) / fine,
        fine_promise * at_first / fine,
    ]


def heat_saving() -> str:
    """With the solver's measured times as costs: what random runs spend to match the error."""
    heat = PROBLEMS["heat"]
    x = np.random.default_rng(0).random((400, heat.inputs))
    costs = [timeit.timeit(partial(heat.solve, x, n), number=1) / len(x) for n in heat.meshes]
    spent = []
    for seed in SEEDS:
        random = at_random(heat, seed, LARGE)
        target = error_of(heat, fit(heat, random)[1])
        first = cost_of(at_random(heat, seed, 1), costs)
        grown = suggested(heat, seed, costs, LARGE)
        reached = next(cost for cost, _, model in grown if error_of(heat, model) <= target)
        spent.append([cost_of(random, costs) - first, reached - first])
    by_chance, by_choice = np.mean(spent, 0)
    return (
        f"On Heat, suggested runs match a random study {LARGE} times as large for "
        f"{1 - by_choice / by_chance:.0%} less added solver time."
    )


def measure() -> str:
    rows = []
    for title, own in over_sets(gains).items():
        row = [title]
        for gain, over_promise in own.T.reshape(2, 2, -1):
            is_kept = np.abs(np.log(over_promise)) <= np.log(SLACK)
            row += [f"{geometric_mean(gain):.2f}", f"{is_kept.mean():.0%}"]
        rows.append(row)
    header = ["Problems", "Gain, any mesh", "Promise held", "Gain, finest mesh", "Promise held"]
    return f"{table(header, rows)}\n\n{heat_saving()}"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    publish("decisions.md", "growth", measure)
