"""Whole fits to Heat, beside the peers' fits to the same runs."""

import importlib.util
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import cokriging
import numpy as np
from command import ifc
from levels import Level, read, relative_error

FOLDS = 5
REPEATS = 3
DEFAULT, FAST, COKRIGING, SKETCH = (
    "`ifc train`",
    "`ifc train --fast`",
    "Co-kriging, NumPy and SciPy",
    "IFC-GPODE, PyTorch",
)


@dataclass
class Results:
    """One entry for each fold."""

    seconds: list[float] = field(default_factory=list)
    errors: list[float] = field(default_factory=list)
    megabytes: list[float] = field(default_factory=list)

    @property
    def time(self) -> float:
        return statistics.median(self.seconds)

    @property
    def error(self) -> float:
        return statistics.mean(self.errors)


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def run_command(flags: list[str], repeats: int, folder: Path, test: Level, into: Results) -> None:
    model, peak, predicted = folder / "model.safetensors", folder / "peak.txt", folder / "y.npy"
    train = partial(ifc, "train", folder, *flags, "-o", model)
    # A child of this process would inherit its peak memory, so GNU time starts the command.
    train(under=("time", "-f", "%M", "-o", str(peak)))
    into.megabytes.append(int(peak.read_text()) * 1024 / 1e6)
    into.seconds.append(min(timed(train) for _ in range(repeats)))
    np.save(folder / "query.npy", test.x)
    ifc("predict", model, "--x", folder / "query.npy", "-o", predicted)
    into.errors.append(relative_error(np.load(predicted), test.y))


def run_peer(fit: Callable, repeats: int, folder: Path, test: Level, into: Results) -> None:
    levels = read(folder / "dataset.json")
    predictors = []
    into.seconds.append(min(timed(lambda: predictors.append(fit(levels))) for _ in range(repeats)))
    into.errors.append(relative_error(predictors[0](test), test.y))


def measure_fits() -> dict[str, Results]:
    methods = {
        DEFAULT: partial(run_command, [], REPEATS),
        "`ifc train --threads 1`": partial(run_command, ["--threads", "1"], REPEATS),
        FAST: partial(run_command, ["--fast"], REPEATS),
    }
    for model in ("gpode-plain", "ode2", "gpode-svi"):
        methods[f"`ifc train --model {model}`"] = partial(run_command, ["--model", model], 1)
    methods[COKRIGING] = partial(run_peer, cokriging.fit, REPEATS)
    if importlib.util.find_spec("torch"):
        import torch_gpode

        methods[SKETCH] = partial(run_peer, torch_gpode.fit, 1)

    results = {name: Results() for name in methods}
    for fold in range(FOLDS):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            ifc("dataset", "heat", "--seed", fold, "-o", folder)
            test = read(folder / "test.json")[0]
            for name, run in methods.items():
                run(folder, test, results[name])
    return results


def fit_table(results: dict[str, Results]) -> list[str]:
    lines = [
        "| Fit to Heat | Seconds | Times the default's | Relative error | Peak memory |",
        "|---|--:|--:|--:|--:|",
    ]
    for name, result in results.items():
        memory = f"{max(result.megabytes):.0f} MB" if result.megabytes else ""
        lines.append(
            f"| {name} | {result.time:.3f} | {result.time / results[DEFAULT].time:.1f} "
            f"| {result.error:.5f} | {memory} |"
        )
    if SKETCH not in results:
        lines += ["", "PyTorch was not installed, so its row is missing."]
    return lines
