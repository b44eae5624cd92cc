"""Studies grown by `suggest`, beside ones grown at random for the same cost."""

import timeit
import warnings
from collections.abc import Iterator, Sequence
from functools import partial

import ifc_surrogate as ifc
import numpy as np
from levels import Array, relative_error
from page import publish, table
from problems import PROBLEMS, Problem

SEEDS = (30, 31, 32, 33, 34)
BATCHES = 4  # For each time that the first study's cost is spent again.
LARGE = 4

Inputs = dict[int, Array]


def node_costs(problem: Problem) -> list[float]:
    """A scalar has no nodes to count, and is costed as a plane."""
    nodes = [problem.solve(np.zeros((1, problem.inputs)), n).size for n in problem.meshes]
    return [
        float(n**2 if size == 1 else size) for n, size in zip(problem.meshes, nodes, strict=True)
    ]


def fit(problem: Problem, inputs: Inputs) -> tuple[list[dict[str, object]], ifc.Model]:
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


def suggested(
    problem: Problem, seed: int, costs: Sequence[float], size: int = 2
) -> Iterator[tuple[float, ifc.Model]]:
    """The cost and the model after each batch, until the cost is `size` times the first."""
    inputs = at_random(problem, seed, 1)
    first = cost_of(inputs, costs)
    ranges = {f"x{i + 1}": (0, 1) for i in range(problem.inputs)}
    levels, model = fit(problem, inputs)
    for batch in range(1, BATCHES * (size - 1) + 1):
        budget = first * (1 + batch / BATCHES) - cost_of(inputs, costs)
        design = ifc.suggest(levels, trained=model, budget=budget, costs=costs, ranges=ranges)
        for run in design["runs"]:
            inputs[run["label"]] = np.vstack([inputs[run["label"]], run["x"]])
        levels, model = fit(problem, inputs)
        yield cost_of(inputs, costs), model


def error_of(problem: Problem, model: ifc.Model) -> float:
    x = np.random.default_rng(0).random((512, problem.inputs))
    truth = problem.solve(x, problem.meshes[-1])
    return relative_error(model.predict(x).reshape(truth.shape), truth)


def errors(problem: Problem, seed: int) -> list[float]:
    *_, (_, grown) = suggested(problem, seed, node_costs(problem))
    start, random = (fit(problem, at_random(problem, seed, size))[1] for size in (1, 2))
    return [error_of(problem, model) for model in (start, random, grown)]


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
        reached = next(cost for cost, model in grown if error_of(heat, model) <= target)
        spent.append([cost_of(random, costs) - first, reached - first])
    by_chance, by_choice = np.mean(spent, 0)
    return (
        f"On Heat, suggested runs match a random study {LARGE} times as large for "
        f"{1 - by_choice / by_chance:.0%} less added solver time."
    )


def measure() -> str:
    means = {
        name: np.exp(np.log([errors(problem, seed) for seed in SEEDS]).mean(0))
        for name, problem in PROBLEMS.items()
    }
    worst, *_, best = sorted(means, key=lambda name: means[name][1] / means[name][2])
    means = {
        "All": np.exp(np.log(list(means.values())).mean(0)),
        f"Best: {best}": means[best],
        f"Worst: {worst}": means[worst],
    }
    rows = [
        [name, *(f"{100 * error:.2g}%" for error in own), f"{own[1] / own[2]:.2f}"]
        for name, own in means.items()
    ]
    gains = table(["Problem", "At first", "Grown at random", "By `suggest`", "Gain"], rows)
    return f"{gains}\n\n{heat_saving()}"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    publish("decisions.md", "growth", measure)
