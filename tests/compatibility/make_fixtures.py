"""Saves a small model of every kind with a released ifc, beside what that release predicts.

    make_fixtures.py path/to/released/ifc tests/compatibility/format1

Run it once for each released format. Its files then stand for those that users hold.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

PLAN = ((4, 24), (6, 12), (8, 8), (12, 4))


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


def nested(field, plan=PLAN, inputs=2):
    x = np.random.default_rng(0).random((plan[0][1], inputs))
    return [{"mesh": mesh, "x": x[:runs], "y": field(x[:runs], mesh)} for mesh, runs in plan]


def unstructured():
    corners = [[0, 0], [0, 1], [2, 0], [2, 1]]
    levels = nested(on_line)
    for level in levels:
        inner = np.random.default_rng(level["mesh"]).random((2 * level["mesh"], 2)) * [2, 1]
        level["coords"] = np.vstack([corners, inner])
        level["y"] = wave(level["x"], level["mesh"], *level["coords"].T)
    return levels


def graded():
    x = np.random.default_rng(0).random((30, 1, 2))
    meshes = np.geomspace(4, 12, len(x))
    return [{"mesh": m, "x": own, "y": on_line(own, m)} for m, own in zip(meshes, x, strict=True)]


def by_spacing():
    return [{"spacing": 1 / level.pop("mesh"), **level} for level in nested(on_line)]


def studies():
    """Each is (levels, manifest keys, flags of ifc train, labels to ask for)."""
    meshes = [3, 4, 5, 8, 10, 12, 24, "inf"]
    named = {"channels": ["u", "p"], "inputs": ["phase", "height"], "centering": "cell"}
    yield "staged", nested(on_grid), {}, [], meshes
    yield (
        "staged-network",
        nested(ridge, ((8, 80), (16, 25)), 8),
        {},
        ["--rank", 4],
        [8, 12, 16, 40],
    )
    yield "staged-channels", nested(two_channels), named, [], meshes
    yield "staged-unstructured", unstructured(), {}, [], meshes
    yield "staged-graded", graded(), {}, [], meshes
    yield "staged-spacing", by_spacing(), {}, ["--fast"], [0.3, 0.2, 1 / 12, 0]
    yield "staged-scalar", nested(lambda x, m: on_line(x, m)[:, 3], PLAN[:1]), {}, [], [4]
    yield "staged-no-limit", nested(lambda x, m: on_line(x, m) / m**2), {}, [], meshes[:-1]
    yield "staged-drift", nested(drifting, ((4, 60), (8, 40), (16, 30))), {}, ["--fast"], meshes
    for kind in ("gpode-plain", "ode2", "gpode-svi"):
        flags = ["--model", kind, "--rank", 3, "--fast"]
        yield kind, nested(on_grid), {}, flags, meshes
        yield f"{kind}-graded", graded(), {}, flags, meshes
    yield "ode2-unstructured", unstructured(), {}, ["--model", "ode2", "--rank", 3], meshes


def write_dataset(levels, keys):
    for index, level in enumerate(levels):
        for key, value in level.items():
            if isinstance(value, np.ndarray):
                level[key] = f"{key}{index}.npy"
                np.save(level[key], value)
    Path("dataset.json").write_text(json.dumps({"levels": levels, **keys}))


def main(command, folder):
    def ifc(*arguments):
        return subprocess.run([command, *map(str, arguments)], check=True, capture_output=True)

    def digits(name):
        return [float(f"{value:.8g}") for value in np.load(name).ravel()]

    for name, levels, keys, flags, labels in studies():
        x = np.random.default_rng(1).uniform(-0.1, 1.1, (3, levels[0]["x"].shape[1])).round(3)
        np.save("query.npy", x)
        write_dataset(levels, keys)
        model = folder / f"{name}.safetensors"
        ifc("train", "dataset.json", *flags, "-o", model)
        info = json.loads(ifc("info", model, "--json").stdout)
        answers = []
        for label in labels:
            query = ["--x", "query.npy", f"--{info['fidelity_kind']}", label]
            ifc("predict", model, *query, "-o", "y.npy", "--std", "std.npy")
            answers.append({"label": str(label), "y": digits("y.npy"), "std": digits("std.npy")})
        record = {"info": info, "x": x.tolist(), "answers": answers}
        model.with_suffix(".json").write_text(json.dumps(record, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    released, target = (Path(argument).resolve() for argument in sys.argv[1:])
    target.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(released, target)
