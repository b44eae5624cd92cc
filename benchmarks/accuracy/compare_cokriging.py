"""Compares the C++ co-kriging with the NumPy one in benchmarks/peers, on the same folds.

Usage: compare_cokriging.py build/bin/ifc_reproduce [TASK ...]
Fails if their mean relative errors differ by more than a tenth.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "peers"))
import cokriging  # type: ignore[import-not-found]  # noqa: E402
import levels  # type: ignore[import-not-found]  # noqa: E402


def mean_errors(program: str, task: str, folder: Path) -> tuple[float, float]:
    command = [program, "--task", task, "--method", "cokriging", "--protocol", "honest"]
    command += ["--cache", str(folder), "--output", str(folder)]
    subprocess.run(command, check=True, capture_output=True)
    ours = [cell["relative"] for cell in json.loads((folder / "results.json").read_text())["cells"]]
    written = subprocess.check_output([*command, "--write-datasets", str(folder)], text=True)
    peers = []
    for fold in map(Path, written.splitlines()):
        (test,) = levels.read(fold / "test.json")
        predict = cokriging.fit(levels.read(fold / "dataset.json"))
        peers.append(levels.relative_error(predict(test), test.y))
    return float(np.mean(ours)), float(np.mean(peers))


def main(program: str, *tasks: str) -> int:
    print("| Task | C++ | NumPy | Ratio |\n|---|---|---|---|")
    agree = True
    for task in tasks or ("poisson-paper", "heat", "burgers"):
        with tempfile.TemporaryDirectory() as folder:
            ours, peer = mean_errors(program, task, Path(folder))
        print(f"| {task} | {ours:.5f} | {peer:.5f} | {ours / peer:.3f} |")
        agree &= abs(ours / peer - 1) <= 0.1
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
