"""Holds the estimates of `ifc validate` against test errors, for docs/validation.md."""

import json
import statistics
import tempfile
from pathlib import Path

from command import ifc
from page import publish

TASKS = ("heat", "burgers")
SEEDS = range(5)


def ratios(task: str, seed: int) -> tuple[float, float]:
    """The expected and the plain held-out error, each divided by the test error."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        model = folder / "model.safetensors"
        ifc("dataset", task, "--seed", seed, "-o", folder)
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
