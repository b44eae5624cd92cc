"""The page's Markdown tables."""

from collections.abc import Iterable, Sequence

import numpy as np
from results import (
    BASELINE_NAMES,
    BASELINES,
    METHODS,
    MODELS,
    PUBLISHED_UNSEEN,
    REFERENCE,
    TASKS,
    Results,
    Summary,
    published,
)


def number(value: float, digits: int = 3) -> str:
    if np.isnan(value):
        return "–"
    if 0 < abs(value) < 1e-4:
        return f"{value:.0e}".replace("e-0", "e-")
    if abs(value) >= 10 ** (digits - 1):
        return f"{value:.0f}"
    return f"{value:#.{digits}g}".rstrip(".")


def method_name(method: str) -> str:
    return BASELINE_NAMES.get(method, f"`{method}`")


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(
        "| " + " | ".join(row) + " |" for row in (header, ["---"] * len(header), *rows)
    )


def _cell(summary: Summary, paper_figure: float, lowest: float) -> str:
    text = number(summary.mean)
    if summary.mean == lowest:
        text = f"**{text}**"
    if not np.isnan(summary.deviation):
        text += f" ± {number(summary.deviation, 2)}"
    return text if np.isnan(paper_figure) else f"{text} ({paper_figure:g})"


def _task_table(results: Results, task: str, protocol: str) -> str:
    lowest = results.best(task, METHODS, protocol)[0]
    rows = []
    for method in METHODS:
        cells = [
            _cell(results.summary(task, method, protocol, k), published(task, method, k), lowest)
            for k in results.ranks
        ]
        if not results.has_rank(method):
            cells[1:] = ["same"] * len(cells[1:])
        relative = results.mean(task, method, protocol, metric="relative")
        seconds = results.mean(task, method, protocol, metric="seconds")
        rows.append([method_name(method), *cells, number(relative), number(seconds, 2)])
    if protocol == "paper":
        floors = [results.mean(task, REFERENCE, protocol, k) for k in results.ranks]
        rows.append(
            [
                "Best K bases",
                *(number(f, 2) if not f < 1e-4 else "< 0.0001" for f in floors),
                "",
                "",
            ]
        )
    return table([task, *(f"K = {k}" for k in results.ranks), "Relative error", "Fit, s"], rows)


def protocol_tables(results: Results, protocol: str) -> str:
    return "\n\n".join(_task_table(results, task, protocol) for task in TASKS)


def overview(results: Results, protocol: str, metric: str) -> str:
    """Every method and task at the largest rank."""
    columns = []
    for task in TASKS:
        means = [results.mean(task, method, protocol, metric=metric) for method in METHODS]
        lowest = min((mean for mean in means if not np.isnan(mean)), default=np.nan)
        columns.append([_cell(Summary(mean), np.nan, lowest) for mean in means])
    return table(["", *TASKS], zip(map(method_name, METHODS), *columns, strict=True))


def baselines_beside_published(results: Results) -> str:
    rank = results.ranks[-1]
    return table(
        ["", *TASKS],
        (
            [method_name(method)]
            + [
                _cell(Summary(results.mean(t, method, "paper")), published(t, method, rank), np.nan)
                for t in TASKS
            ]
            for method in BASELINES[:4]
        ),
    )


def unseen(results: Results) -> str:
    rows = []
    for task in results.unseen_tasks():
        meshes, trained = results.tasks[task]["unseen_meshes"], results.tasks[task]["meshes"]
        between = [mesh < trained[-1] and mesh not in trained for mesh in meshes]
        for method in MODELS:
            model, nearest = (
                results.curve(task, method, f"{name}_same") for name in ("model", "nearest")
            )
            gap = [
                np.mean(curve[between]) if any(between) else np.nan for curve in (model, nearest)
            ]
            solver = results.curve(task, REFERENCE, "solver_finest")[meshes.index(trained[-1])]
            figures = (*gap, model[meshes.index(trained[-1])], model[-1], nearest[-1], solver)
            rows.append([task, method_name(method), *map(number, figures)])
    top, last = trained[-1], meshes[-1]
    return table(
        [
            "Task",
            "Model",
            "Between levels",
            "Nearest level",
            f"At {top}",
            f"At {last}",
            f"Mesh {top}, resampled",
            f"Solver at {top}",
        ],
        rows,
    )


def unseen_beside_published(results: Results) -> str:
    rows = []
    for (task, method), figures in PUBLISHED_UNSEEN.items():
        meshes = results.tasks[task]["unseen_meshes"]
        curve = dict(zip(meshes, results.curve(task, method, "model_same", "nrmse"), strict=True))
        cells = [
            _cell(Summary(curve.get(m, np.nan)), f, np.nan)
            for m, f in zip((64, 128), figures, strict=True)
        ]
        rows.append([task, method_name(method), *cells])
    return table(["Task", "Model", "nRMSE at 64", "nRMSE at 128"], rows)


def studies(results: Results) -> str:
    def listed(values: list[int]) -> str:
        return ", ".join(map(str, values))

    return table(
        ["Task", "Meshes", "Training runs", "Pool", "Test runs", "Folds"],
        (
            [
                name,
                *(listed(task[key]) for key in ("meshes", "runs", "pool")),
                str(task["test_runs"]),
                str(task["folds"]),
            ]
            for name, task in results.tasks.items()
        ),
    )


def origins(results: Results) -> str:
    rows = []
    for index, origin in enumerate(results.record["origins"]):
        cells = [cell for cell in results.record["cells"] if cell["origin"] == index]
        methods = [m for m in METHODS if any(cell["method"] == m for cell in cells)]
        machine = f"{origin['processor']}, {origin['instruction_set']}, {origin['compiler']}"
        minutes = number(sum(cell["seconds"] for cell in cells) / 60, 2)
        rows.append(
            [
                f"`{origin['commit']}`",
                machine,
                ", ".join(map(method_name, methods)),
                str(len(cells)),
                minutes,
            ]
        )
    return table(["Commit", "Machine", "Methods", "Cells", "Core-minutes of fitting"], rows)
