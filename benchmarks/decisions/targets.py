"""Studies that run themselves to a target, beside their first plan grown in proportion."""

import tempfile
from pathlib import Path

import ifc_surrogate as ifc
import numpy as np
from growth import SLACK, error_of, fit, node_costs
from levels import Array
from page import publish, table
from problem_sets import PROBLEMS, geometric_mean, over_sets
from problems import Problem

# The target is the error that validation expects of the first plan, grown this many times.
GROWTH = 4

Outcome = tuple[bool, float, float, float]
"""Whether it said met; its true error over the target; and its cost and error over the plan's."""


def planned(problem: Problem, seed: int, size: float) -> ifc.Design:
    """The first plan has half the gauntlet's runs."""
    ranges = {f"x{i + 1}": (0, 1) for i in range(problem.inputs)}
    runs = [round(size * max(3, runs // 2)) for runs in problem.runs]
    return ifc.plan(ranges, mesh=problem.meshes, runs=runs, costs=node_costs(problem), seed=seed)


def errors_of_plan(problem: Problem, design: ifc.Design) -> tuple[float, float]:
    """The expected one, and the true one."""
    runs = design["runs"]
    inputs = {n: np.array([own["x"] for own in runs if own["label"] == n]) for n in problem.meshes}
    levels, model = fit(problem, inputs)
    return ifc.validate(levels, threads=1)["expected"]["relative"], error_of(problem, model)


def study(name: str, seed: int) -> Outcome:
    problem = PROBLEMS[name]
    grown, costs = planned(problem, seed, GROWTH), node_costs(problem)
    (target, truth), spent = errors_of_plan(problem, grown), grown["cost"] / costs[-1]
    with tempfile.TemporaryDirectory() as folder:
        planned(problem, seed, 1).to_csv(path := Path(folder, "runs.csv"))
        model, end, _, history = ifc.run(
            path,
            lambda inputs, n: problem.solve(np.array([list(inputs.values())], float), int(n))[0],
            target=target,
            budget=2 * spent,
            costs=costs,
            threads=1,
        )
    error = error_of(problem, model)
    return end == "target met", error / target, history[-1]["cost"] / spent, error / truth


def row(title: str, outcomes: Array) -> list[str]:
    claimed, *ratios = outcomes.T
    shares = (f"{np.mean(own):.0%}" for own in (claimed, ratios[0] <= SLACK))
    return [
        title,
        str(len(outcomes)),
        *shares,
        *(f"{geometric_mean(own):.2f}" for own in ratios),
    ]


def measure() -> str:
    header = [
        "Problems",
        "Studies",
        "Said met",
        "Truly met",
        "Error / target",
        "Cost / plan's",
        "Error / plan's",
    ]
    return table(header, [row(*item) for item in over_sets(study).items()])


if __name__ == "__main__":
    publish("studies.md", "targets", measure)
