"""Times reading and fitting large tetrahedral meshes, and writes the tables in docs/speed.md."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from itertools import permutations
from pathlib import Path

import meshio
import numpy as np
from command import IFC
from levels import Array
from numpy.typing import NDArray
from page import publish, table

READER = IFC.with_name("bench_read_mesh")
RUNS = (20, 8, 3)


def tetrahedra(side: int) -> tuple[Array, NDArray[np.int32]]:
    """A cube of side^3 jittered nodes. Like a mesher's, they are numbered in no useful order."""
    rng = np.random.default_rng(side)
    points = np.stack(np.meshgrid(*[np.linspace(0, 1, side)] * 3, indexing="ij"), -1).reshape(-1, 3)
    points += rng.uniform(-0.15, 0.15, points.shape) / side * ((points > 0) & (points < 1))
    numbers = rng.permutation(side**3).astype(np.int32)
    first = np.arange(side**3).reshape(side, side, side)[:-1, :-1, :-1].reshape(-1, 1)
    paths = [np.cumsum([0, *steps]) for steps in permutations([1, side, side**2])]
    cells = (first + np.concatenate(paths)).reshape(-1, 4)
    return points[np.argsort(numbers)], numbers[cells]


def field(x: Array, points: Array, side: int) -> Array:
    a, b = x.T[:, :, None]
    u, v, w = points.T
    return np.asarray(np.sin((2 + a) * u + v) * np.exp(b * w) + np.cos(5 * v + a) * 20 / side**2)


def best_seconds(work: Callable[[], object], repeats: int) -> float:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def run_metered(folder: Path, *command: object) -> tuple[float, float]:
    """Seconds, and the peak in MB."""
    meter = ["time", "-f", "%M", "-o", folder / "peak.txt"]
    words = list(map(str, [*meter, *command]))
    seconds = best_seconds(lambda: subprocess.run(words, check=True, capture_output=True), 1)
    return seconds, int((folder / "peak.txt").read_text()) * 1024 / 1e6


def reading_row(folder: Path, side: int, name: str, **settings: object) -> list[str]:
    points, cells = tetrahedra(side)
    values = field(np.array([[0, 1], [1, 0], [1, 1], [2, 1]]), points, side).T
    path = folder / "mesh.vtu"
    fields = {"p": values[:, 0], "U": values[:, 1:]}
    meshio.write_points_cells(path, points, [("tetra", cells)], point_data=fields, **settings)
    theirs = best_seconds(lambda: meshio.read(path), 2)
    ours, peak = min(run_metered(folder, READER, path) for _ in range(2))
    figures = [f"{path.stat().st_size / 1e6:.0f}", f"{ours:.3f}", f"{peak:.0f}", f"{theirs:.2f}"]
    return [f"{len(points):,} nodes, {name}", *figures, f"{theirs / ours:.1f}"]


def fitting_row(folder: Path, side: int) -> list[str]:
    x = np.random.default_rng(0).random((RUNS[0], 2))
    levels: list[dict[str, object]] = []
    for mesh, runs in zip((side // 4, side // 2, side), RUNS, strict=True):
        points, cells = tetrahedra(mesh)
        y = field(x[:runs], points, mesh).astype(np.float32)
        arrays: dict[str, np.ndarray] = {"x": x[:runs], "y": y, "coords": points, "cells": cells}
        for key, array in arrays.items():
            np.save(folder / f"{key}{mesh}.npy", array)
        levels.append({"mesh": mesh, **{key: f"{key}{mesh}.npy" for key in arrays}})

    def fit(keys: int) -> tuple[float, float]:
        manifest = {"levels": [dict(list(level.items())[:keys]) for level in levels]}
        (folder / "dataset.json").write_text(json.dumps(manifest))
        return run_metered(folder, IFC, "train", folder, "-o", folder / "model.safetensors")

    (seconds, peak), from_nodes = fit(5), fit(4)[0]
    return [f"{side**3:,} nodes", f"{seconds:.2f}", f"{peak:.0f}", f"{from_nodes:.2f}"]


def measure() -> str:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        reading = [
            reading_row(folder, 46, "text", binary=False),
            reading_row(folder, 46, "base64", compression=None),
            reading_row(folder, 46, "zlib"),
            reading_row(folder, 100, "zlib"),
        ]
        fitting = [fitting_row(folder, side) for side in (46, 100)]
    read_header = ["Reading a .vtu", "File, MB", "ifc, s", "Peak, MB", "meshio, s", "meshio / ifc"]
    fit_header = ["Fitting", "With cells, s", "Peak, MB", "Nodes alone, s"]
    return f"{table(read_header, reading)}\n\n{table(fit_header, fitting)}"


if __name__ == "__main__":
    publish("speed.md", "meshes", measure)
