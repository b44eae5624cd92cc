"""The page's Markdown tables, and the CSV file behind them."""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np
from results import (
    BASELINE_NAMES,
    METHODS,
    MODELS,
    PUBLISHED_UNSEEN,
    REFERENCE,
    TASKS,
    Results,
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


def _cell(mean: float, paper_figure: float, lowest: float = np.nan) -> str:
    text = f"**{number(mean)}**" if mean == lowest else number(mean)
    return text if np.isnan(paper_figure) else f"{text} ({paper_figure:g})"


def overview(results: Results, protocol: str, metric: str) -> str:
    """Every method and task at the largest rank."""
    columns = []
    for task in TASKS:
        means = {m: results.mean(task, m, protocol, metric=metric) for m in METHODS}
        lowest = min((mean for mean in means.values() if not np.isnan(mean)), default=np.nan)
        theirs = {
            m: published(task, m, results.ranks[-1]) if protocol == "paper" else np.nan
            for m in METHODS
        }
        columns.append([_cell(means[m], theirs[m], lowest) for m in METHODS])
    return table(["", *TASKS], zip(map(method_name, METHODS), *columns, strict=True))


def errors_csv(results: Results) -> str:
    """Means over folds. The reference is the best mean field plus K bases, from the test runs."""
    metrics = ("relative", "nrmse_active", "nrmse_training", "seconds")
    rows = [["task", "protocol", "method", "K", "nrmse", "deviation", "published", *metrics]]
    for task, protocol in product(TASKS, ("paper", "honest")):
        for method in (*METHODS, REFERENCE) if protocol == "paper" else METHODS:
            for rank in results.ranks if results.has_rank(method) else [0]:
                nrmse = results.summary(task, method, protocol, rank)
                figures = [nrmse.mean, nrmse.deviation, published(task, method, rank)]
                figures += [results.mean(task, method, protocol, rank, key) for key in metrics]
                cells = ["" if np.isnan(figure) else f"{figure:.3g}" for figure in figures]
                name = "best-bases" if method == REFERENCE else method
                rows.append([task, protocol, name, str(rank or ""), *cells])
    return "".join(",".join(row) + "\n" for row in rows)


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
        cells = [_cell(curve.get(m, np.nan), f) for m, f in zip((64, 128), figures, strict=True)]
        rows.append([task, method_name(method), *cells])
    return table(["Task", "Model", "nRMSE at 64", "nRMSE at 128"], rows)


def studies(results: Results) -> str:
    groups: dict[str, list[str]] = {}
    for name, task in results.tasks.items():
        pools = ", ".join(map(str, dict.fromkeys(task["pool"])))
        groups.setdefault(f"{task['folds']} folds from pools of {pools}", []).append(name)
    parts = (f"{study} ({', '.join(names)})" for study, names in groups.items())
    return f"There are {', and '.join(parts)}."


def origins(results: Results) -> str:
    cells, sources = results.record["cells"], results.record["origins"]
    minutes = number(sum(cell["seconds"] for cell in cells) / 60, 2)
    machines = dict.fromkeys(f"{source['processor']}, {source['compiler']}" for source in sources)
    return (
        f"The {len(cells):,} cells took {minutes} core-minutes on {'; '.join(machines)}. "
        "`benchmarks/accuracy/results/results.json` records the commit of each."
    )
