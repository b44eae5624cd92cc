"""Draws docs/images/method.png from a fit to a scalar of one input."""

from pathlib import Path

import numpy as np
from command import Fit
from levels import Array, Level
from matplotlib.figure import Figure

RUNS = {4: 14, 6: 7, 10: 3}  # For each mesh.
COLOURS = ("#e69f00", "#009e73", "#0072b2")
PROBE = 0.62


def solve(x: Array, mesh: float) -> Level:
    """A second-order scheme, with a third-order term in its error."""
    error = (1 + np.cos(3 * x) / 2) * 9 / mesh**2 + np.sin(5 * x) * 3 / mesh**3
    return Level(mesh, x, np.sin(6 * x) * np.exp(-x) + error)


def main() -> None:
    levels = [solve(np.linspace(0, 1, runs)[:, None], mesh) for mesh, runs in RUNS.items()]
    fit = Fit(levels)
    figure = Figure(figsize=(10, 3.6), dpi=110, layout="constrained")
    left, right = figure.subplots(1, 2)

    x = np.linspace(0, 1, 200)[:, None]
    for level, colour in zip(levels, COLOURS, strict=True):
        left.plot(x, fit(solve(x, level.mesh)), color=colour)
        label = f"mesh {level.mesh:g}: {len(level.x)} runs"
        left.plot(level.x, level.y, "o", color=colour, label=label)
    left.axvline(PROBE, color="0.6", linewidth=1)
    left.set(xlabel="input x", ylabel="output y", title="Each level learns from the coarser one")
    left.legend(frameon=False, loc="lower left")

    spacings = np.linspace(0.01, 1, 40)
    truths = [solve(np.array([[PROBE]]), min(RUNS) / s) for s in spacings]
    band = fit.folder / "std.npy"
    answers = [(fit(truth, "--std", band).item(), np.load(band).item()) for truth in truths]
    mean, deviation = np.array(answers).T
    right.fill_between(
        spacings, mean - 1.96 * deviation, mean + 1.96 * deviation, color="0.85", label="95% band"
    )
    right.plot(spacings, mean, color="black", label="prediction")
    right.plot(
        spacings, [truth.y.item() for truth in truths], "--", color="#d55e00", label="solver"
    )
    for mesh, colour in zip(RUNS, COLOURS, strict=True):
        right.plot(min(RUNS) / mesh, fit(solve(np.array([[PROBE]]), mesh)), "s", color=colour)
    right.set(xlabel="relative spacing s", ylabel=f"y at x = {PROBE}", xlim=(0, 1.03))
    right.set_title("The steps are extrapolated to any mesh")
    right.legend(frameon=False)
    figure.savefig(Path(__file__).parents[2] / "docs/images/method.png")


if __name__ == "__main__":
    main()
