"""Runs the Google Benchmark program, and sets each time beside the machine's limit."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

PROGRAM = Path(__file__).parents[2] / "build/bin/bench_speed"
Timings = dict[str, dict[str, Any]]

KERNELS = {
    "product/layer_forward": "Network layer, (175 x 40)(40 x 40)",
    "product/square": "Square product, 175",
    **{f"cholesky_factor_and_inverse/{n}": f"Factor and inverse, {n}" for n in (50, 175)},
}
# What each prediction is compared with, if anything.
PREDICTIONS = {
    "prediction/same_mesh/1": ("One run", "read_basis"),
    "prediction/new_mesh/1": ("One run, at a new mesh", "read_basis"),
    "prediction/with_deviation/1": ("One run, with its band", "read_basis"),
    "prediction/same_mesh/128": ("128 runs", "openblas_basis_product/128"),
}
JACOBIANS = {"rbf": "RBF kernel", "product": "Product kernel", "size_and_shape": "Size and shape"}
OTHERS = {
    "small_output/probe": "One probe of Heat",
    "scalar/mean/1": "A scalar",
    "scalar/band/1": "A scalar with its band",
}


def run_benchmarks(pattern: str, openblas_core: str | None, repetitions: int) -> Timings:
    """The quickest repetition of each. They are interleaved, so all meet the same conditions."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
    environment["OPENBLAS_NUM_THREADS"] = "1"
    if openblas_core:
        environment["OPENBLAS_CORETYPE"] = openblas_core
    flags = {"filter": pattern, "repetitions": repetitions, "min_time": 0.02, "format": "json"}
    flags["enable_random_interleaving"] = "true"
    command = [str(PROGRAM), *(f"--benchmark_{key}={value}" for key, value in flags.items())]
    output = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
    runs = [run for run in json.loads(output)["benchmarks"] if run["run_type"] == "iteration"]
    for run in runs:
        if run.get("error_occurred"):
            raise RuntimeError(f"{run['name']}: {run['error_message']}")
    return {run["name"]: run for run in sorted(runs, key=lambda run: -run["cpu_time"])}


def measure_kernels() -> Timings:
    # OpenBLAS falls back to slow kernels on a processor newer than itself, so it is offered the
    # ones that suit this instruction set, and keeps whichever is quicker.
    instruction_set = run_benchmarks("peak", None, 1)["peak_multiply_adds"]["label"]
    cores = [None, {"avx512": "SkylakeX", "avx2": "Haswell"}.get(instruction_set)]
    probe = "openblas_basis_product/32"
    core = min(cores, key=lambda core: run_benchmarks(probe, core, 5)[probe]["cpu_time"])
    return run_benchmarks(".", core, 15)


def kernel_tables(timings: Timings) -> list[str]:
    def micros(name: str) -> float:
        return timings[name]["cpu_time"] / 1000

    def rate(name: str) -> float:
        return timings[name]["multiply_adds"] / timings[name]["cpu_time"]

    peak = rate("peak_multiply_adds")
    vectors = timings["peak_multiply_adds"]["label"]
    lines = [f"One core peaks at {peak:.1f} billion double multiply-adds a second ({vectors})."]

    lines += ["", "| Kernel, in double | µs | Share of the peak |", "|---|--:|--:|"]
    for name, title in KERNELS.items():
        lines.append(f"| {title} | {micros(name):.1f} | {rate(name) / peak:.0%} |")

    lines += ["", "| Prediction of 64 x 64 | µs | Compared with | µs | Ratio |"]
    lines.append("|---|--:|---|--:|--:|")
    reading = f"Reading the {timings['read_basis']['bytes'] / 1000:.0f} kB basis"
    for name, (title, limit) in PREDICTIONS.items():
        other = reading if limit == "read_basis" else "OpenBLAS"
        lines.append(
            f"| {title} | {micros(name):.1f} | {other} | {micros(limit):.1f} "
            f"| {micros(name) / micros(limit):.2f} |"
        )

    lines += ["", "| Other work | µs |", "|---|--:|"]
    lines += [f"| {title} | {micros(name):,.1f} |" for name, title in OTHERS.items()]

    lines += ["", "| A Jacobian's time over that of central differences | 5 inputs | 50 | 500 |"]
    lines.append("|---|--:|--:|--:|")
    for form, title in JACOBIANS.items():
        cases = [f"{form}/{inputs}" for inputs in (5, 50, 500)]
        ratios = [micros(f"jacobian/{case}") / micros(f"differences/{case}") for case in cases]
        lines.append(f"| {title} | {' | '.join(f'{ratio:.2f}' for ratio in ratios)} |")
    return lines
