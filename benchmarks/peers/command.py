"""The `ifc` command, with the same interface as its peers."""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from levels import Array, Level, write

IFC = Path(os.environ.get("IFC_COMMAND", Path(__file__).parents[2] / "build/bin/ifc")).resolve()


def ifc(*arguments: object, under: tuple[str, ...] = ()) -> str:
    """Runs the command, perhaps under another program, and returns its standard output."""
    done = subprocess.run([*under, str(IFC), *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"ifc {arguments[0]} exited {done.returncode}: {done.stderr.strip()}")
    return done.stdout


def simulate(task: str, x: Array, mesh: int) -> Array:
    with tempfile.TemporaryDirectory() as folder:
        x_file, y_file = Path(folder, "x.npy"), Path(folder, "y.npy")
        np.save(x_file, x)
        ifc("simulate", task, "--mesh", mesh, "--x", x_file, "-o", y_file)
        return np.load(y_file)


class Fit:
    """A trained model. Calling it predicts a level; flags go to `ifc train` and `ifc predict`."""

    def __init__(self, levels: list[Level], *flags: object) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self._scratch.name)
        self.model = self.folder / "model.safetensors"
        self.dataset = write(levels, self.folder)
        ifc("train", self.dataset, *flags, "-o", self.model)

    def __call__(self, query: Level, *flags: object) -> Array:
        x, y, coords = (self.folder / f"query-{name}.npy" for name in ("x", "y", "coords"))
        np.save(x, query.x)
        nodes = ["--shape", "x".join(map(str, query.y.shape[1:]))]
        if query.coords is not None:
            np.save(coords, query.coords)
            nodes = ["--coords", str(coords)]
        ifc("predict", self.model, "--x", x, "--mesh", query.mesh, *nodes, *flags, "-o", y)
        return np.load(y)
