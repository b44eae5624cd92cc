"""The default model on each problem under each layout. docs/accuracy.md defines the columns."""

import argparse
import itertools
import json
import zlib
from concurrent.futures import ProcessPoolExecutor

import cokriging
import held_back_problems
import moving_held_back_problems
import moving_problems
import moving_tuning_problems
import numpy as np
import problems
import tuning_problems
from command import Fit, ifc
from layouts import LAYOUTS, MOVING_LAYOUTS, SPARSE_LAYOUTS, study, suits
from levels import Array, Level, relative_error
from numpy.typing import NDArray
from page import table, write_block

SEEDS = (20, 21, 22)  # No default was tuned on these.
EXACT = 1e-5  # Errors below this count as equal, so that an exact fit cannot carry a mean.
ONE_THREAD = ("--threads", 1)
SETS = {
    "gauntlet": (problems.PROBLEMS, LAYOUTS),
    "tuning": (tuning_problems.PROBLEMS, LAYOUTS + SPARSE_LAYOUTS),
    "held-back": (held_back_problems.PROBLEMS, LAYOUTS + SPARSE_LAYOUTS),
    "moving": (moving_problems.PROBLEMS, MOVING_LAYOUTS),
    "moving-tuning": (moving_tuning_problems.PROBLEMS, (*MOVING_LAYOUTS, "fine-only")),
    "moving-held-back": (moving_held_back_problems.PROBLEMS, (*MOVING_LAYOUTS, "fine-only")),
}
PROBLEMS = {name: problem for own, _ in SETS.values() for name, problem in own.items()}

Outcome = dict[str, float]


def ask(fit: Fit, truth: Level, mesh: float) -> tuple[float, float, float]:
    """The relative error, the coverage and z."""
    predicted = fit(Level(mesh, truth.x, truth.y), "--std", fit.folder / "std.npy")
    deviation = np.load(fit.folder / "std.npy")
    varies = truth.y.std(0) > 1e-9 * truth.y.std(0).max()
    error = max(relative_error(predicted, truth.y), EXACT)
    covered = (abs(predicted - truth.y) <= 1.96 * deviation)[:, varies].mean()
    return (
        error,
        covered,
        error / max(float(np.linalg.norm(deviation) / np.linalg.norm(truth.y)), EXACT),
    )


def run(name: str, layout: str, seed: int, validate: bool = True) -> Outcome:
    problem = PROBLEMS[name]
    rng = np.random.default_rng([seed, zlib.crc32(f"{name} {layout}".encode())])
    levels, tidy = study(problem, layout, rng)
    x = rng.random((64, problem.inputs))

    def truth(mesh: int) -> Level:
        return Level(mesh, x, problem.solve(x, mesh))

    fit, finest = Fit(levels, *ONE_THREAD), truth(problem.meshes[-1])
    error, coverage, z = ask(fit, finest, finest.mesh)
    peers = (cokriging.fit(tidy[first:]) for first in range(len(tidy)))
    best = max(min(relative_error(peer(finest), finest.y) for peer in peers), EXACT)
    unaligned = Fit(levels, *ONE_THREAD, "--without", "alignment")(finest)
    by_warp = max(relative_error(unaligned, finest.y), EXACT) / error
    outcome = {"gain": best / error, "warp": by_warp, "coverage": coverage, "z": z}
    if validate:
        report = json.loads(ifc("validate", fit.dataset, "--json", *ONE_THREAD))
        outcome["validate"] = error / max(report["expected"]["relative"], EXACT)
    if len(levels) > 1:
        middle = truth(4 * round(np.sqrt(np.prod(problem.meshes[-2:])) / 4))
        nearest = min(ask(fit, middle, n)[0] for n in problem.meshes[-2:])
        outcome["between"] = nearest / ask(fit, middle, middle.mesh)[0]
        far = truth(2 * problem.meshes[-1])
        far_error, _, outcome["z beyond"] = ask(fit, far, far.mesh)
        outcome["beyond"] = ask(fit, far, finest.mesh)[0] / far_error
    return outcome


def summary(outcomes: list[Outcome]) -> dict[str, str]:
    def column(name: str) -> Array:
        return np.array([outcome[name] for outcome in outcomes if name in outcome])

    def mean(values: Array) -> str:
        return f"{np.exp(np.log(values).mean()):.2f}" if len(values) else ""

    def share(holds: NDArray[np.bool_]) -> str:
        return f"{holds.mean():.1%}" if len(holds) else ""

    return {
        "Gain": mean(column("gain")),
        "By the warp": mean(column("warp")),
        "Its least": f"{column('warp').min():.2f}",
        "Between": mean(column("between")),
        "Beyond": mean(column("beyond")),
        "Gain < 1/2": share(column("gain") < 0.5),
        "Coverage < 80%": share(column("coverage") < 0.8),
        "z": mean(column("z")),
        "z > 3": share(column("z") > 3),
        "z < 1/5": share(column("z") < 0.2),
        "z > 3 beyond": share(column("z beyond") > 3),
        "`validate` 3 times too low": share(column("validate") > 3),
    }


def measure(problem_set: str, validate: bool) -> tuple[str, str]:
    """A table by layout, and one by problem."""
    names, layouts = SETS[problem_set]
    studies = [
        (name, layout, seed)
        for name, layout, seed in itertools.product(names, layouts, SEEDS)
        if suits(PROBLEMS[name], layout)
    ]
    with ProcessPoolExecutor() as pool:
        outcomes = list(pool.map(run, *zip(*studies, strict=True), itertools.repeat(validate)))

    def row(group: str) -> list[str]:
        pairs = zip(studies, outcomes, strict=True)
        return [group, *summary([o for key, o in pairs if group in (*key, "all")]).values()]

    columns = list(summary(outcomes))
    by_layout = table(["Layout", *columns], [row(group) for group in ("all", *layouts)])
    by_problem = table(["Problem", *columns], [row(group) for group in ("all", *names)])
    return by_layout, by_problem


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="The tuning sets are never written to the docs.")
    parser.add_argument("--set", choices=SETS, default="gauntlet")
    parser.add_argument("--no-validate", action="store_true", help="skip `ifc validate`")
    parser.add_argument("--print", action="store_true", help="leave the docs as they are")
    options = parser.parse_args()
    tables = measure(options.set, not options.no_validate)
    print(*tables, sep="\n\n")
    if not options.set.endswith("tuning") and not (options.print or options.no_validate):
        shown = tables if options.set in ("gauntlet", "moving") else tables[1:]
        write_block("accuracy.md", options.set, "\n\n".join(shown))
