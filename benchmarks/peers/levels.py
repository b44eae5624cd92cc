"""Runs at one mesh, and their dataset.json form."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline, griddata

Array = NDArray[np.float64]


@dataclass
class Level:
    mesh: float
    x: Array
    y: Array
    coords: Array | None = None


# Gives fields like those of the level that it is handed, without reading them.
Predictor = Callable[[Level], Array]


def resample(source: Level, target: Level) -> Array:
    """The source's fields on the target's nodes."""
    y = source.y
    if source.coords is not None:
        linear, nearest = (
            griddata(source.coords, y.T, target.coords, method).T
            for method in ("linear", "nearest")
        )
        return np.where(np.isnan(linear), nearest, linear)
    for axis, n in enumerate(target.y.shape[1:], 1):
        if y.shape[axis] != n:
            spline = CubicSpline(np.linspace(0, 1, y.shape[axis]), np.eye(y.shape[axis]))
            y = np.moveaxis(np.tensordot(spline(np.linspace(0, 1, n)), y, (1, axis)), 0, axis)
    return y


def write(levels: list[Level], folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    entries = []
    for i, level in enumerate(levels):
        entry: dict[str, object] = {"mesh": level.mesh}
        for key in ("x", "y", "coords"):
            if getattr(level, key) is not None:
                entry[key] = f"{key}{i}.npy"
                np.save(folder / f"{key}{i}.npy", getattr(level, key))
        entries.append(entry)
    (folder / "dataset.json").write_text(json.dumps({"levels": entries}))
    return folder / "dataset.json"


def read(manifest: Path) -> list[Level]:
    """Regular grids in .npy files, as `ifc dataset` writes them."""
    return [
        Level(entry["mesh"], *(np.load(manifest.parent / entry[key]) for key in "xy"))
        for entry in json.loads(manifest.read_text())["levels"]
    ]


def relative_error(predicted: Array, truth: Array) -> float:
    assert predicted.shape == truth.shape, f"predicted {predicted.shape}, wanted {truth.shape}"
    return float(np.linalg.norm(predicted - truth) / np.linalg.norm(truth))
