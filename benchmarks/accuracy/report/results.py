"""The results file that ifc_reproduce writes, and the published figures."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Record = dict[str, Any]

DEFAULT = "gpode"
# The default is mostly kernel regression, so it never counts as one of these.
IFC_MODELS = ("gpode-plain", "gpode-svi", "ode2")
MODELS = (DEFAULT, *IFC_MODELS)
PAPER_BASELINES = ("dmf", "drc", "mfhogp", "sf")
BASELINES = (*PAPER_BASELINES, "cokriging", "fine-gp")
METHODS = (*MODELS, *BASELINES)
REFERENCE = "reference"
BASELINE_NAMES = {
    "dmf": "DMF",
    "drc": "DRC",
    "mfhogp": "MFHoGP",
    "sf": "SF",
    "cokriging": "Co-kriging",
    "fine-gp": "Fine-only GP",
}

# nRMSE at K = 5, 10, 15 and 20, read from the plots in the authors' slides, to about 0.01.
PUBLISHED: dict[str, dict[str, tuple[float, ...]]] = {
    "poisson-paper": {
        "ode2": (0.06, 0.055, 0.047, 0.058),
        "gpode-svi": (0.105, 0.075, 0.06, 0.048),
        "dmf": (0.25, 0.26, 0.24, 0.23),
        "drc": (0.40, 0.40, 0.40, 0.40),
        "mfhogp": (0.56, 0.57, 0.565, 0.575),
        "sf": (0.59, 0.585, 0.585, 0.585),
    },
    "heat": {
        "ode2": (0.11, 0.13, 0.14, 0.15),
        "gpode-svi": (0.165, 0.135, 0.13, 0.11),
        "dmf": (0.265, 0.245, 0.24, 0.28),
        "drc": (0.385, 0.41, 0.44, 0.44),
        "mfhogp": (0.405, 0.375, 0.355, 0.41),
        "sf": (0.46, 0.45, 0.45, 0.45),
    },
    "burgers": {
        "ode2": (0.20, 0.25, 0.21, 0.26),
        "gpode-svi": (0.22, 0.18, 0.11, 0.14),
        "dmf": (0.38, 0.36, 0.35, 0.35),
        "drc": (0.45, 0.45, 0.45, 0.45),
        "mfhogp": (0.82, 0.82, 0.82, 0.82),
        "sf": (0.81, 0.80, 0.80, 0.81),
    },
    "topopt": {
        "ode2": (0.68, 0.62, 0.58, 0.57),
        "gpode-svi": (0.67, 0.585, 0.555, 0.52),
        "dmf": (0.69, 0.68, 0.67, 0.66),
        "drc": (0.71, 0.65, 0.73, 0.76),
        "mfhogp": (0.69, 0.66, 0.65, 0.64),
        "sf": (0.89, 0.81, 0.77, 0.75),
    },
    "navier-stokes": {
        "ode2": (0.14, 0.10, 0.09, 0.09),
        "gpode-svi": (0.13, 0.073, 0.06, 0.06),
        "dmf": (0.315, 0.22, 0.22, 0.255),
        "drc": (0.275, 0.305, 0.33, 0.33),
        "mfhogp": (0.42, 0.38, 0.34, 0.35),
        "sf": (0.44, 0.395, 0.39, 0.39),
    },
}
TASKS = tuple(PUBLISHED)

# nRMSE at meshes 64 and 128, from the slide on unseen fidelities.
PUBLISHED_UNSEEN = {
    ("poisson-paper", "ode2"): (0.036, 0.018),
    ("poisson-paper", "gpode-svi"): (0.025, 0.15),
    ("heat", "ode2"): (0.074, 0.061),
    ("heat", "gpode-svi"): (0.041, 0.20),
}


def published(task: str, method: str, rank: int) -> float:
    """NaN where there is none. Our two forms of IFC-GPODE share its figures."""
    row = PUBLISHED[task].get("gpode-svi" if method == "gpode-plain" else method, ())
    return dict(zip((5, 10, 15, 20), row, strict=False)).get(rank, np.nan)


def best_published(task: str) -> float:
    return min(min(row) for row in PUBLISHED[task].values())


@dataclass(frozen=True)
class Summary:
    """Over folds. Both are NaN until every fold has run."""

    mean: float = np.nan
    deviation: float = np.nan


class Results:
    def __init__(self, path: Path) -> None:
        self.record: Record = json.loads(path.read_text())
        self.fields: list[Record] = json.loads(path.with_name("error-fields.json").read_text())[
            "fields"
        ]
        self.ranks: list[int] = self.record["ranks"]
        self.tasks: dict[str, Record] = {task["name"]: task for task in self.record["tasks"]}
        self._folds: dict[tuple[str, str, str, int], list[Record]] = {}
        for cell in self.record["cells"]:
            key = cell["task"], cell["method"], cell["protocol"], cell["rank"]
            self._folds.setdefault(key, []).append(cell)

    @property
    def complete(self) -> bool:
        return bool(len(self.record["cells"]) == self.record["planned_cells"])

    def has_rank(self, method: str) -> bool:
        return method not in ("cokriging", "fine-gp")

    def folds(self, task: str, method: str, protocol: str, rank: int | None = None) -> list[Record]:
        """All of a cell's folds or none; by default at the largest rank."""
        rank = (rank or self.ranks[-1]) if self.has_rank(method) else 0
        if method == REFERENCE:
            return self._folds.get((task, method, "paper", rank), [])
        cells = self._folds.get((task, method, protocol, rank), [])
        return cells if len(cells) == self.tasks[task]["folds"] else []

    def summary(
        self, task: str, method: str, protocol: str, rank: int | None = None, metric: str = "nrmse"
    ) -> Summary:
        values = [
            cell[metric] for cell in self.folds(task, method, protocol, rank) if metric in cell
        ]
        if not values:
            return Summary()
        return Summary(
            float(np.mean(values)), float(np.std(values, ddof=1)) if values[1:] else np.nan
        )

    def mean(
        self, task: str, method: str, protocol: str, rank: int | None = None, metric: str = "nrmse"
    ) -> float:
        return self.summary(task, method, protocol, rank, metric).mean

    def best(
        self, task: str, methods: tuple[str, ...], protocol: str, metric: str = "nrmse"
    ) -> tuple[float, str, int]:
        """The lowest mean over methods and ranks, and where it is."""
        found = [
            (self.mean(task, m, protocol, k, metric), m, k) for m in methods for k in self.ranks
        ]
        return min((entry for entry in found if not np.isnan(entry[0])), default=(np.nan, "", 0))

    def curve(self, task: str, method: str, name: str, metric: str = "relative") -> Array:
        """The mean over folds at each unseen mesh."""
        rows = [cell["unseen"][name][metric] for cell in self.folds(task, method, "honest")]
        return np.mean(rows, 0) if rows else np.full(len(self.tasks[task]["unseen_meshes"]), np.nan)

    def unseen_tasks(self) -> list[str]:
        return [name for name in ("poisson", *TASKS) if self.tasks[name]["unseen_meshes"]]
