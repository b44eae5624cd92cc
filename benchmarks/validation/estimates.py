"""Holds the estimates of `ifc validate` against test errors, for docs/validation.md."""

import json
import statistics
import tempfile
from pathlib import Path

import numpy as np
from command import ifc
from page import publish

TASKS = ("heat", "heat-scattered", "burgers")
SEEDS = range(5)


def write_study(task: str, seed: int, folder: Path) -> None:
    solver = task.removesuffix("-scattered")
    ifc("dataset", solver, "--seed", seed, "-o", folder)
    if task == solver:
        return
    # Fresh uniform inputs for every level, so that the levels share none.
    random = np.random.default_rng(seed)
    levels = json.loads((folder / "dataset.json").read_text())["levels"]
    design = np.load(folder / levels[0]["x"])
    for level in levels:
        x, y = folder / level["x"], folder / level["y"]
        np.save(x, random.uniform(design.min(0), design.max(0), np.load(x).shape))
        ifc("simulate", solver, "--mesh", int(level["mesh"]), "--x", x, "-o", y)


def ratios(task: str, seed: int) -> tuple[float, float]:
    """The expected and the plain held-out error, each divided by the test error."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        model = folder / "model.safetensors"
        write_study(task, seed, folder)
        ifc("train", folder, "-o", model)
        test = json.loads(ifc("eval", model, folder / "test.json", "--json"))
        validation = json.loads(ifc("validate", folder, "--json"))
    truth = test["levels"][0]["overall"]["relative"]
    return (
        validation["expected"]["relative"] / truth,
        validation["model"]["overall"]["relative"] / truth,
    )


def table() -> str:
    rows = ["| Task | `expected` / test error | `model` / test error |", "|---|---|---|"]
    for task in TASKS:
        columns = zip(*(ratios(task, seed) for seed in SEEDS), strict=True)
        cells = [f"{statistics.median(c):.2f} ({min(c):.2f} to {max(c):.2f})" for c in columns]
        rows.append(f"| {task} | {' | '.join(cells)} |")
    return "\n".join(rows)


if __name__ == "__main__":
    publish("validation.md", "estimates", table)
