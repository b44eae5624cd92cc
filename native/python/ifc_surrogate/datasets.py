"""Runs, from files or from memory."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from . import _core
from .column_order import Names
from .frames import is_frame
from .manifest import Manifest
from .notices import warn_of_data
from .settings import plain

NAME = "the dataset"


class Frame(Protocol):
    """A data frame, such as pandas'."""

    @property
    def columns(self) -> Any: ...


Level = Mapping[str, Any]
Dataset = str | os.PathLike[str] | Frame | Sequence[Level] | Mapping[str, Any]
"""A manifest, run table or folder; a data frame of runs; a list of levels; or a mapping with
dataset.json's keys.

A level is such as {"mesh": 16, "x": inputs, "y": fields}. Arrays, frames and meshes may stand
wherever a file name does.
"""


def as_manifest(dataset: Any) -> Mapping[str, Any]:
    if isinstance(dataset, Mapping):
        return dataset if "levels" in dataset or "runs" in dataset else {"runs": dataset}
    if is_frame(dataset) or getattr(getattr(dataset, "dtype", None), "names", None):
        return {"runs": dataset}
    rows = list(dataset)
    if rows and all(isinstance(row, Mapping) and not {"x", "y"} & row.keys() for row in rows):
        names = dict.fromkeys(name for row in rows for name in row)
        return {"runs": {name: [row.get(name) for row in rows] for name in names}}
    return {"levels": rows}


def from_memory(manifest: Manifest, model: _core.ModelColumns) -> _core.Dataset:
    reword: Callable[[str], str] = str
    if manifest.table:
        reword = manifest.table.in_rows
    held: dict[str, Callable[[], object]] = {
        **manifest.held,
        f"{NAME}.json": json.dumps(manifest.keys, default=plain).encode,
    }
    try:
        runs = _core.Dataset(f"{NAME}.json", held, model, manifest.order.notes, reword)
    except _core.Error as fault:
        raise _core.Error(reword(str(fault).replace(f"{NAME}.json", NAME))) from None
    warn_of_data(manifest.order.notes)
    return runs


def open_dataset(
    dataset: Dataset, drop_nonfinite: bool, expected: tuple[Names, _core.ModelColumns] | None = None
) -> _core.Dataset:
    """`expected` has the inputs, channels and axes of the model that the runs are for."""
    names, model = expected or ({}, _core.ModelColumns())
    if isinstance(dataset, str | os.PathLike):
        runs = _core.Dataset.read(os.fspath(dataset), model)
    else:
        runs = from_memory(Manifest(as_manifest(dataset), names), model)
    warn_of_data(runs.notes_on_unfinished())
    if drop_nonfinite:
        warn_of_data(runs.drop_nonfinite())
    return runs
