"""A study that runs itself, on any executor."""

import concurrent.futures as futures
import csv
import json
import os
import queue
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from . import _core
from .arrays import as_numbers
from .frames import Columns, with_named_index
from .meshes import as_vtk_file, is_mesh
from .model import Model
from .notices import Progress, is_watched, reporter, warn_of_data
from .run_table import as_cell
from .settings import Result, as_json

Solve = Callable[[dict[str, Any], float], Any]
DONE, FAILED, INTERRUPTED = range(3)
Outcome = tuple[str, int, float, str, str]
"""A run's id, one of those three, its seconds, any reason, and any file of its own."""


class Study(NamedTuple):
    """What `run` ends with."""

    model: Model
    end: str
    """One of "finished", "target met", "budget spent", "stalled" and "exhausted"."""
    reason: str
    """The same as a sentence, with the counts of the runs."""
    history: list[Result]
    """The "runs", the "cost" in finest runs, the "seconds" and the "error" of each fit."""


def timed(solve: Solve, inputs: dict[str, Any], mesh: float) -> tuple[float, Any, str]:
    """Runs where the executor does, so that no wait in its queue counts as cost."""
    start = time.perf_counter()
    try:
        value, trace = solve(inputs, mesh), ""
    except Exception:
        value, trace = None, traceback.format_exc()
    return time.perf_counter() - start, value, trace


def save(value: Any, path: Path) -> Path:
    """Writes a run's result beside `path`, with the extension that suits it."""
    if isinstance(value, str | os.PathLike):
        return Path(value)
    if value is None:
        raise _core.Error("the function returned nothing")
    if is_mesh(value):
        path.with_suffix(".vtu").write_bytes(as_vtk_file(value))
        return path.with_suffix(".vtu")
    columns = Columns.of(with_named_index(value), "the result")
    if columns is None:
        np.save(path, np.atleast_1d(as_numbers(value, "the result")))
        return path
    table = np.atleast_2d(columns.stack(range(len(columns.names)), -1))
    if table.ndim > 2:
        raise _core.Error('return the channels as one array, and name them in "channels"')
    with open(path.with_suffix(".csv"), "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns.names, *(map(as_cell, row) for row in table)])
    return path.with_suffix(".csv")


class ExecutorSolver:
    """What the core's study calls. Only an executor's submit() is used."""

    def __init__(self, solve: Solve, executor: futures.Executor) -> None:
        self._solve, self._executor = solve, executor
        self._running: dict[Any, tuple[str, Path, Path]] = {}
        self._ended: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def start(
        self, run: str, inputs: dict[str, Any], mesh: float, result: str, log: str
    ) -> str | None:
        """Gives the cause if the executor refuses."""
        label = int(mesh) if mesh.is_integer() else mesh
        try:
            future = self._executor.submit(timed, self._solve, inputs, label)
        except RuntimeError as fault:
            return f"the executor takes no more runs: {fault}"
        self._running[future] = run, Path(result), Path(log)
        future.add_done_callback(self._ended.put)
        return None

    def wait(self, seconds: float) -> list[Outcome]:
        try:
            future = self._ended.get(timeout=seconds)
        except queue.Empty:
            return []
        if future not in self._running:
            return []
        outcome = self._outcome(future, *self._running[future])
        del self._running[future]
        return [outcome]

    def stop(self) -> None:
        """A run that has started cannot be ended, and its result is not waited for."""
        for future in self._running:
            if not future.done():
                future.cancel()
            self._ended.put(future)

    @staticmethod
    def _outcome(future: Any, run: str, result: Path, log: Path) -> Outcome:
        if future.cancelled() or not future.done():
            return run, INTERRUPTED, 0, f"run {run} was cancelled", ""
        if fault := future.exception():
            # The function's own faults were caught where it ran.
            return run, INTERRUPTED, 0, f"the executor could not make run {run}: {fault!r}", ""
        seconds, value, trace = future.result()
        try:
            if not trace:
                return run, DONE, seconds, "", os.fspath(save(value, result))
            log.write_text(trace, encoding="utf-8")
        except OSError as cause:
            return run, INTERRUPTED, 0, f"cannot save run {run}: {cause}", ""
        except _core.Error as cause:
            trace = str(cause)
        return run, FAILED, seconds, trace.strip().splitlines()[-1], ""


def run(
    table: str | os.PathLike[str],
    solve: Solve,
    *,
    executor: futures.Executor | None = None,
    jobs: int | None = None,
    budget: float | str | None = None,
    progress: Progress = None,
    **options: Any,
) -> Study:
    """Makes a run table's pending runs, and with a `target` goes on until validation meets it.

    >>> run("runs.csv", lambda inputs, mesh: simulate(mesh, **inputs), target=0.01).model

    `solve` returns a run's numbers, frame or mesh, or the name of a file that it wrote. If it
    raises, that run has failed. `executor` is any of concurrent.futures', or Dask's
    client.get_executor(), and gets `jobs` runs at a time: by default one for each core. The other
    options are those of `ifc run` and of `train`. The same call resumes a study.
    """
    jobs = jobs or (os.cpu_count() or 1 if executor else 1)
    path = Path(table)
    pattern = os.fspath(path / "runs" if path.is_dir() else path.with_name(f"{path.stem}-runs"))
    result = pattern.replace("{", "{{").replace("}", "}}") + "/{run}.npy"
    limit = None if budget is None else str(budget)
    settings = as_json({"jobs": jobs, "budget": limit, **options, "result": result})
    last: list[Model] = []

    def say(text: str) -> None:
        if is_watched(progress):
            sys.stderr.write(f"\r{text}\n")

    def keep(model: _core.Model, line: str) -> None:
        last[:] = [Model(model)]
        say(line)

    with ExitStack() as stack:
        if executor is None:
            executor = futures.ThreadPoolExecutor(jobs)
            stack.callback(executor.shutdown, wait=False, cancel_futures=True)
        solver, report = ExecutorSolver(solve, executor), reporter("Running", progress)
        summary = json.loads(_core.run(os.fspath(path), settings, solver, keep, say, report))
    if summary["end"] == "failing" or not last:
        raise _core.Error(summary["reason"].replace("--retry", "retry=True"))
    say(summary["reason"])
    warn_of_data(last[0].info["training"]["warnings"])
    if summary["failed"]:
        warn_of_data([f"{summary['failed']} of the runs failed: {path.name} says why"])
    return Study(last[0], summary["end"], summary["reason"], summary["history"])
