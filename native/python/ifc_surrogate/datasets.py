"""Runs, from files or from arrays."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from .notices import warn_of_data

Level = Mapping[str, Any]
Dataset = str | os.PathLike[str] | Sequence[Level] | Mapping[str, Any]
"""A manifest, run table or folder; a list of levels; or a mapping with dataset.json's keys.

A level is such as {"mesh": 16, "x": inputs, "y": fields}, with arrays in place of file names.
"""

KINDS = ("mesh", "spacing", "fidelity")
ARRAYS = ("x", "y", "coords", "cells")


def check_keys(given: Mapping[str, Any], known: Sequence[str], place: str) -> None:
    for key in given:
        if key not in known:
            raise _core.Error(f'{place} has no key "{key}"; choose from {", ".join(known)}')


def as_reals(array: ArrayLike) -> NDArray[np.floating[Any]]:
    """Contiguous floats and doubles are not copied. Masked values are missing ones."""
    if np.iscomplexobj(array):
        raise _core.Error("an array is complex: give its real and imaginary parts as channels")
    single = getattr(array, "dtype", None) == np.float32
    reals = np.asanyarray(array, np.float32 if single else np.float64)
    return np.ascontiguousarray(np.ma.filled(reals, np.nan))


def core_level(level: Level, place: str) -> dict[str, Any]:
    check_keys(level, [*KINDS, *ARRAYS, "extent", "axes"], place)
    kinds = [kind for kind in KINDS if kind in level]
    if len(kinds) != 1 or "x" not in level or "y" not in level:
        raise _core.Error(f"{place} needs x, y, and one of {', '.join(KINDS)}")
    return {
        "kind": kinds[0],
        "labels": np.ravel(level[kinds[0]]).tolist(),
        "extent": np.ravel(level.get("extent", [])).tolist(),
        "axes": list(level.get("axes", [])),
        **{key: as_reals(level[key]) for key in ARRAYS if level.get(key) is not None},
    }


def plain_bounds(bounds: Any) -> Any:
    """As a manifest has them, where no limit is null."""
    if bounds is None:
        return {}
    if isinstance(bounds, Mapping):
        return {str(name): plain_bounds(pair) for name, pair in bounds.items()}
    limits = np.ravel(bounds).tolist()
    if any(limit != limit for limit in limits):
        raise _core.Error('"bounds" holds NaN; write None for no limit')
    return [None if limit in (-np.inf, np.inf) else limit for limit in limits]


def from_arrays(dataset: Mapping[str, Any]) -> _core.Dataset:
    check_keys(dataset, ["levels", "inputs", "channels", "centering", "bounds"], "a dataset")
    levels = [dict(level) for level in dataset.get("levels", [])]
    inputs = list(dataset.get("inputs", []))
    # A data frame names its columns, and may order them as it likes.
    for level in (level for level in levels if hasattr(level.get("x"), "columns")):
        inputs = inputs or [str(name) for name in level["x"].columns]
        level["x"] = level["x"].rename(columns=str)[inputs]
    return _core.Dataset(
        [core_level(level, f"levels[{index}]") for index, level in enumerate(levels)],
        json.dumps(dataset.get("centering")),
        inputs,
        list(dataset.get("channels", [])),
        json.dumps(plain_bounds(dataset.get("bounds"))),
    )


def open_dataset(dataset: Dataset, drop_nonfinite: bool) -> _core.Dataset:
    if isinstance(dataset, str | os.PathLike):
        runs = _core.Dataset.read(os.fspath(dataset))
    else:
        runs = from_arrays(dataset if isinstance(dataset, Mapping) else {"levels": dataset})
    if drop_nonfinite:
        warn_of_data(runs.drop_nonfinite())
    return runs
