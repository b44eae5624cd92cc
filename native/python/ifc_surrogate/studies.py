"""Planning, fitting, checking and growing a study. Options are those of the `ifc` command."""

import json
import sys
from typing import Any

from . import _core
from .datasets import Dataset, open_dataset
from .design import Design
from .model import Model
from .notices import Progress, is_watched, reporter, warn_of_data
from .settings import Result, as_json


def train(
    dataset: Dataset,
    *,
    threads: int = 0,
    progress: Progress = None,
    drop_nonfinite: bool = False,
    **options: Any,
) -> Model:
    """Fits a model. The options are model, rank, seed, fast, iterations, ingredients and trust.

    `progress` is a function of the fraction done, or whether to draw a bar and print the model's
    notes. No `threads` means one for each core. Ctrl-C stops the fit.
    """
    runs = open_dataset(dataset, drop_nonfinite)
    model = Model(_core.train(runs, as_json(options), threads, reporter("Training", progress)))
    if is_watched(progress):
        sys.stderr.writelines(f"Note: {note}\n" for note in model.notes)
    warn_of_data(model.info["training"]["warnings"])
    return model


def validate(
    dataset: Dataset,
    *,
    threads: int = 0,
    progress: Progress = None,
    drop_nonfinite: bool = False,
    **options: Any,
) -> Result:
    """Estimates the error without a test set: see its ["expected"]["relative"].

    It takes `folds`, and all that `train` does.
    """
    runs = open_dataset(dataset, drop_nonfinite)
    report = reporter("Validating", progress)
    return dict(json.loads(_core.validate(runs, as_json(options), threads, report)))


def plan(ranges: Any, **options: Any) -> Design:
    """A first, nested design. Its to_frame() is a run table that lacks only the results.

    >>> plan({"load": (1, 5), "rate": "0.01..10 log"}, mesh=[16, 32, 64], budget=12)

    The options are mesh, spacing or fidelity; budget or runs; where, costs, dimensions and seed.
    """
    return Design(json.loads(_core.plan(as_json({"ranges": ranges, **options}))))


def suggest(
    dataset: Dataset,
    *,
    trained: Model | None = None,
    progress: Progress = None,
    drop_nonfinite: bool = False,
    **options: Any,
) -> Design:
    """The next runs, best first, each with the share of the error that should be left after it.

    The options are count, budget, costs, ranges, where, seed, and mesh, spacing or fidelity.
    `trained` is the dataset's default model, which spares fitting one.
    """
    runs = open_dataset(dataset, drop_nonfinite, trained._names if trained else None)
    model = trained._core if trained else _core.train(runs, "{}", 0, reporter("Training", progress))
    return Design(json.loads(model.suggest(runs, as_json(options))))
