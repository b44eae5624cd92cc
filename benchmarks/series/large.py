"""Rewrites a table of docs/transients.md: the time and the memory of training on a 3D transient."""

import json
import subprocess
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np
from command import IFC, ifc
from levels import Array
from page import publish, table

SIDE = 37
RUNS = 50
STUDIES = [(".pvd", 10), (".pvd", 100), (".npy", 100), (".npy", 1000)]
WAVES = 24
# Or else glibc hands each step's memory back, and reading takes several times as long as it need.
KEPT_HEAP = ("MALLOC_MMAP_THRESHOLD_=33554432", "MALLOC_TRIM_THRESHOLD_=67108864")


def heated_block(x: Array, times: Array) -> Array:
    """(times, nodes): conduction from a source whose place and size vary, by its cosine series."""
    waves = np.pi * np.arange(WAVES)
    shapes = np.cos(np.outer(np.linspace(0, 1, SIDE), waves))
    centre, width = (0.3 + 0.2 * x[0], 0.5, 0.1), 0.12 + 0.06 * x[1]
    a, b, c = (
        np.cos(waves * at) * np.exp(-((waves * width) ** 2) / 2) * (1 + (waves > 0))
        for at in centre
    )
    rates = 0.5 + (0.02 + 0.04 * x[2]) * (
        waves[:, None, None] ** 2 + waves[:, None] ** 2 + waves**2
    )
    source = a[:, None, None] * b[:, None] * c / rates
    return np.stack(
        [
            300
            + 20
            * np.einsum(
                "abc,ia,jb,kc->ijk",
                -source * np.expm1(-rates * t),
                shapes,
                shapes,
                shapes,
                optimize=True,
            ).ravel()
            for t in times
        ]
    )


@cache
def vtu_around_values() -> tuple[bytes, bytes]:
    """What comes before and after the values in a file of hexahedra with raw appended data."""
    numbers = np.arange(SIDE**3, dtype=np.int32).reshape(SIDE, SIDE, SIDE)
    corners = [
        (0, 0, 0),
        (1, 0, 0),
        (1, 1, 0),
        (0, 1, 0),
        (0, 0, 1),
        (1, 0, 1),
        (1, 1, 1),
        (0, 1, 1),
    ]
    cells = np.stack(
        [numbers[i:, j:, k:][: SIDE - 1, : SIDE - 1, : SIDE - 1].ravel() for i, j, k in corners], 1
    )
    arrays = [
        (
            'Float32" NumberOfComponents="3',
            np.argwhere(numbers >= 0).astype(np.float32) / np.float32(SIDE - 1),
        ),
        ('Int32" Name="connectivity', cells),
        ('Int32" Name="offsets', 8 * np.arange(1, len(cells) + 1, dtype=np.int32)),
        ('UInt8" Name="types', np.full(len(cells), 12, np.uint8)),
        ('Float32" Name="T', np.zeros(SIDE**3, np.float32)),
    ]
    tags, data = [], b""
    for keys, values in arrays:
        tags.append(f'<DataArray type="{keys}" format="appended" offset="{len(data)}"/>')
        data += np.uint32(values.nbytes).tobytes() + values.tobytes()
    head = (
        '<VTKFile type="UnstructuredGrid" byte_order="LittleEndian"><UnstructuredGrid>'
        f'<Piece NumberOfPoints="{SIDE**3}" NumberOfCells="{len(cells)}"><Points>{tags[0]}</Points>'
        f"<Cells>{''.join(tags[1:4])}</Cells><PointData>{tags[4]}</PointData></Piece>"
        '</UnstructuredGrid><AppendedData encoding="raw">_'
    )
    return head.encode() + data[: -4 * SIDE**3], b"</AppendedData></VTKFile>"


def write_pvd(path: Path, times: Array, fields: Array) -> None:
    before, after = vtu_around_values()
    entries = ""
    for step, values in enumerate(fields):
        name = f"{path.stem}-{step}.vtu"
        path.with_name(name).write_bytes(before + values.astype(np.float32).tobytes() + after)
        entries += f'<DataSet timestep="{times[step]}" file="{name}"/>'
    path.write_text(f'<VTKFile type="Collection"><Collection>{entries}</Collection></VTKFile>')


def write_study(folder: Path, form: str, steps: int) -> None:
    times = np.linspace(0, 1, steps)
    lines = ["place,size,conduction,mesh,file"]
    for run, x in enumerate(np.random.default_rng(20).uniform(0, 1, (RUNS, 3))):
        path, fields = folder / f"{run}{form}", heated_block(x, times)
        if form == ".pvd":
            write_pvd(path, times, fields)
        else:
            np.save(path, fields.astype(np.float32).reshape(steps, SIDE, SIDE, SIDE))
        lines.append(f"{x[0]},{x[1]},{x[2]},{SIDE},{path.name}")
    (folder / "runs.csv").write_text("\n".join(lines))
    (folder / "dataset.json").write_text(json.dumps({"runs": "runs.csv", "times": times.tolist()}))


def cost(*arguments: object) -> tuple[float, float]:
    """The least of two runs' seconds, and the peak memory in MB."""
    seconds = []
    for _ in range(2):
        start = time.perf_counter()
        command = ["time", "-f", "%M", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        seconds.append(time.perf_counter() - start)
    return min(seconds), int(done.stderr.split()[-1]) * 1.024e-3


def test_error(model: Path) -> float:
    x, times = np.array([0.4, 0.7, 0.3]), np.array([0.105, 0.5, 0.985])
    query = ["--at", ",".join(map(str, x)), "--time", ",".join(map(str, times))]
    ifc("predict", model, *query, "-o", model.with_suffix(".npy"))
    truth = heated_block(x, times)
    miss = np.load(model.with_suffix(".npy")).reshape(truth.shape) - truth
    return float(np.linalg.norm(miss) / np.linalg.norm(truth - 300))


def measure() -> str:
    rows = []
    for form, steps in STUDIES:
        with tempfile.TemporaryDirectory() as folder:
            write_study(Path(folder), form, steps)
            model = Path(folder, "model.safetensors")
            reading = cost("env", *KEPT_HEAP, IFC.with_name("bench_read_series"), folder)[0]
            seconds, peak = cost(IFC, "train", folder, "-o", model)
            sizes = [f"{size:.0f} MB" for size in (RUNS * steps * SIDE**3 * 4e-6, peak)]
            times = [f"{reading:.2f} s", f"{seconds:.2f} s"]
            rows.append([form, str(steps), *sizes, *times, f"{test_error(model):.2%}"])
    return table(
        ["Runs as", "Steps", "Values as floats", "Peak memory", "Reading", "Training", "Error"],
        rows,
    )


if __name__ == "__main__":
    publish("transients.md", "series-large", measure)
