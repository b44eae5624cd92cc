"""Times fits, kernels and predictions beside their peers, and writes docs/speed.md's tables."""

import argparse
import os
import platform
import re
from pathlib import Path

from fit_table import fit_table, measure_fits
from kernel_tables import kernel_tables, measure_kernels
from width_table import width_table

DOC = Path(__file__).parents[2] / "docs/speed.md"
START, END = "<!-- speed -->", "<!-- /speed -->"


def processor() -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return found[1] if found else platform.machine()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--print", action="store_true", help="leave the docs as they are")
    args = parser.parse_args()

    print("Timing the kernels and predictions...", flush=True)
    timings = measure_kernels()
    print("Timing whole fits...\n", flush=True)
    fits = measure_fits()
    openblas = timings["openblas_basis_product/32"]["label"]
    machine = f"Measured on: {processor()}, {os.cpu_count()} cores; {openblas}."
    tables = "\n".join(
        [machine, "", *fit_table(fits), "", width_table(), "", *kernel_tables(timings)]
    )
    print(tables)
    if not args.print:
        text = DOC.read_text()
        before, after = text[: text.index(START)], text[text.index(END) :]
        DOC.write_text(f"{before}{START}\n{tables}\n{after}")


if __name__ == "__main__":
    main()
