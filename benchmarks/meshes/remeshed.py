"""Scores the automatic map of a remeshed 3D part beside an exact formula, for docs/shapes.md."""

import csv
import json
import os
import subprocess
from pathlib import Path

import meshio
import numpy as np
from command import ifc
from levels import Array
from page import publish, table

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "build/lug"
LENGTH, HALF_WIDTH = 80, 15
INPUTS = 5
MIDDLE = {"radius": 6.5, "position": 35, "thickness": 9}
Shape = dict[str, float]


def read_runs(name: str) -> list[dict[str, str]]:
    with open(FOLDER / name) as file:
        return list(csv.DictReader(file))


def to_middle_shape(points: Array, shape: Shape) -> Array:
    """The hole's slice of the bar moves as one; round the hole, each ray is stretched evenly."""
    x, y, z = points.T
    ends = [
        [0, p["position"] - HALF_WIDTH, p["position"] + HALF_WIDTH, LENGTH] for p in (shape, MIDDLE)
    ]
    offset = np.c_[np.interp(x, ends[0], ends[1]) - MIDDLE["position"], y]
    r = np.linalg.norm(offset, axis=1)
    share = np.clip((HALF_WIDTH - r) / (HALF_WIDTH - shape["radius"]), 0, None)
    offset *= (1 + share * (MIDDLE["radius"] - shape["radius"]) / r)[:, None]
    return np.c_[offset + [MIDDLE["position"], 0], z * MIDDLE["thickness"] / shape["thickness"]]


def write_mapped_study() -> Path:
    mapped = FOLDER / "mapped"
    (mapped / "fields").mkdir(parents=True, exist_ok=True)
    for name in ("runs.csv", "test.csv"):
        (mapped / name).write_text((FOLDER / name).read_text())
        for run in read_runs(name):
            mesh = meshio.read(FOLDER / run["file"])
            mesh.points = to_middle_shape(mesh.points, {key: float(run[key]) for key in MIDDLE})
            mesh.write(mapped / run["file"])
    return mapped


def von_mises(stress: Array) -> Array:
    normal = stress[:, :3] - stress[:, :3].mean(axis=1, keepdims=True)
    return np.asarray(np.sqrt(1.5 * (normal**2).sum(1) + 3 * (stress[:, 3:] ** 2).sum(1)))


def predict(folder: Path, run: dict[str, str], *flags: object) -> meshio.Mesh:
    inputs = ",".join(list(run.values())[:INPUTS])
    ifc("predict", folder / "model.safetensors", "--at", inputs, *flags, "-o", folder / "out.vtu")
    return meshio.read(folder / "out.vtu")


def errors(folder: Path) -> list[float]:
    """Relative errors of the displacement, the stress and von Mises, at the test runs' nodes."""
    ifc("train", folder / "runs.csv", "-o", folder / "model.safetensors")
    squares = np.zeros((3, 2))
    for run in read_runs("test.csv"):
        truth = meshio.read(folder / run["file"]).point_data
        got = predict(folder, run, "--coords", folder / run["file"], "--derived").point_data
        truth["stress_von_mises"] = von_mises(truth["stress"])
        for row, name in enumerate(("U", "stress", "stress_von_mises")):
            squares[row] += [((got[name] - truth[name]) ** 2).sum(), (truth[name] ** 2).sum()]
    return list(np.sqrt(squares[:, 0] / squares[:, 1]))


def jacobians(mesh: meshio.Mesh) -> Array:
    """At the four Gauss points of each ten-node tetrahedron."""
    edges = [(0, 1), (1, 2), (2, 0), (0, 3), (1, 3), (2, 3)]
    slopes = np.vstack([-np.ones(3), np.eye(3)])
    results = []
    for weights in 0.138196601125 + 0.4472135955 * np.eye(4):
        corners = [(4 * w - 1) * slope for w, slope in zip(weights, slopes, strict=True)]
        middles = [4 * (weights[a] * slopes[b] + weights[b] * slopes[a]) for a, b in edges]
        nodes = mesh.points[mesh.cells_dict["tetra10"]]
        results.append(np.linalg.det(nodes.transpose(0, 2, 1) @ np.array(corners + middles)))
    return np.array(results).T


def shape_faults() -> tuple[float, int]:
    """The worst volume error of the predicted shapes, and their number of inverted cells."""
    worst, inverted = 0.0, 0
    for run in read_runs("test.csv"):
        values = jacobians(predict(FOLDER, run))
        area = 2 * HALF_WIDTH * LENGTH - np.pi * float(run["radius"]) ** 2
        worst = max(worst, abs(values.sum() / 24 / (area * float(run["thickness"])) - 1))
        inverted += int((values <= 0).any(axis=1).sum())
    return worst, inverted


def solve_tutorial() -> None:
    FOLDER.mkdir(exist_ok=True)
    environment = {**os.environ, "PATH": f"{ROOT / 'build/bin'}:{os.environ['PATH']}"}
    for study in ("runs --spacing 10,7,5 --runs 40,14,5", "test --spacing 5 --runs 8 --seed 1"):
        command = ["bash", str(ROOT / "examples/lug/study.sh"), *study.split()]
        subprocess.run(command, cwd=FOLDER, env=environment, check=True)


def measure() -> str:
    solve_tutorial()
    mapped = write_mapped_study()
    own, exact = errors(FOLDER), errors(mapped)
    if json.loads(ifc("info", mapped / "model.safetensors", "--json"))["shape_extent"]:
        raise RuntimeError("the formula did not give every run the same shape")
    names = ("Displacement", "Stress", "Von Mises stress")
    rows = [
        [n, f"{a:.2%}", f"{b:.2%}", f"{a / b:.2f}"]
        for n, a, b in zip(names, own, exact, strict=True)
    ]
    worst, inverted = shape_faults()
    return (
        table(["Relative error", "Mapped by ifc", "Mapped by a formula", "Ratio"], rows)
        + f"\n\nThe predicted shapes' volumes are within {100 * worst:.1g}% of the true ones, and"
        + f" they have {inverted} inverted cells."
    )


if __name__ == "__main__":
    publish("shapes.md", "remeshed", measure)
