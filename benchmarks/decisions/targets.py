"""Studies that run themselves to a target, beside their first plan grown in proportion."""

import tempfile
import warnings
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import held_back_problems
import ifc_surrogate as ifc
import moving_held_back_problems
import moving_problems
import numpy as np
import problems
from growth import error_of, fit, node_costs
from page import publish, table
from problems import Problem

SEEDS = (20, 21, 22)
SETS: Mapping[str, Mapping[str, Problem]] = {
    "The gauntlet": problems.PROBLEMS,
    "Moving": moving_problems.PROBLEMS,
    "Held back": held_back_problems.PROBLEMS,
    "Moving, held back": moving_held_back_problems.PROBLEMS,
}
PROBLEMS = {name: problem for own in SETS.values() for name, problem in own.items()}
# The target is the error that validation expects of the first plan, grown this many times.
GROWTH = 4
SLACK = 1.5

Outcome = tuple[bool, float, float, float]
"""Whether it said met; its true error over the target; and its cost and error over the plan's."""


def planned(problem: Problem, seed: int, size: float) -> ifc.Design:
    """The first plan has half the gauntlet's runs."""
    ranges = {f"x{i + 1}": (0, 1) for i in range(problem.inputs)}
    runs = [round(size * max(3, runs // 2)) for runs in problem.runs]
    return ifc.plan(
        ranges, mesh=problem.meshes, runs=runs, costs=node_costs(problem), seed=seed
    )


def errors_of_plan(problem: Problem, design: ifc.Design) -> tuple[float, float]:
    """The expected one, and the true one."""
    runs = design["runs"]
    inputs = {n: np.array([own["x"] for own in runs if own["label"] == n]) for n in problem.meshes}
    levels, model = fit(problem, inputs)
    return ifc.validate(levels, threads=1)["expected"]["relative"], error_of(problem, model)


def study(name: str, seed: int) -> Outcome:
    warnings.simplefilter("ignore")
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


def row(title: str, outcomes: list[Outcome]) -> list[str]:
    claimed, *ratios = np.transpose(outcomes)
    shares = (f"{np.mean(own):.0%}" for own in (claimed, ratios[0] <= SLACK))
    return [title, str(len(outcomes)), *shares, *(f"{np.exp(np.log(own).mean()):.2f}" for own in ratios)]


def measure() -> str:
    with ProcessPoolExecutor() as pool:
        work = {
            title: [pool.submit(study, name, seed) for name in names for seed in SEEDS]
            for title, names in SETS.items()
        }
        outcomes = {title: [own.result() for own in each] for title, each in work.items()}
    outcomes["All"] = [own for each in outcomes.values() for own in each]
    header = ["Problems", "Studies", "Said met", "Truly met", "Error / target", "Cost / plan's", "Error / plan's"]
    return table(header, [row(*item) for item in outcomes.items()])


if __name__ == "__main__":
    publish("studies.md", "targets", measure)
