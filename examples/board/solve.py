#!/usr/bin/env python3
"""Stands in for your own solver in docs/tutorial.md: python3 solve.py FOLDER

Finds the steady temperature T of a 100 x 60 mm board with one hot chip, by finite differences:
-k t laplace(T) + 2 h (T - T_air) = q, with insulated edges. It writes one CSV file for each run,
and the run table that lists them.
"""

import csv
import math
import random
import sys
from pathlib import Path

LENGTH, WIDTH, THICKNESS = 0.1, 0.06, 0.0016  # m
CHIP_POWER, CHIP_RADIUS, CHIP_Y = 4.0, 0.012, 0.025  # W, m, m
AIR = 25.0  # degrees Celsius
RUNS_BY_SPACING = {10.0: 40, 5.0: 16, 2.5: 5}  # mm


def solve(conductivity: float, cooling: float, chip_x: float, step: float) -> list[list[float]]:
    """The rise above the air's temperature at each node, by over-relaxation."""
    nx, ny = round(LENGTH / step), round(WIDTH / step)
    link = conductivity * THICKNESS / step**2

    def heating(i: int, j: int) -> float:
        distance = math.hypot(i * step - chip_x, j * step - CHIP_Y) / CHIP_RADIUS
        return CHIP_POWER * math.exp(-(distance**2)) / (math.pi * CHIP_RADIUS**2)

    source = [[heating(i, j) for j in range(ny + 1)] for i in range(nx + 1)]
    rise = [[0.0] * (ny + 1) for _ in range(nx + 1)]
    relaxation = 2 / (1 + math.sqrt(cooling / link))
    change = math.inf
    while change > 1e-7:
        change = 0.0
        for i, row in enumerate(rise):
            # Mirroring the neighbours insulates the edges.
            left, right = rise[abs(i - 1)], rise[nx - abs(nx - i - 1)]
            for j in range(ny + 1):
                around = left[j] + right[j] + row[abs(j - 1)] + row[ny - abs(ny - j - 1)]
                gap = (source[i][j] + link * around) / (4 * link + 2 * cooling) - row[j]
                row[j] += relaxation * gap
                change = max(change, abs(gap))
    return rise


def write_field(path: Path, rise: list[list[float]], spacing: float) -> None:
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["x", "y", "temperature"])
        for i, row in enumerate(rise):
            table.writerows([i * spacing, j * spacing, f"{AIR + r:.6f}"] for j, r in enumerate(row))


def main(folder: Path) -> None:
    (folder / "fields").mkdir(parents=True)
    draw = random.Random(1).uniform
    designs = [
        [round(draw(*limits), 1) for limits in ((20, 60), (10, 30), (35, 65))] for _ in range(40)
    ]
    with (folder / "runs.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["conductivity", "cooling", "chip_x", "spacing", "file"])
        for spacing, runs in RUNS_BY_SPACING.items():
            for number, (conductivity, cooling, chip_x) in enumerate(designs[:runs], 1):
                name = f"fields/{spacing:g}mm_{number}.csv"
                rise = solve(conductivity, cooling, chip_x / 1000, spacing / 1000)
                write_field(folder / name, rise, spacing)
                table.writerow([conductivity, cooling, chip_x, spacing, name])


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "board"))
