"""The Python package beside the C++ calls that it wraps and SMT's MFK, and with frames."""

import importlib.util
import json
import subprocess
import tempfile
import time
import timeit
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import ifc_surrogate as ifc
import numpy as np
import pandas as pd
from command import IFC
from command import ifc as command
from levels import Array, Level, read, relative_error, resample
from page import publish, table

MODES = 10
ROUNDS = 5


def mfk(levels: list[Level], x: Array) -> tuple[float, Array]:
    """The seconds to fit, and the fields at x."""
    from smt.applications import MFK

    start = time.perf_counter()
    fields = [resample(level, levels[-1]).reshape(len(level.x), -1) for level in levels]
    mean = np.vstack(fields).mean(0)
    modes = np.linalg.svd(np.vstack(fields) - mean, full_matrices=False)[2][:MODES]
    models = [MFK(print_global=False) for _ in modes]
    for model, mode in zip(models, modes, strict=True):
        for name, level, y in zip([*range(len(levels) - 1), None], levels, fields, strict=True):
            model.set_training_values(level.x, (y - mean) @ mode, name=name)
        model.train()
    seconds = time.perf_counter() - start
    return seconds, np.hstack([model.predict_values(x) for model in models]) @ modes + mean


def prediction_row(folder: Path) -> list[str]:
    """The work of bench_browser_native, in turns with it."""
    native, ours = [], []
    for _ in range(ROUNDS):
        run = [str(IFC.with_name("bench_browser_native")), "gpode", str(folder / "model")]
        native.append(1e3 * json.loads(subprocess.check_output(run))["predict"])
        model = ifc.load(folder / "model")
        low, high = np.transpose(model.bounds)
        x = np.random.default_rng(0).uniform(low, high, (1000, 3))
        queries = list(zip(x, np.linspace(32, 128, len(x)).tolist(), strict=True))
        start = time.perf_counter()
        for own, mesh in queries:
            model.predict(own, mesh=mesh, dtype=np.float32)
        ours.append(1e6 * (time.perf_counter() - start) / len(x))
    ratio = f"{min(ours) / min(native):.2f} times as long"
    return ["A prediction, beside C++", f"{min(ours):.1f} µs", f"{min(native):.1f} µs", ratio]


def fit_row(folder: Path) -> list[str]:
    command("dataset", "heat", "-o", folder / "heat")
    levels, test = read(folder / "heat/dataset.json"), read(folder / "heat/test.json")
    truth = next(level for level in test if level.mesh == levels[-1].mesh)
    arrays = [{"mesh": level.mesh, "x": level.x, "y": level.y} for level in levels]
    ours = min(timeit.repeat(lambda: ifc.train(arrays), number=1, repeat=ROUNDS))
    theirs, fields = mfk(levels, truth.x)
    cells = [
        f"{seconds:.2f} s, {relative_error(y.reshape(truth.y.shape), truth.y):.2%} error"
        for seconds, y in [(ours, ifc.train(arrays).predict(truth.x)), (theirs, fields)]
    ]
    return ["A fit, beside SMT", *cells, f"{theirs / ours:.0f} times faster"]


def measure() -> str:
    with tempfile.TemporaryDirectory() as folder:
        rows = [prediction_row(Path(folder))]
        if importlib.util.find_spec("smt"):
            rows.append(fit_row(Path(folder)))
    return table(["", "Python", "The other", "Ratio"], rows)


def frame_rows(size: str, side: int, runs: int) -> list[list[str]]:
    """Two channels on scattered nodes: as arrays, and as a table with a frame for each run."""
    x = pd.DataFrame(np.random.default_rng(0).uniform(0, 1, (runs, 3)), columns=["a", "b", "c"])
    levels, tables = [], []
    for mesh, own in (side // 2, x[: 4 * runs // 5]), (side, x[: runs // 5]):
        u, v = np.indices((mesh, mesh)).reshape(2, -1) / (mesh - 1)
        y = np.array([[np.sin(a + u) + b * v, c * u * v + mesh**-2] for a, b, c in own.to_numpy()])
        levels.append({"mesh": mesh, "x": own.to_numpy(), "y": y, "coords": np.stack([u, v], 1)})
        results = [pd.DataFrame({"x": u, "y": v, "T": t, "p": p}) for t, p in y]
        tables.append(own.assign(mesh=mesh, result=results))
    arrays, frame = {"levels": levels, "channels": ["T", "p"]}, pd.concat(tables)
    model = ifc.train(frame, fast=True)

    def row(task: str, work: Callable[[Any], object], *forms: object) -> list[str]:
        timers = [timeit.Timer(partial(work, form), timer=time.process_time) for form in forms]
        number = timers[0].autorange()[0]
        rounds = [[timer.timeit(number) for timer in timers] for _ in range(3)]
        times = 1e3 * np.min(rounds, 0) / number
        return [f"{task}, {size}", *(f"{ms:.4g} ms" for ms in times), f"{times[1] / times[0]:.2f}"]

    return [
        row("A fit", partial(ifc.train, fast=True, threads=1), arrays, frame),
        row("Predicting one run", model.predict, x[:1].to_numpy(), x[:1]),
        row(f"Predicting {runs} runs", model.predict, x.to_numpy(), x),
    ]


def measure_frames() -> str:
    rows = frame_rows("small", 9, 30) + frame_rows("large", 300, 120)
    return table(["", "Arrays", "Frames", "Ratio"], rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    publish("python.md", "python", measure)
    publish("python.md", "frames", measure_frames)
