#!/usr/bin/env python3
"""Runs OpenFOAM for docs/tutorial-transient.md: python3 solve.py runs.csv

Water at 360 K enters a 2 x 1 m channel at 300 K, whose lower wall stays cold. For each row of the
run table this writes a case, solves it, converts it with foamToVTK, and fills in the row's file.
"""

import csv
import os
import subprocess
import sys
from pathlib import Path

SCHEMES = """
ddtSchemes { default backward; }
gradSchemes { default Gauss linear; }
divSchemes { default Gauss limitedLinear 1; }
laplacianSchemes { default Gauss linear corrected; }
"""
SOLUTION = """
solvers { T { solver PBiCGStab; preconditioner DILU; tolerance 1e-9; relTol 0; } }
SIMPLE {}
"""
TEMPERATURE = """
dimensions [0 0 0 1 0 0 0]; internalField uniform 300;
boundaryField {
  inlet { type fixedValue; value uniform 360; } cold { type fixedValue; value uniform 300; }
  "outlet|lid" { type zeroGradient; } defaultFaces { type empty; }
}
"""


def mesh_text(cells: int) -> str:
    return f"""
vertices ((0 0 0) (2 0 0) (2 1 0) (0 1 0) (0 0 0.1) (2 0 0.1) (2 1 0.1) (0 1 0.1));
blocks (hex (0 1 2 3 4 5 6 7) ({2 * cells} {cells} 1) simpleGrading (1 1 1));
boundary (
  inlet {{ type patch; faces ((0 4 7 3)); }} outlet {{ type patch; faces ((1 2 6 5)); }}
  cold {{ type wall; faces ((0 1 5 4)); }} lid {{ type wall; faces ((3 7 6 2)); }}
);
"""


def velocity_text(speed: float, cells: int) -> str:
    """Poiseuille's profile, with that mean speed."""
    heights = [(row + 0.5) / cells for row in range(cells) for _ in range(2 * cells)]
    values = " ".join(f"({6 * speed * y * (1 - y)} 0 0)" for y in heights)
    return f"""
dimensions [0 1 -1 0 0 0 0]; internalField nonuniform List<vector> ({values});
boundaryField {{ "inlet|outlet|cold|lid" {{ type zeroGradient; }} defaultFaces {{ type empty; }} }}
"""


def solve(case: Path, speed: float, diffusivity: float, cells: int) -> Path:
    control = f"startTime 0; endTime 3; deltaT {0.2 / cells}; writeInterval 0.1;"
    files = {
        "system/controlDict": f"{control} writeControl adjustableRunTime; writeFormat binary;",
        "system/blockMeshDict": mesh_text(cells),
        "system/fvSchemes": SCHEMES,
        "system/fvSolution": SOLUTION,
        "constant/transportProperties": f"DT {diffusivity};",
        "0/T": TEMPERATURE,
        "0/U": velocity_text(speed, cells),
    }
    for name, text in files.items():
        kind = {"0/T": "volScalarField", "0/U": "volVectorField"}.get(name, "dictionary")
        (case / name).parent.mkdir(parents=True, exist_ok=True)
        header = f"version 2.0; format ascii; class {kind}; object {Path(name).name};"
        (case / name).write_text(f"FoamFile {{ {header} }}\n{text}\n")
    # Debian's package leaves this to its user.
    environment = {"WM_PROJECT_DIR": "/usr/share/openfoam", **os.environ}
    with (case / "log").open("w") as log:
        for command in (["blockMesh"], ["scalarTransportFoam"], ["foamToVTK", "-fields", "(T)"]):
            subprocess.run([*command, "-case", case], stdout=log, env=environment, check=True)
    return case / "VTK" / f"{case.name}.vtm.series"


def main(table: Path) -> None:
    with table.open(newline="") as file:
        rows = list(csv.DictReader(file))
    for number, row in enumerate(rows, 1):
        case = table.parent / "cases" / f"run{number}"
        series = solve(case, float(row["speed"]), float(row["diffusivity"]), int(row["mesh"]))
        row["file"] = str(series.relative_to(table.parent))
    with table.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
