"""The page's verdicts. Each is worked out from the results, so none can go stale."""

from collections.abc import Iterable

import numpy as np
from results import (
    BASELINES,
    DEFAULT,
    IFC_MODELS,
    PAPER_BASELINES,
    REFERENCE,
    TASKS,
    Results,
    best_published,
    published,
)
from tables import method_name, number, table

# How far a model of the paper may be from its published figure and still count as reproduced.
ALLOWED_RATIO = 1.5
# The two that are fitted in the paper's way, and so are held to their own figures.
PAPER_MODELS = ("gpode-svi", "ode2")


def listed(items: Iterable[str]) -> str:
    *rest, last = list(items) or ["none"]
    return f"{', '.join(rest)} and {last}" if rest else last


def verdict(value: float, bar: float) -> str:
    if np.isnan(value):
        return "not run"
    return "met" if value <= bar else "**missed**"


def _placed(results: Results, best: tuple[float, str, int]) -> str:
    value, method, rank = best
    if not method:
        return number(value)
    place = f", K = {rank}" if results.has_rank(method) else ""
    return f"{number(value)} ({method_name(method)}{place})"


def against_best_published(results: Results) -> str:
    rows = []
    for task in TASKS:
        bar = best_published(task)
        best = results.best(task, IFC_MODELS, "paper")
        default = results.mean(task, DEFAULT, "paper")
        honest = results.mean(task, DEFAULT, "honest")
        rows.append(
            [
                task,
                f"{bar:g}",
                f"{_placed(results, best)}: {verdict(best[0], bar)}",
                _placed(results, results.best(task, BASELINES, "paper")),
                f"{number(default)}: {verdict(default, bar)}",
                f"{number(honest)}: {verdict(honest, bar)}",
            ]
        )
    header = [
        "Task",
        "Best published",
        "Our best IFC model, paper protocol",
        "Our best baseline, paper protocol",
        "The default, paper protocol",
        "The default, honest protocol",
    ]
    return table(header, rows)


def causes(results: Results) -> str:
    """What the other measurements say about each miss of a model of the paper."""
    parts = []
    for method in PAPER_MODELS:
        for task in TASKS:
            bar = ALLOWED_RATIO * published(task, method, results.ranks[-1])
            if not results.mean(task, method, "paper") > bar:
                continue
            trials = [("within the finest runs' input range", method, "nrmse_inside")]
            if method == "gpode-svi":
                trials += [
                    ("after 24,000 steps of Adam", "gpode-svi-long", "nrmse"),
                    ("with exact inference", "gpode-plain", "nrmse"),
                ]
            scores = listed(
                f"{number(results.mean(task, variant, 'paper', metric=metric))} {change}"
                for change, variant, metric in trials
            )
            parts.append(
                f"On {task}, {method_name(method)} needs {bar:.3g} to count as reproduced, and "
                f"scores {number(results.mean(task, method, 'paper'))}. It scores {scores}."
            )
    return "\n\n".join(parts)


def _where(outcomes: dict[str, tuple[float, float]]) -> str:
    """Counts the tasks on which the first of each pair is lower, and names the others."""
    known = {task: pair for task, pair in outcomes.items() if not np.isnan(sum(pair))}
    held = [task for task, (ours, bar) in known.items() if ours <= bar]
    failed = [task for task in known if task not in held]
    if not known:
        return "Not run."
    if not failed:
        return f"Yes, on all {len(held)}."
    if not held:
        return f"**No**, on {listed(failed)}."
    return f"Yes on {len(held)}; **no** on {listed(failed)}."


def claims(results: Results) -> str:
    rank = results.ranks[-1]

    def lowest(
        task: str, methods: tuple[str, ...], protocol: str = "paper", metric: str = "nrmse"
    ) -> float:
        return results.best(task, methods, protocol, metric)[0]

    def ends(task: str, name: str) -> float:
        return float(results.curve(task, DEFAULT, name)[-1])

    def finest_trained(task: str) -> int:
        study = results.tasks[task]
        return int(study["unseen_meshes"].index(study["meshes"][-1]))

    def solver(task: str) -> float:
        return float(results.curve(task, REFERENCE, "solver_finest")[finest_trained(task)])

    questions = {
        "Does our best IFC model reach the best published nRMSE?": {
            t: (lowest(t, IFC_MODELS), best_published(t)) for t in TASKS
        },
        **{
            f"Is {method_name(m)} within {ALLOWED_RATIO} times its published nRMSE?": {
                t: (results.mean(t, m, "paper"), ALLOWED_RATIO * published(t, m, rank))
                for t in TASKS
            }
            for m in PAPER_MODELS
        },
        "Does one of the paper's two models beat its four baselines, as fitted here?": {
            t: (lowest(t, PAPER_MODELS), lowest(t, PAPER_BASELINES)) for t in TASKS
        },
        "Does `ode2`'s nRMSE fall beyond the finest training mesh, as published?": {
            t: (
                results.curve(t, "ode2", "model_same", "nrmse")[-1],
                results.curve(t, "ode2", "model_same", "nrmse")[finest_trained(t)],
            )
            for t in ("poisson-paper", "heat")
        },
        "Does the default reach the best published nRMSE, under the paper's protocol?": {
            t: (results.mean(t, DEFAULT, "paper"), best_published(t)) for t in TASKS
        },
        "Does the default beat all six baselines in relative error, under the honest protocol?": {
            t: (
                results.mean(t, DEFAULT, "honest", metric="relative"),
                lowest(t, BASELINES, "honest", "relative"),
            )
            for t in TASKS
        },
        "At twice the finest training mesh, does the default beat the finest runs' solver?": {
            t: (ends(t, "model_same"), solver(t)) for t in results.unseen_tasks()
        },
    }
    return table(
        ["Question", "Answer"], ([q, _where(outcomes)] for q, outcomes in questions.items())
    )


def baseline_gaps(results: Results) -> str:
    rank = results.ranks[-1]
    ratios = {
        (m, t): results.mean(t, m, "paper") / published(t, m, rank)
        for m in PAPER_BASELINES
        for t in TASKS
    }
    known = {key: ratio for key, ratio in ratios.items() if not np.isnan(ratio)}
    if not known:
        return ""
    (method, task), lowest = min(known.items(), key=lambda item: item[1])
    worse = [f"{method_name(m)} on {t}" for (m, t), ratio in known.items() if ratio > 1.1]
    better = sum(ratio < 0.9 for ratio in known.values())
    return (
        f"{better} of the {len(known)} baseline figures are over a tenth better than published, "
        f"by up to {number(1 / lowest, 2)} times ({method_name(method)} on {task}). "
        f"Over a tenth worse: {listed(worse)}."
    )
