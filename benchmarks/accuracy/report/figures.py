"""The three figures."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from results import BASELINE_NAMES, DEFAULT, METHODS, MODELS, REFERENCE, TASKS, Results, published

STYLES = {
    "gpode": ("#c1121f", "o"),
    "gpode-plain": ("#f08a24", "s"),
    "gpode-svi": ("#b5179e", "D"),
    "ode2": ("#7a5c00", "^"),
    "dmf": ("#1d4e9e", "v"),
    "drc": ("#1b9e77", "P"),
    "mfhogp": ("#56b4e9", "X"),
    "sf": ("#6a5acd", "*"),
    "cokriging": ("#222222", ""),
    "fine-gp": ("#999999", ""),
}


def _label(method: str) -> str:
    return "Default (gpode)" if method == DEFAULT else BASELINE_NAMES.get(method, method)


def _key(method: str) -> Line2D:
    colour, marker = STYLES[method]
    return Line2D([], [], color=colour, marker=marker, markersize=5, label=_label(method))


def _log_axis(axes: Any) -> None:
    if not np.isfinite(axes.dataLim.y1):
        return
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.grid(alpha=0.25)


def _save(figure: Figure, keys: list[Line2D], path: Path) -> None:
    figure.supxlabel(" ", fontsize=20)  # Leaves room for the legend.
    figure.legend(
        handles=keys,
        loc="lower center",
        ncol=len(keys),
        frameon=False,
        columnspacing=1.2,
        handletextpad=0.4,
    )
    figure.savefig(path, dpi=90)


def error_against_rank(results: Results, path: Path) -> None:
    figure = Figure((14, 9.5), constrained_layout=True)
    rows = {"published": "Published", "paper": "Paper protocol", "honest": "Honest protocol"}
    for column, task in zip(figure.subplots(3, len(TASKS), sharex=True).T, TASKS, strict=True):
        column[1].sharey(column[0])
        for axes, (protocol, title) in zip(column, rows.items(), strict=True):
            for method in reversed(METHODS):
                colour, marker = STYLES[method]
                style = {"color": colour, "marker": marker, "markersize": 5}
                if protocol != "published":
                    cells = [results.summary(task, method, protocol, k) for k in results.ranks]
                    axes.plot(results.ranks, [cell.mean for cell in cells], **style)
                elif method != "gpode-plain":
                    axes.plot(
                        results.ranks, [published(task, method, k) for k in results.ranks], **style
                    )
            if task == TASKS[0]:
                axes.set_ylabel(f"{title}\nnRMSE")
        for axes in column:
            _log_axis(axes)
        column[0].set_title(task)
        column[-1].set(xlabel="K", xticks=results.ranks)
    _save(figure, [_key(method) for method in METHODS], path)


def error_fields(results: Results, task: str, path: Path) -> None:
    side = results.tasks[task]["meshes"][-1]
    fields = {field["method"]: field for field in results.fields if field["task"] == task}
    errors = {
        method: 10 ** (np.reshape(fields[method]["decibels_below"], (side, side)) / -20)
        for method in METHODS
        if method in fields
    }
    figure = Figure((13, 5), constrained_layout=True)
    figure.suptitle(f"{task}: absolute error on one test run, over the truth's largest magnitude")
    left, right = figure.subfigures(1, 2, width_ratios=(1, 4.4))
    truth, panels = left.subplots(), right.subplots(2, len(METHODS) // 2)
    truth.set(title="Truth", xticks=[], yticks=[])
    if REFERENCE in fields:
        values = np.reshape(fields[REFERENCE]["thousandths"], (side, side)) / 1000
        left.colorbar(truth.imshow(values, origin="lower"), ax=truth, location="bottom")
    scale = LogNorm(1e-5, 1)
    for axes, method in zip(panels.flat, METHODS, strict=True):
        axes.set(title=_label(method), xticks=[], yticks=[])
        error = errors.get(method, np.full((side, side), np.nan))
        image = axes.imshow(error, origin="lower", cmap="magma", norm=scale)
    right.colorbar(image, ax=panels, extend="min")
    figure.savefig(path, dpi=90)


def unseen_fidelities(results: Results, path: Path) -> None:
    figure = Figure((14, 8), constrained_layout=True)
    tasks = results.unseen_tasks()
    for column, task in zip(figure.subplots(2, len(tasks), sharex=True).T, tasks, strict=True):
        meshes = results.tasks[task]["unseen_meshes"]
        for axes, truth in zip(column, ("same", "finest"), strict=True):
            for mesh in results.tasks[task]["meshes"]:
                axes.axvline(mesh, color="#dddddd", linewidth=4, zorder=0)
            for method in reversed(MODELS):
                colour, marker = STYLES[method]
                axes.plot(
                    meshes,
                    results.curve(task, method, f"model_{truth}"),
                    color=colour,
                    marker=marker,
                    markersize=4,
                )
            axes.plot(
                meshes, results.curve(task, DEFAULT, f"nearest_{truth}"), "--", color="#1d4e9e"
            )
        column[1].plot(
            meshes[:-1], results.curve(task, REFERENCE, "solver_finest")[:-1], ":", color="black"
        )
        for axes, truth in zip(column, ("at that mesh", f"at mesh {meshes[-1]}"), strict=True):
            _log_axis(axes)
            if task == tasks[0]:
                axes.set_ylabel(f"Relative error against\nthe solver {truth}")
        column[0].set_title(task)
        column[1].set(xlabel="Mesh", xticks=[mesh for mesh in meshes if mesh % 16 == 0])
    others = [
        Line2D(
            [],
            [],
            linestyle="--",
            color="#1d4e9e",
            label="The default at the nearest trained mesh, resampled",
        ),
        Line2D([], [], linestyle=":", color="black", label="The solver"),
        Line2D([], [], color="#dddddd", linewidth=4, label="Trained meshes"),
    ]
    _save(figure, [*map(_key, MODELS), *others], path)
