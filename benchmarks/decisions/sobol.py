"""Sobol indices: their error on Ishigami's function, and their time on Heat."""

import timeit
import warnings

import ifc_surrogate as ifc
import numpy as np
from page import publish
from problems import heat

EXACT = [[0.3139, 0.4424, 0], [0.5576, 0.4424, 0.2437]]
SEEDS = range(30, 35)


def ishigami_error(seed: int) -> float:
    a, b, c = x = np.random.default_rng(seed).uniform(-np.pi, np.pi, (3, 400))
    y = np.sin(a) * (1 + 0.1 * c**4) + 7 * np.sin(b) ** 2
    result = ifc.train([{"mesh": 1, "x": x.T, "y": y}]).sensitivity()
    return float(abs(np.subtract([result["first"], result["total"]], EXACT)).max())


def heat_seconds() -> tuple[float, ...]:
    """For the indices of the mean and of the peak, and for only forming as many fields."""
    x = np.random.default_rng(0).random((100, 3))
    sizes = {8: 100, 16: 50, 32: 20, 64: 5}
    model = ifc.train([{"mesh": n, "x": x[:k], "y": heat(x[:k], n)} for n, k in sizes.items()])
    samples = model.sensitivity("mean()")["samples"]
    batches = (len(model.inputs) + 2) * samples // 64
    out = np.empty((64, 64, 64), np.float32)
    indices = timeit.repeat(lambda: model.sensitivity("mean()"), number=1, repeat=5)
    peak = timeit.repeat(lambda: model.sensitivity("max()", samples=samples), number=1, repeat=5)
    fields = timeit.repeat(lambda: model.predict(x[:64], out=out), number=batches, repeat=5)
    return min(indices), min(peak), min(fields)


def measure() -> str:
    indices, peak, fields = heat_seconds()
    return (
        f"- On Ishigami's function from 400 runs, the worst index of {len(SEEDS)} designs "
        f"is off by {max(map(ishigami_error, SEEDS)):.3f}.\n"
        f"- On Heat, `mean()` takes {1e3 * indices:.0f} ms; `max()` takes {peak / indices:.0f} "
        f"times as long, and merely forming its fields {fields / indices:.1f} times."
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    publish("decisions.md", "sobol", measure)
