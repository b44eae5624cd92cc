"""Studies of two solids that gmsh meshes anew for each run, with a formula for their fields."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import meshio
import numpy as np
from levels import Array

ROOT = Path(__file__).parents[2]
# Each level's element size over the finest's, and its number of runs.
LEVELS = ((2.0, 40), (1.4, 14), (1.0, 5))


@dataclass(frozen=True)
class Part:
    name: str
    geometry: Path
    cell_type: str
    ranges: dict[str, tuple[float, float]]
    sizes: tuple[float, float]  # Of the finest elements, for about 10,000 and 100,000 nodes.


BAR = Part(
    "Bar",
    ROOT / "examples/lug/lug.geo",
    "tetra10",
    {"radius": (4, 9), "position": (25, 45), "thickness": (6, 12)},
    (3.7, 1.53),
)
ELBOW = Part(
    "Elbow",
    Path(__file__).with_name("elbow.geo"),
    "tetra",
    {"bend": (18, 26), "bore": (4, 6), "leg": (10, 20)},
    (1.15, 0.495),
)


def fields(points: Array, shares: Array, size: float) -> dict[str, Array]:
    """A displacement and a stress, smooth in the inputs, with an error of second order."""
    waves = np.random.default_rng(1).normal(size=(3, 9)) / 20
    phases = points @ waves * (1 + shares[0] / 2) + shares[1]
    values = np.sin(phases) * (1 + shares[2]) + np.cos(3 * phases) * size**2 / 500
    return {"U": values[:, :3], "stress": values[:, 3:]}


def write_study(part: Part, size: float) -> Path:
    """Returns the run table. A study that is already there is kept."""
    folder = ROOT / f"build/changing/{part.name.lower()}-{size}"
    table = folder / "runs.csv"
    if table.exists():
        return table
    folder.mkdir(parents=True, exist_ok=True)
    low, high = np.array(list(part.ranges.values())).T
    design = np.random.default_rng(0).random((LEVELS[0][1], len(low)))
    rows: list[list[object]] = [[*part.ranges, "spacing", "file"]]
    for factor, count in LEVELS:
        for shares in design[:count]:
            numbers = dict(zip(part.ranges, low + shares * (high - low), strict=True))
            numbers["size"] = factor * size
            settings = [word for item in numbers.items() for word in ("-setnumber", *item)]
            command = ["gmsh", part.geometry, *settings, "-3", "-bin", "-o", folder / "run.msh"]
            subprocess.run(list(map(str, command)), check=True, capture_output=True)
            mesh = meshio.read(folder / "run.msh", "gmsh")
            name = f"run{len(rows)}.vtu"
            meshio.write_points_cells(
                folder / name,
                mesh.points,
                [(part.cell_type, mesh.cells_dict[part.cell_type])],
                point_data=fields(mesh.points, shares, factor * size),
            )
            rows.append([*numbers.values(), name])
    table.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return table
