"""Saves a small model of every kind with a released ifc, beside what that release predicts.

    make_fixtures.py path/to/released/ifc tests/compatibility/format2

Run it once for each released format. Its files then stand for those that users hold.
"""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

PLAN = ((4, 16), (6, 10), (12, 5))


def wave(x, mesh, u, v=0.5):
    a, b = (column.reshape(-1, *[1] * np.ndim(u)) for column in x.T[:2])
    return 2 + (1 + b) * np.sin(3 * u + 2 * a) + a * u * v + np.cos(3 * v + b) * 6 / mesh**2


def on_grid(x, mesh):
    return wave(x, mesh, *np.meshgrid(np.linspace(0, 1, mesh // 2 + 1), np.linspace(0, 1, 4)))


def on_line(x, mesh):
    return wave(x, mesh, np.linspace(0, 1, 9))


def two_channels(x, mesh):
    return np.stack([on_line(x, mesh), 1e4 + 300 * on_line(x[:, ::-1], mesh)], 1)


def ridge(x, mesh):
    mixture = (2 * x - 1) @ np.cos(np.arange(8))
    return np.tanh(2 * mixture[:, None] + 0.3 * np.arange(12) - 2) * (1 + 1 / mesh)


def drifting(x, mesh):
    """The first input is counted in elements, so its meaning moves with the mesh."""
    centre = 0.2 + 0.6 * x[:, :1] + 1.2 / mesh
    return np.exp(-(((np.linspace(0, 1, 16) - centre) / 0.15) ** 2)) * (1 + 0.1 * x[:, 1:])


def wall_layer(x, mesh):
    """The layer is two cells thick on every mesh."""
    return wave(x, mesh, np.linspace(0, 1, mesh + 1)) + (1 + x[:, :1]) * 0.3 ** np.arange(mesh + 1)


def over_decades(x, mesh):
    return 10 ** (4 * x[:, :1]) * on_line(x, mesh)


def pulse(x, mesh):
    """It is never negative, and a regression of it overshoots."""
    distance = (np.linspace(0, 1, 13) - 0.2 - 0.6 * x[:, :1]) / 0.2
    return np.maximum(1 - distance**2, 0) * (1 + x[:, 1:] + 2 / mesh**2)


def unlike_list(x, mesh):
    a, b = x.T
    return np.stack([1e5 * (2 + np.sin(3 * a)), 1e-3 * np.cos(4 * b), a * b + 1 / mesh**2], 1)


def stresses(x, mesh):
    xx, yy, xy = on_line(x, mesh) - 2, on_line(x[:, ::-1], mesh), on_line(x**2, mesh) - 3
    mises = np.sqrt(xx**2 - xx * yy + yy**2 + 3 * xy**2)
    return np.stack([xx, mises, yy, xy, xx * yy, xy - xx**2], 1)


def nested(formula, plan=PLAN, inputs=2):
    x = np.random.default_rng(0).random((plan[0][1], inputs))
    return [{"mesh": mesh, "x": x[:runs], "y": formula(x[:runs], mesh)} for mesh, runs in plan]


def unstructured(plan=PLAN):
    corners = [[0, 0], [0, 1], [2, 0], [2, 1]]
    levels = nested(on_line, plan)
    for level in levels:
        inner = np.random.default_rng(level["mesh"]).random((2 * level["mesh"], 2)) * [2, 1]
        level["coords"] = np.vstack([corners, inner])
        level["y"] = wave(level["x"], level["mesh"], *level["coords"].T)
    return levels


def box_mesh(*lengths):
    """The nodes and the quadrilaterals or hexahedra of a unit square or cube."""
    axes = np.meshgrid(*(np.linspace(0, 1, length) for length in lengths), indexing="ij")
    index = np.arange(axes[0].size).reshape(lengths)
    ring = [index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]]
    if len(lengths) == 3:
        ring = [corner[..., :-1] for corner in ring] + [corner[..., 1:] for corner in ring]
    return np.stack(axes, -1).reshape(index.size, -1), np.stack(ring, -1).reshape(-1, len(ring))


def on_cells(*lengths, stretched=False):
    levels = nested(on_line)
    points, cells = box_mesh(*lengths)
    for level in levels:
        level["y"] = wave(level["x"], level["mesh"], points[:, 0], points[:, 1:].sum(1))
        stretch = 1 + 0.5 * level["x"][:, None, :] if stretched else 1
        level.update(coords=points * stretch, cells=cells)
    return levels


@dataclass
class Study:
    name: str
    feature: str  # Must occur in the model file's header, or in what ifc info prints.
    levels: list
    keys: dict = field(default_factory=dict)
    train: tuple = ("--rank", 4)
    pack: tuple | None = None
    labels: tuple = (3, 5, 8, 10, 12, "inf")


def studies():
    named = {"channels": ["u", "p"], "inputs": ["phase", "height"], "centering": "cell"}
    stress = {"channels": ["Sxx", "mises", "Syy", "Sxy", "U_x", "U_y"]}
    layers = nested(wall_layer, ((8, 16), (12, 10), (16, 8), (24, 6)))
    ridges = nested(ridge, ((8, 80), (16, 25)), 8)
    drifts = nested(drifting, ((4, 40), (8, 30), (16, 20)))
    whole = ("--fast", "--without", "parted-outputs")
    yield Study("grid", "product kernel", nested(on_grid))
    yield Study("walls", "near a wall", layers, labels=(6, 10, 16, 20, 24, "inf"))
    yield Study("size-and-shape", "log size", nested(over_decades))
    yield Study("network", "levelwise", ridges, labels=(8, 12, 16, 40))
    yield Study("drift", "drift_rates", drifts, train=whole)
    yield Study("channels", "output.1.", nested(two_channels), named)
    yield Study("list", "output.2.", nested(unlike_list))
    yield Study("clamp", "decoding.sign", nested(pulse), train=whole)
    yield Study("clamped-list", "output.1.", nested(pulse), train=("--fast",))
    yield Study("derived", "U_magnitude", nested(stresses), stress, ("--fast",))
    yield Study("scattered", "grid.coords", unstructured())
    yield Study("shape", "shape.encoding", on_cells(4, 3, stretched=True))
    yield Study("packed", ".code", nested(on_grid), pack=())
    yield Study("surface", '"cells":24', on_cells(3, 3, 3), pack=("--surface",))
    for kind in ("ode2", "gpode-plain"):
        yield Study(kind, kind, nested(on_grid), train=("--model", kind, "--rank", 3, "--fast"))


def format_1_datasets():
    """The name, levels and manifest keys of each model in format1."""
    plan = ((4, 24), (6, 12), (8, 8), (12, 4))
    named = {"channels": ["u", "p"], "inputs": ["phase", "height"], "centering": "cell"}
    x = np.random.default_rng(0).random((30, 1, 2))
    graded = list(zip(np.geomspace(4, 12, len(x)), x, strict=True))
    for kind in ("staged", "gpode-plain", "ode2", "gpode-svi"):
        yield kind, nested(on_grid, plan), {}
        levels = [{"mesh": mesh, "x": own, "y": on_line(own, mesh)} for mesh, own in graded]
        yield f"{kind}-graded", levels, {}
    for kind in ("staged", "ode2"):
        yield f"{kind}-unstructured", unstructured(plan), {}
    spaced = [{"spacing": 1 / level.pop("mesh"), **level} for level in nested(on_line, plan)]
    yield "staged-spacing", spaced, {}
    yield "staged-network", nested(ridge, ((8, 80), (16, 25)), 8), {}
    yield "staged-channels", nested(two_channels, plan), named
    yield "staged-scalar", nested(lambda x, m: on_line(x, m)[:, 3], plan[:1]), {}
    yield "staged-no-limit", nested(lambda x, m: on_line(x, m) / m**2, plan), {}
    yield "staged-drift", nested(drifting, ((4, 60), (8, 40), (16, 30))), {}


def write_dataset(levels, keys):
    for index, level in enumerate(levels):
        for key, value in level.items():
            if isinstance(value, np.ndarray):
                level[key] = f"{key}{index}.npy"
                np.save(level[key], value)
    Path("dataset.json").write_text(json.dumps({"levels": levels, **keys}))


def output_grids(info):
    """The model's own nodes, another grid and a few points."""
    yield {}
    axes = info["grid"]["dimensions"]
    yield {"shape": {1: [15], 2: [5, 3], 3: [2, 2, 4]}[axes]}
    yield {"coords": [[0.37, 0.61, 0][:axes], [0.98, 0.2, 1][:axes]]}


def quantities(info):
    place = ", ".join(["0.37", "0.61", "0"][: info["grid"]["dimensions"]])
    for channel in (info["channels"] or [""])[:2]:
        yield from (f"{kind}({channel})" for kind in ("mean", "integral", "max"))
        yield f"probe({channel}, {place})" if channel else f"probe({place})"


def main(command, folder):
    def ifc(*arguments):
        return subprocess.check_output([command, *map(str, arguments)], stderr=subprocess.PIPE)

    def predict(model, label, *flags):
        query = ["--x", "query.npy", "--mesh", label, *flags]
        ifc("predict", model, *query, "-o", "y.npy", "--std", "std.npy")
        arrays = {key: np.load(f"{key}.npy").ravel() for key in ("y", "std")}
        digits = {key: [float(f"{v:.8g}") for v in array] for key, array in arrays.items()}
        return {"label": str(label), **digits}

    for study in studies():
        x = np.random.default_rng(1).random((2, study.levels[0]["x"].shape[1])).round(3)
        x[1, 0] = 1.05
        np.save("query.npy", x)
        write_dataset(study.levels, study.keys)
        model = folder / f"{study.name}.safetensors"
        trained = model if study.pack is None else "whole.safetensors"
        ifc("train", "dataset.json", *study.train, "-o", trained)
        if study.pack is not None:
            ifc("pack", trained, *study.pack, "-o", model)
        text = ifc("info", model, "--json")
        assert study.feature.encode() in text + model.read_bytes(), study.name
        info = json.loads(text)
        record = {"info": info, "x": x.tolist(), "answers": [], "quantities": []}
        for grid in output_grids(info):
            flags = ["--derived"] if info["derived"] else []
            if "shape" in grid:
                flags += ["--shape", "x".join(map(str, grid["shape"]))]
            if "coords" in grid:
                np.save("coords.npy", grid["coords"])
                flags += ["--coords", "coords.npy"]
            for label in study.labels[1::2] if grid else study.labels:
                record["answers"].append(grid | predict(model, label, *flags))
        for quantity in quantities(info):
            for label in study.labels[1:3]:
                answer = predict(model, label, "--quantity", quantity)
                record["quantities"].append({"text": quantity, **answer})
        model.with_suffix(".json").write_text(json.dumps(record, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    released, target = (Path(argument).resolve() for argument in sys.argv[1:])
    target.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(released, target)
