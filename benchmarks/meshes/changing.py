"""Times quantities and training on solids whose shape changes, for docs/shapes.md.

Times are of the processor, summed over threads, so other work on the machine changes them little.
"""

import json
import resource
import tempfile
from pathlib import Path

import numpy as np
from changing_parts import BAR, ELBOW, Part, write_study
from command import ifc
from page import publish, table
from remeshed import FOLDER, solve_tutorial

RUNS = 2000
# The whole, a slab, a box with six sides that cut, and a section.
BAR_BOXES = ("", ", x=20..50", ", x=25..45, y=-5..5, z=1..4", ", x=0..2, y=1")
ELBOW_BOXES = ("", ", x=0..15", ", x=5..20, y=-7..7, z=5..25", ", y=1")


def seconds(*arguments: object) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    ifc(*arguments)
    return used() - before


def microseconds(model: Path, quantity: str) -> float:
    """For each further run, so without loading the model."""
    inputs = json.loads(ifc("info", model, "--json"))["inputs"]
    low, high = ([own[end] for own in inputs] for end in ("low", "high"))
    x = np.random.default_rng(0).uniform(low, high, (RUNS + 1, len(low)))
    query, result = model.with_name("x.npy"), model.with_name("y.npy")

    def best(rows: int) -> float:
        np.save(query, x[:rows])
        command = "predict", model, "--x", query, "--quantity", quantity, "-o", result
        return min(seconds(*command) for _ in range(2))

    return 1e6 * (best(RUNS + 1) - best(1)) / RUNS


def quantity_rows(name: str, model: Path, channel: str, boxes: tuple[str, ...]) -> list[list[str]]:
    peak = microseconds(model, f"max({channel})")
    rows = []
    for quantity in (f"mean({channel}{box})" for box in boxes):
        own = microseconds(model, quantity)
        rows.append([f"{name}: `{quantity}`", f"{own:.0f}", f"{peak:.0f}", f"{own / peak:.1f}"])
    return rows


def training_row(part: Part, folder: Path) -> list[str]:
    """Leaves the smaller study's model in the folder."""
    model = folder / f"{part.name}.safetensors"
    nodes, times = [], []
    for size in reversed(part.sizes):
        times.append(seconds("train", write_study(part, size), "-o", model))
        nodes.append(json.loads(ifc("info", model, "--json"))["grid"]["shape"][0])
    cells = [f"{value:,}" for value in nodes[::-1]] + [f"{value:.1f}" for value in times[::-1]]
    return [part.name, *cells, f"{nodes[0] / nodes[1]:.1f}", f"{times[0] / times[1]:.1f}"]


def measure() -> str:
    solve_tutorial()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        training = [training_row(part, folder) for part in (BAR, ELBOW)]
        model = folder / "tutorial.safetensors"
        ifc("train", FOLDER / "runs.csv", "-o", model)
        quantities = [
            *quantity_rows("Tutorial", model, "stress_xx", BAR_BOXES),
            *quantity_rows("Tutorial", model, "U_x", BAR_BOXES),
            *quantity_rows("Elbow", folder / "Elbow.safetensors", "stress_xx", ELBOW_BOXES),
        ]
        boxed = "mean(stress_von_mises, x=0..2, y=1)"
        report = "report", model, FOLDER / "test.csv", "--quantity", boxed
        reporting = seconds(*report, "-o", folder / "report.html")
    training_header = ["Training", "Nodes", "More nodes", "Seconds", "With more"]
    return "\n\n".join(
        [
            table(["Quantity", "µs a run", "`max` of the whole, µs", "Ratio"], quantities),
            f"The tutorial's report with `{boxed}` takes {reporting:.1f} s.",
            table([*training_header, "Ratio of nodes", "Ratio of times"], training),
        ]
    )


if __name__ == "__main__":
    publish("shapes.md", "changing", measure)
