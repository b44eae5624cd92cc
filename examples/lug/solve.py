"""Makes one run of a bar with a hole, through gmsh and CalculiX: solve.py FILE.vtu NAME=VALUE...

The names are radius, position, thickness, pull, lift and size, which is that of the elements.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import meshio
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

LENGTH = 80
# Each face of a ten-node tetrahedron: its corners, then the nodes on its edges.
FACES = [[0, 1, 2, 4, 5, 6], [0, 1, 3, 4, 8, 7], [1, 2, 3, 5, 9, 8], [0, 2, 3, 6, 9, 7]]


def make_mesh(folder: Path, numbers: dict[str, float]) -> tuple[Array, NDArray[np.int64]]:
    settings = [word for key, value in numbers.items() for word in ("-setnumber", key, str(value))]
    geometry = Path(__file__).with_name("lug.geo")
    command = ["gmsh", str(geometry), *settings, "-3", "-o", str(folder / "lug.msh")]
    subprocess.run(command, check=True)
    mesh = meshio.read(folder / "lug.msh", "gmsh")
    return mesh.points, mesh.cells_dict["tetra10"]


def end_shares(points: Array, cells: NDArray[np.int64]) -> Array:
    """Each node's share of an even traction on the free end."""
    faces = cells[:, FACES].reshape(-1, 6)
    faces = faces[np.isclose(points[faces, 0], LENGTH).all(axis=1)]
    sides = points[faces[:, 1:3]] - points[faces[:, :1]]
    areas = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1)
    shares = np.bincount(faces[:, 3:].ravel(), np.repeat(areas, 3), len(points))
    return np.asarray(shares / shares.sum())


def input_deck(points: Array, cells: NDArray[np.int64], pull: float, lift: float) -> str:
    held = np.flatnonzero(np.isclose(points[:, 0], 0))
    corner = held[np.argmin(points[held, 1] + points[held, 2])]
    loaded = [(node + 1, share) for node, share in enumerate(end_shares(points, cells)) if share]
    lines = [
        "*NODE",
        *(f"{node + 1},{x:.9g},{y:.9g},{z:.9g}" for node, (x, y, z) in enumerate(points)),
        "*ELEMENT,TYPE=C3D10,ELSET=BAR",
        *(",".join(map(str, [cell + 1, *nodes + 1])) for cell, nodes in enumerate(cells)),
        "*MATERIAL,NAME=STEEL\n*ELASTIC\n210000,0.3\n*SOLID SECTION,ELSET=BAR,MATERIAL=STEEL",
        f"*BOUNDARY\n{corner + 1},3,3",
        *(f"{node + 1},1,2" for node in held),
        "*STEP\n*STATIC\n*CLOAD",
        *(f"{node},1,{pull * share:.9g}\n{node},2,{lift * share:.9g}" for node, share in loaded),
        "*NODE FILE\nU\n*EL FILE\nS\n*END STEP\n",
    ]
    return "\n".join(lines)


def read_block(results: str, name: str, columns: int) -> Array:
    """One result of a .frd file, whose numbers are 12 letters wide."""
    block = results.split(f" -4  {name}")[1].split("\n -3")[0]
    rows = [line[13:] for line in block.splitlines() if line.startswith(" -1")]
    return np.array([[float(row[12 * k : 12 * k + 12]) for k in range(columns)] for row in rows])


def solve(path: str, numbers: dict[str, float]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        points, cells = make_mesh(folder, numbers)
        (folder / "lug.inp").write_text(input_deck(points, cells, numbers["pull"], numbers["lift"]))
        subprocess.run(["ccx", "lug"], cwd=folder, check=True)
        results = (folder / "lug.frd").read_text()
    fields = {"U": read_block(results, "DISP", 3), "stress": read_block(results, "STRESS", 6)}
    meshio.write_points_cells(path, points, [("tetra10", cells)], point_data=fields)


if __name__ == "__main__":
    pairs = (word.split("=") for word in sys.argv[2:])
    solve(sys.argv[1], {name: float(value) for name, value in pairs})
