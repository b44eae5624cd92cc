"""A dataset in memory as a manifest, whose file names stand for its arrays, frames and meshes.

The core then reads it as it would from disk.
"""

import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._core import Error
from .arrays import as_numbers, as_reals, holds_numbers
from .column_order import ColumnOrder, Names
from .frames import (
    Columns,
    is_frame,
    is_record,
    is_series,
    require_same_rows,
    row_labels,
    with_axes_as_columns,
    with_named_index,
)
from .meshes import as_vtk_file, is_mesh
from .run_table import NAME, RunTable, table_text
from .settings import range_texts

KINDS = ("mesh", "spacing", "fidelity")
LISTS = ("inputs", "outputs", "channels", "axes", "columns", "shape", "trust", "ranges", "where")


class HeldArray(NamedTuple):
    numbers: NDArray[Any]
    names: Sequence[str] = ()
    """Of its columns, if the core is to find their roles."""
    words: Sequence[int] = ()
    """The columns that held words."""
    was_stacked: bool = False
    """From columns, of which some may have been real and others complex."""


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def is_steps(run: object) -> bool:
    """Whether it is a mesh, a frame or a file for each of its times."""
    first = run[0] if isinstance(run, list | tuple) and run else None
    return is_path(first) or is_mesh(first) or is_frame(first)


def padded_times(times: Any, name: str) -> NDArray[Any]:
    """Rows of different lengths end in NaN, as in a manifest's file."""
    rows = times.tolist() if getattr(times, "dtype", None) == np.dtype(object) else times
    if not isinstance(rows, list | tuple) or not any(np.ndim(row) for row in rows):
        return as_reals(times, name)
    rows = [np.atleast_1d(as_reals(row, name)) for row in rows]
    most = max(map(len, rows))
    return np.array([np.append(row, np.full(most - len(row), np.nan)) for row in rows])


def plain_bounds(bounds: Any) -> Any:
    """As a manifest has them, where no limit is null."""
    if isinstance(bounds, Mapping):
        return {str(name): plain_bounds(pair) for name, pair in bounds.items()}
    limits = np.ravel(bounds).tolist()
    if any(limit != limit for limit in limits):
        raise Error('"bounds" holds NaN; write None for no limit')
    return [None if limit in (-np.inf, np.inf) else limit for limit in limits]


def plain_keys(given: Mapping[str, Any]) -> dict[str, Any]:
    keys = {key: value for key, value in given.items() if value is not None}
    if "ranges" in keys:
        keys["ranges"] = range_texts(keys["ranges"])
    keys.update({key: np.atleast_1d(keys[key]).tolist() for key in LISTS if key in keys})
    if "bounds" in keys:
        keys["bounds"] = plain_bounds(keys["bounds"])
    if "extent" in keys and np.size(keys["extent"]) % 2 == 0:
        keys["extent"] = np.reshape(keys["extent"], (-1, 2))
    return keys


def each_run(y: Any) -> list[Any] | None:
    """The runs of y, if they do not stack into one array."""
    is_list = isinstance(y, list | tuple) or (getattr(y, "dtype", None) == np.dtype(object))
    if not is_list or len(y) == 0:
        return None
    runs = [with_named_index(run) for run in y]
    if any(
        is_path(own) or is_mesh(own) or is_steps(own) or Columns.of(own, "a run") for own in runs
    ):
        return runs
    return runs if len({np.shape(run) for run in runs}) > 1 else None


class Manifest:
    """`expected` has the inputs, channels and axes of the model that the runs are for, if any."""

    def __init__(self, dataset: Mapping[str, Any], expected: Names) -> None:
        self.keys = plain_keys(dataset)
        self.held: dict[str, Callable[[], bytes | HeldArray]] = {}
        self.order = ColumnOrder(self.keys, expected)
        self.table: RunTable | None = None
        self._shared_coords: dict[int, str] = {}

        self._has_times = False
        self._hold_times(self.keys, "times")
        if "levels" in self.keys:
            levels = self.keys["levels"]
            self.keys["levels"] = [self._level(own, f"levels[{k}]") for k, own in enumerate(levels)]
        if "runs" in self.keys and not is_path(self.keys["runs"]):
            self.table = RunTable(self.keys["runs"])
            self._has_times |= self.table.times is not None
            text = self.table.text(self._hold_run, self._hold_coords)
            self.keys["runs"] = self._hold(NAME, text.encode)
        self.keys.update(self.order.names)

    def _level(self, given: Any, place: str) -> dict[str, Any]:
        if not isinstance(given, Mapping):
            raise Error(f"{place} must be a mapping with x, y, and one of {', '.join(KINDS)}")
        level = plain_keys(given)
        kinds = [kind for kind in KINDS if kind in level]
        if len(kinds) != 1 or "x" not in level or "y" not in level:
            raise Error(f"{place} needs x, y, and one of {', '.join(KINDS)}")
        require_same_rows({f"{place}.{key}": level[key] for key in ("x", "y", *kinds)})
        settings = {**self.keys, **level}
        for key in "x", "y":
            if is_frame(level[key]) and settings.get("runs_in_columns") in (True, key):
                raise Error(f'{place}.{key} is a frame: give its .T in place of "runs_in_columns"')

        holders: dict[str, Callable[[Any, str], Any]] = {
            kinds[0]: self._hold_labels,
            "x": self._hold_inputs,
            "y": partial(self._hold_outputs, settings),
            "coords": partial(self._hold_coords, stated=level.get("axes")),
            "cells": lambda cells, name: self._hold_array(name, as_reals(cells, name)),
        }
        self._hold_times(level, f"{place}.times")
        for key, hold in holders.items():
            if key in level and not is_path(level[key]):
                level[key] = hold(level[key], f"{place}.{key}")
        return level

    def _hold(self, name: str, give: Callable[[], bytes | HeldArray]) -> str:
        # The core takes slashes for folders, and a frame may repeat a row's label.
        name = re.sub(r"[/\\\r\n]", "_", name).strip()
        name = f"{len(self.held)} {name}" if name in self.held else name
        self.held[name] = give
        return name

    def _hold_text(self, name: str, text: str) -> str:
        return self._hold(f"{name}.csv", text.encode)

    def _hold_array(self, name: str, array: NDArray[Any], stacked: bool = False) -> str:
        return self._hold(name, lambda: HeldArray(np.ascontiguousarray(array), was_stacked=stacked))

    def _hold_times(self, keys: dict[str, Any], name: str) -> None:
        self._has_times |= "times" in keys
        if "times" in keys and not is_path(keys["times"]):
            keys["times"] = self._hold_array(name, padded_times(keys["times"], name))

    def _hold_steps(self, steps: Sequence[Any], name: str) -> str:
        if not self._has_times:
            raise Error(f'{name} is a list of steps: state their "times"')
        # The stated times take the place of these.
        files = [
            {"name": self._hold_run(step, f"{name}[{k}]"), "time": k}
            for k, step in enumerate(steps)
        ]
        return self._hold(f"{name}.series", json.dumps({"files": files}, default=os.fspath).encode)

    def _hold_labels(self, labels: Any, name: str) -> Any:
        if is_mesh(labels):
            raise Error(f'{name} is a resolution, such as 16: give the mesh itself as "coords"')
        return self._hold_array(name, as_reals(labels, name))

    def _hold_inputs(self, x: Any, name: str) -> str:
        index = row_labels(x)
        if index is not None and index.name is not None and index.dtype.kind == "f":
            self.order.note(f'the index "{index.name}" is no input: reset_index() makes it one')
        if is_series(x):
            x = x.to_frame() if isinstance(x.name, str) else [x] if is_record(x) else x
        if columns := Columns.of(x, name):
            places = self.order.match("inputs", columns)
            others = (np.ravel(columns[k]) for k in places if not holds_numbers(columns[k]))
            if any(isinstance(cell, str) for cells in others for cell in cells):
                table = dict(
                    zip(self.order.names["inputs"], (columns[k] for k in places), strict=True)
                )
                return self._hold_text(name, table_text(table))
            x = np.atleast_2d(columns.stack(places, -1))
        return self._hold_array(name, as_reals(x, name))

    def _hold_outputs(self, level: Mapping[str, Any], y: Any, name: str) -> str | list[Any]:
        columns = Columns.of(y, name)
        if columns is None:
            if runs := each_run(y):
                return [self._hold_run(run, f"{name}[{k}]") for k, run in enumerate(runs)]
            return self._hold_array(name, as_numbers(y, name))
        axes = columns.count_axes()
        if axes < 2 and ("coords" in level or "shape" in level):
            places = self.order.of_nodes(columns, level.get("coords"))
        elif axes < 2 and self.order.lie_along_axis(columns):
            places = self.order.by_number(columns)
        else:
            places = self.order.match("channels", columns)
        y = columns.stack(places, 1) if axes else columns.stack(places, 0)[None]
        return self._hold_array(name, y, stacked=True)

    def _hold_run(self, run: Any, name: str) -> Any:
        if is_path(run):
            return run
        if is_steps(run):
            return self._hold_steps(run, name)
        if is_mesh(run):
            return self._hold(f"{name}.vtu", partial(as_vtk_file, run))
        run = with_named_index(run)
        columns = Columns.of([run] if is_record(run) else run, name)
        if columns is None:
            return self._hold_array(name, as_numbers(run, name))
        if columns.count_axes() > 1:
            places = self.order.match("channels", columns)
            return self._hold_array(name, columns.stack(places, 0), stacked=True)
        if self.order.lie_along_axis(columns):
            return self._hold_array(name, columns.stack(self.order.by_number(columns), 1))
        return self._hold(name, partial(table_of_nodes, columns))

    def _hold_coords(self, coords: Any, name: str, stated: Sequence[str] | None = None) -> str:
        if id(coords) not in self._shared_coords or stated:
            self._shared_coords[id(coords)] = (
                self._hold(f"{name}.vtu", partial(as_vtk_file, coords))
                if is_mesh(coords)
                else self._hold_array(name, self._positions(coords, name, stated))
            )
        return self._shared_coords[id(coords)]

    def _positions(self, coords: Any, name: str, stated: Sequence[str] | None) -> NDArray[Any]:
        coords = with_axes_as_columns(coords)
        columns = Columns.of(coords, name)
        if columns is None:
            if isinstance(coords, list | tuple) and any(Columns.of(own, name) for own in coords):
                coords = [self._positions(own, name, stated) for own in coords]
            return as_reals(coords, name)
        self.order.state("axes", stated)
        return as_reals(columns.stack(self.order.match("axes", columns), -1), name)


def table_of_nodes(columns: Columns) -> HeldArray:
    """One run's frame, whose columns get their roles as a solver's export's do."""
    places = range(len(columns.names))
    numeric = [k for k in places if holds_numbers(columns[k])]
    numbers = columns.stack(numeric or places, 1)
    words = [k for k in places if k not in numeric]
    if words:
        numbers = np.insert(numbers, np.searchsorted(numeric, words), 0, axis=1)
    table = np.ascontiguousarray(numbers, np.result_type(numbers, np.float64))
    return HeldArray(table, columns.names, words, was_stacked=True)
