"""Rewrites the table of docs/transients.md: series beside the same runs with time as an input."""

import json
import tempfile
import time
from pathlib import Path

import numpy as np
from command import ifc
from levels import Array, Level, write
from page import publish, table
from scipy.stats import qmc
from transients import HELD_BACK, TUNING, Transient

RUNS = (32, 12, 5)
TEST_RUNS = 24
SEEDS = (20, 21, 22)
# With time as an input, the rows are the runs times the steps, and a fit grows with their cube.
MOST_ROWS_A_RUN = 21


def predicted(folder: Path, dataset: Path, x: Array, fit: list[str], *query: str) -> list[Array]:
    """The fields and their deviations."""
    model = folder / "model.safetensors"
    ifc("train", dataset, *fit, "-o", model)
    np.save(folder / "query.npy", x)
    outputs = ["-o", folder / "y.npy", "--std", folder / "std.npy"]
    ifc("predict", model, "--x", folder / "query.npy", *query, *outputs)
    return [np.load(folder / name) for name in ("y.npy", "std.npy")]


def with_times(x: Array, times: Array) -> Array:
    return np.column_stack([np.repeat(x, len(times), 0), np.tile(times, len(x))])


def score(problem: Transient, seed: int, folder: Path) -> list[float]:
    """Half of the test times lie between the stored steps."""
    x = qmc.Halton(problem.inputs, seed=seed).random(RUNS[0])
    times, asked = (np.linspace(0, 1, steps) for steps in (problem.steps, 2 * problem.steps - 1))
    levels = [
        Level(mesh, x[:runs], problem.solve(x[:runs], mesh, asked)[:, ::2])
        for mesh, runs in zip(problem.meshes, RUNS, strict=True)
    ]
    new = np.random.default_rng(seed).uniform(0.05, 0.95, (TEST_RUNS, problem.inputs))
    truth = problem.solve(new, problem.meshes[-1], asked)

    def error(values: Array) -> float:
        spread = np.linalg.norm(truth - truth.mean())
        return float(np.linalg.norm(values.reshape(truth.shape) - truth) / spread)

    dataset = write(levels, folder)
    manifest = json.loads(dataset.read_text())
    for level in manifest["levels"]:
        level["times"] = times.tolist()
    dataset.write_text(json.dumps(manifest))
    at_times = ("--time", ",".join(map(str, asked)))
    start = time.perf_counter()
    values, deviations = predicted(folder, dataset, new, [], *at_times)
    seconds = time.perf_counter() - start
    covered = np.mean(abs(values - truth) <= 1.96 * deviations + 1e-6 * truth.std())
    unaligned = predicted(folder, dataset, new, ["--without", "alignment"], *at_times)[0]

    kept = slice(None, None, -(-(problem.steps - 1) // (MOST_ROWS_A_RUN - 1)))
    rows = [
        Level(own.mesh, with_times(own.x, times[kept]), np.concatenate(own.y[:, kept]))
        for own in levels
    ]
    start = time.perf_counter()
    as_input = predicted(folder, write(rows, folder), with_times(new, asked), [])[0]
    return [
        error(values),
        error(unaligned),
        error(as_input),
        covered,
        seconds,
        time.perf_counter() - start,
    ]


def measure() -> str:
    rows = []
    for name, problem in (TUNING | HELD_BACK).items():
        with tempfile.TemporaryDirectory() as folder:
            own = np.median([score(problem, seed, Path(folder)) for seed in SEEDS], 0)
        title = name + (" (held back)" if name in HELD_BACK else "")
        errors = [f"{100 * value:.2g}%" for value in own[:3]]
        rows.append([title, *errors, f"{own[3]:.0%}", f"{own[4]:.1f} s", f"{own[5]:.1f} s"])
    header = ["Problem", "Error", "Without the warps", "Time as an input", "Band covers"]
    return table([*header, "Fit", "Fit, time as an input"], rows)


if __name__ == "__main__":
    publish("transients.md", "series-accuracy", measure)
