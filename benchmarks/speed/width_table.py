"""Fits to very many runs of a scalar, smooth or with a jump."""

import tempfile
import time
from pathlib import Path

import numpy as np
from command import ifc
from levels import Array, Level, write
from page import table


def scalar(x: Array, jump: float) -> Array:
    return np.sin(3 * x[:, 0]) * np.exp(x[:, 1]) + x[:, 2] ** 2 + jump * (x[:, 0] + x[:, 1] > 1.2)


def width_table() -> str:
    rows = []
    for kind, jump in (("smooth", 0), ("with a jump", 1)):
        for runs in (10_000, 100_000):
            x = np.random.default_rng(0).random((runs + 1000, 3))
            y = scalar(x, jump)
            with tempfile.TemporaryDirectory() as scratch:
                folder = Path(scratch)
                model, peak, query = (folder / name for name in ("m.safetensors", "peak", "q.npy"))
                dataset = write([Level(8, x[:runs], y[:runs])], folder)
                start = time.perf_counter()
                ifc("train", dataset, "-o", model, under=("time", "-f", "%M", "-o", str(peak)))
                seconds = time.perf_counter() - start
                np.save(query, x[runs:])
                ifc("predict", model, "--x", query, "-o", folder / "y.npy")
                error = np.std(np.load(folder / "y.npy").ravel() - y[runs:]) / np.std(y)
                memory = f"{int(peak.read_text()) * 1024 / 1e6:.0f} MB"
            rows.append([f"{runs:,} runs, {kind}", f"{seconds:.2f}", memory, f"{error:.2g}"])
    return table(
        ["Fit to a scalar of three inputs", "Seconds", "Peak memory", "Error, of the variation"],
        rows,
    )
