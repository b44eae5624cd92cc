"""What alignment costs in a fit, on one core. It writes the tables in docs/alignment.md."""

import importlib.util
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from command import Fit, ifc
from layouts import study
from levels import Level, relative_error, write
from moving_problems import PROBLEMS, chip
from page import publish, table

ONE_THREAD = ("--threads", 1)


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def side_by_side(
    name: str, own: Callable[[], object], other: Callable[[], object], rounds: int
) -> list[str]:
    times = [(seconds_of(own), seconds_of(other)) for _ in range(rounds)]
    ours, theirs = np.median(times, axis=0)
    return [name, f"{ours:.2g}", f"{theirs:.2g}", f"{ours / theirs:.2f}"]


def beside_the_sketch(levels: list[Level], test: Level) -> tuple[list[str], str]:
    import torch
    import torch_alignment

    def unaligned(own: list[Level]) -> Fit:
        return Fit(own, *ONE_THREAD, "--without", "alignment")

    torch.set_num_threads(1)
    aligned = partial(Fit, levels, *ONE_THREAD)
    sketch = partial(torch_alignment.fit, levels, unaligned)
    ours, theirs = (relative_error(y, test.y) for y in (aligned()(test), sketch()(test)))
    row = side_by_side("`chip`, beside a PyTorch sketch", aligned, sketch, 3)
    return row, f"On `chip` the error is {ours:.2%}, and the sketch's {theirs:.2%}."


def growth(levels: list[Level], finest: int, folder: Path) -> list[str]:
    meshes = [(finest - 1) // share + 1 for share in (4, 2, 1)]
    larger = [Level(n, level.x, chip(level.x, n)) for n, level in zip(meshes, levels, strict=True)]
    # A child of this process would inherit its peak memory, so GNU time starts the command.
    meter = ("time", "-f", "%e %M", "-o", str(folder / "meter.txt"))
    row = [f"{finest**2:,}"]
    for flags in ((), ("--without", "alignment")):
        ifc("train", write(larger, folder), *ONE_THREAD, *flags, "-o", folder / "m", under=meter)
        seconds, kilobytes = map(float, (folder / "meter.txt").read_text().split())
        row += [f"{seconds:.2g}", f"{kilobytes / 1024:.0f}"]
    return row


def measure() -> str:
    rng = np.random.default_rng(20)
    levels, x = study(PROBLEMS["chip"], "random", rng)[0], rng.random((64, 3))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ifc("dataset", "heat", "-o", folder)
        train = ("train", folder, *ONE_THREAD, "-o", folder / "m")
        rows = [
            side_by_side(
                "Heat, beside `--without alignment`",
                lambda: ifc(*train),
                lambda: ifc(*train, "--without", "alignment"),
                21,
            )
        ]
        sizes = [growth(levels, finest, folder) for finest in (65, 101, 317)]
    errors = []
    if importlib.util.find_spec("torch"):
        row, sentence = beside_the_sketch(levels, Level(65, x, chip(x, 65)))
        rows.append(row)
        errors.append(sentence)
    growths = table(["Nodes of `chip`", "Fit, s", "Peak, MB", "Unaligned, s", "Peak, MB"], sizes)
    return "\n\n".join([table(["Fit", "Seconds", "The other's", "Ratio"], rows), *errors, growths])


if __name__ == "__main__":
    publish("alignment.md", "fit-cost", measure)
