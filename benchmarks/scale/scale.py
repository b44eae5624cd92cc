"""Measures how the time and memory of `ifc train` grow, and writes the table in docs/limits.md."""

import json
import platform
import re
import statistics
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import cokriging
import levels
import numpy as np
from command import ifc
from page import publish

MESHES = (8, 16, 32, 64)
RUNS = (100, 50, 20, 5)


@dataclass(frozen=True)
class Case:
    name: str
    meshes: tuple[int, ...] = MESHES
    runs: tuple[int, ...] = RUNS
    with_cokriging: bool = False


@dataclass
class Result:
    name: str
    data_bytes: int
    seconds: float
    peak_bytes: int
    error: float


CASES = (
    Case("Heat"),
    Case("10 x nodes", meshes=(25, 51, 101, 202)),
    Case("100 x nodes", meshes=(80, 160, 320, 640)),
    Case("10 x runs", runs=tuple(10 * n for n in RUNS)),
    Case("50 x runs", runs=tuple(50 * n for n in RUNS)),
    Case("1,200 runs", runs=(686, 343, 137, 34), with_cokriging=True),
)


def simulate(case: Case, folder: Path) -> None:
    meshes, runs = (",".join(map(str, sizes)) for sizes in (case.meshes, case.runs))
    ifc("dataset", "heat", "--meshes", meshes, "--runs", runs, "--test-runs", 16, "-o", folder)


def measure(name: str, folder: Path, repeats: int) -> Result:
    # A child of this process would inherit its peak memory, so GNU time starts the command.
    meter = ("time", "-f", "%M", "-o", str(folder / "peak.txt"))
    model = folder / "model.safetensors"
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        ifc("train", folder, "--threads", 1, "-o", model, under=meter)
        seconds.append(time.perf_counter() - start)
    errors = json.loads(ifc("eval", model, folder / "test.json", "--json"))
    entries = json.loads((folder / "dataset.json").read_text())["levels"]
    return Result(
        name,
        data_bytes=sum((folder / entry["y"]).stat().st_size for entry in entries),
        seconds=statistics.median(seconds),
        peak_bytes=1024 * int((folder / "peak.txt").read_text()),
        error=errors["levels"][0]["overall"]["relative"],
    )


def store_on_finest_grid_as_float32(folder: Path) -> None:
    """The least data, and so the hardest test, for that many runs and nodes."""
    train = levels.read(folder / "dataset.json")
    for level in train:
        level.y = levels.resample(level, train[-1]).astype(np.float32)
    levels.write(train, folder)


def cokriging_sentence(folder: Path, ours: Result) -> str:
    train, (test,) = (levels.read(folder / name) for name in ("dataset.json", "test.json"))
    start = time.perf_counter()
    predict = cokriging.fit(train)
    seconds = time.perf_counter() - start
    return (
        f"On {ours.name}, co-kriging takes {seconds / ours.seconds:.1f} times as long, "
        f"for an error of {levels.relative_error(predict(test), test.y):.2g}."
    )


def table(results: list[Result]) -> str:
    base = results[0]
    rows = [
        "| Case | Data, MB | Fit, s | Time / Heat's | Peak, MB | Relative error |",
        "|---|--:|--:|--:|--:|--:|",
    ]
    rows += [
        f"| {r.name} | {r.data_bytes / 1e6:.1f} | {r.seconds:.2f} | {r.seconds / base.seconds:.1f} "
        f"| {r.peak_bytes / 1e6:.0f} | {r.error:.2g} |"
        for r in results
    ]
    return "\n".join(rows)


def processor() -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return found[1] if found else platform.machine()


def report() -> str:
    results, sentences = [], []
    for case in CASES:
        with tempfile.TemporaryDirectory() as scratch:
            print(f"{case.name}...", flush=True)
            simulate(case, Path(scratch))
            results.append(measure(case.name, Path(scratch), 3 if case is CASES[0] else 1))
            if case.with_cokriging:
                sentences.append(cokriging_sentence(Path(scratch), results[-1]))

    with tempfile.TemporaryDirectory() as scratch:
        case = Case("40 runs of a million nodes", meshes=(64, 250, 1000), runs=(24, 11, 5))
        print(f"{case.name}...", flush=True)
        simulate(case, Path(scratch))
        store_on_finest_grid_as_float32(Path(scratch))
        results.append(measure(case.name, Path(scratch), 1))
        ratio = results[-1].peak_bytes / results[-1].data_bytes
        sentences.append(f"The last fit, to float32 files, peaks at {ratio:.2f} times their size.")

    return "\n\n".join([table(results), *sentences, f"Measured on one core of: {processor()}."])


if __name__ == "__main__":
    publish("limits.md", "scale", report)
