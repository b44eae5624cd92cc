"""Draws docs/images/shock.png from two fits to the shock tube."""

import tempfile
from pathlib import Path

import numpy as np
from command import Fit, ifc, simulate
from levels import Level, read, relative_error
from matplotlib.figure import Figure

MESH = 128
INPUTS = np.array([[1.3, 0.24, 0.42]])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        ifc("dataset", "shock-tube", "--test-runs", 1, "-o", folder)
        levels = read(Path(folder, "dataset.json"))
    truth = Level(MESH, INPUTS, simulate("shock-tube", INPUTS, MESH))
    figure = Figure(figsize=(10, 3.4), dpi=110, layout="constrained")
    fits = {"Without alignment": Fit(levels, "--without", "alignment"), "Aligned": Fit(levels)}
    place = np.linspace(0, 1, MESH)
    for axes, (title, fit) in zip(figure.subplots(1, 2, sharey=True), fits.items(), strict=True):
        field = fit(truth, "--std", fit.folder / "std.npy")
        mean, reach = field[0, -1], 1.96 * np.load(fit.folder / "std.npy")[0, -1]
        axes.fill_between(place, mean - reach, mean + reach, color="0.85", label="95% band")
        axes.plot(place, mean, color="black", label="prediction")
        axes.plot(place, truth.y[0, -1], "--", color="#d55e00", label="solver")
        axes.set(title=f"{title}: {relative_error(field, truth.y):.2%} error", xlabel="position")
        axes.margins(x=0)
    figure.axes[0].set(ylabel="density at the last time")
    figure.axes[1].legend(frameon=False)
    figure.savefig(Path(__file__).parents[2] / "docs/images/shock.png")


if __name__ == "__main__":
    main()
