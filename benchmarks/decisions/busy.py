"""How busy `ifc run` keeps its solvers while it refits."""

import csv
import json
import subprocess
import tempfile
import time
from pathlib import Path

from page import publish

IFC = Path(__file__).parents[2] / "build/bin/ifc"
JOBS = 8
RUNS = 400
NODES = (16, 32, 64)
# It takes a second, and next to no processor time, as a solver on another machine would.
SOLVER = """BEGIN {
  for (i = 0; i < n; ++i) for (j = 0; j < n; ++j) {
    u = i / (n - 1); v = j / (n - 1)
    value = sin(6 * a * u + 4 * b * v) * exp(c * u) + cos(5 * d * v) + (1 + a) * u * v / n^2
    printf "%.9g%s", value, (j < n - 1 ? "," : "\\n") > file
  }
  system("sleep 1")
}"""


def measure() -> str:
    with tempfile.TemporaryDirectory() as folder:
        table, program = Path(folder, "runs.csv"), Path(folder, "solver.awk")
        program.write_text(SOLVER)
        ranges = ",".join(f"{name}=0..1" for name in "abcd")
        meshes = ",".join(map(str, NODES))
        plan = ["plan", "--ranges", ranges, "--mesh", meshes, "--runs", "24,10,6", "-o", table.name]
        subprocess.run([str(IFC), *plan], cwd=folder, check=True, capture_output=True)
        values = [*(f"{name}={{{name}}}" for name in "abcd"), "n={mesh}", "file={result}"]
        solver = ["awk", *(word for value in values for word in ("-v", value)), "-f", program.name]
        options = f"--jobs {JOBS} --target 0 --budget {RUNS}s --result {{run}}.csv --json".split()
        start = time.time()
        command = [str(IFC), "run", table.name, *options, "--", *solver]
        done = subprocess.run(command, cwd=folder, check=True, capture_output=True)
        # The table is last written when the last run ends.
        solving, whole = table.stat().st_mtime - start, time.time() - start
        costs = [float(row["cost"]) for row in csv.DictReader(table.read_text().splitlines())]
    fits = len(json.loads(done.stdout)["history"])
    return (
        f"With {JOBS} solvers of one second each, on two cores, they were busy for "
        f"{sum(costs) / (JOBS * solving):.0%} of the time to the last of {len(costs)} runs, "
        f"through {fits} fits. The final fit and its validation took {whole - solving:.0f} s more."
    )


if __name__ == "__main__":
    publish("studies.md", "busy", measure)
