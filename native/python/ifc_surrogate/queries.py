"""The inputs, the times and the positions that a model is asked about."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ._core import Error
from .arrays import Array, as_reals
from .frames import Columns, is_frame, is_series, with_axes_as_columns, with_named_index
from .meshes import is_mesh
from .notices import warn_of_data
from .settings import Result

DOUBLE = np.dtype(np.float64)
Words = Mapping[int, Callable[[str], float]]
"""For the place of each category among the inputs, the value of a word."""


def without_words(column: Any, value_of: Callable[[str], float]) -> Any:
    """A table holds True and False as words."""
    cells = np.array(column, object)
    words = {cell for cell in cells.flat if isinstance(cell, str | bool | np.bool_)}
    values = {word: value_of(str(word)) for word in words}
    return np.reshape([values.get(cell, cell) for cell in cells.flat], cells.shape)


def listed_inputs(x: Any, count: int, words: Words) -> Any:
    if not words or getattr(x, "dtype", np.dtype(object)).kind in "fiu":
        return x
    cells = np.array(x, object, ndmin=1)
    for place, value_of in words.items() if cells.shape[-1] == count else ():
        cells[..., place] = without_words(cells[..., place], value_of)
    return cells


def named_inputs(columns: Columns, inputs: Sequence[str], kind: str, words: Words) -> Any:
    places = columns.find(inputs)
    if places is None and is_frame(columns.table):
        frame = with_named_index(columns.table)
        columns = Columns(frame, list(frame.columns), columns.place)
        places = columns.find(inputs)
    if places is None and columns.labels == list(range(len(inputs))):
        places = columns.by_number()
    if places is None:
        raise Error(f"the inputs are {list(inputs)}, but the query has {columns.names}")
    if len(places) < len(columns.names):
        spare = [name for k, name in enumerate(columns.names) if k not in places]
        # A frame has its other columns as a matter of course, but a key was typed on purpose.
        typed = isinstance(columns.table, Mapping)
        warn_of_data(
            f'the query\'s "{name}" is no input, and is ignored'
            + (f": pass {kind}= to predict there" if name.lower() == kind else "")
            for name in spare
            if typed or name.lower() == kind
        )
    if not words:
        return columns.stack(places, -1)
    table = {
        name: without_words(columns[place], words[k]) if k in words else columns[place]
        for k, (name, place) in enumerate(zip(inputs, places, strict=True))
    }
    return Columns(table, inputs, columns.place).stack(range(len(inputs)), -1)


def query_inputs(x: Any, inputs: Sequence[str], kind: str, words: Words) -> Array:
    """([runs,] inputs), in doubles. `kind` is what labels the model's levels."""
    if type(x) is not np.ndarray or x.dtype is not DOUBLE or not x.flags.aligned:
        columns = Columns.of(x, "the query")
        if is_series(x):
            columns = Columns(x, list(x.index), "the query") if len(x) else None
            if len(inputs) == 1 and not (columns and columns.find(inputs)):
                name = x.name if isinstance(x.name, str) else inputs[0]
                columns = Columns({name: x}, [name], "the query")
        x = (
            named_inputs(columns, inputs, kind, words)
            if columns
            else listed_inputs(x, len(inputs), words)
        )
        x = as_reals(x, "the query")
    runs = np.ascontiguousarray(x, np.float64)
    if runs.shape[-1] != len(inputs):
        wanted = f"the {len(inputs)} inputs {list(inputs)}"
        raise Error(f"a query's last axis must hold {wanted}, but it is {runs.shape}")
    return runs


def query_times(time: Any) -> Array | None:
    """One time, with no axis, or a list of them."""
    if time is None:
        return None
    times = np.asarray(as_reals(time, "time"), np.float64)
    if times.ndim > 1:
        raise Error(f"time must be a number or a list of them, but it has the shape {times.shape}")
    return times


def axis_titles(grid: Result) -> list[str]:
    units = grid["axis_units"] or [""] * len(grid["axis_names"])
    titles = zip(grid["axis_names"], units, strict=False)
    return [f"{name} [{unit}]" if unit else name for name, unit in titles]


def named_positions(columns: Columns, grid: Result) -> Any:
    titles = axis_titles(grid)
    places = columns.find_axes(titles or list("xyz"[: grid["dimensions"]]))
    if places is None and (
        not titles or not columns.are_named or len(titles) == len(columns.names) == 1
    ):
        places = list(range(len(columns.names))) if columns.are_named else columns.by_number()
        if columns.are_named and len(places) > 1:
            warn_of_data([f"the model's axes have no names: taking {columns.names} in that order"])
    if places is None:
        raise Error(f"the model's axes are {titles}, but coords has {columns.names}")
    return np.atleast_2d(columns.stack(places, -1))


def points_of_mesh(mesh: Any, grid: Result) -> Any:
    """Its points, in the model's axes. A plane has three coordinates in a mesh, and two there."""
    points = np.asarray(mesh.points)
    axes = dict(zip("xyz", points.T, strict=False))
    if grid["axis_names"] and (
        places := Columns(axes, list(axes), "").find_axes(axis_titles(grid))
    ):
        return points[:, places]
    varying = np.flatnonzero(np.ptp(points, axis=0))
    dimensions = grid["dimensions"]
    if len(varying) > dimensions:
        raise Error(f"coords is a mesh in {len(varying)}D, but the model's field is {dimensions}D")
    return points[:, varying] if len(varying) == dimensions else points[:, :dimensions]


def query_positions(coords: Any, grid: Result) -> Array:
    """(nodes, dimensions), in doubles."""
    if is_mesh(coords):
        coords = points_of_mesh(coords, grid)
    elif columns := Columns.of(with_axes_as_columns(coords), "coords"):
        coords = named_positions(columns, grid)
    points = np.ascontiguousarray(as_reals(coords, "coords"), np.float64)
    if points.ndim > 2 or points.size == 0:
        raise Error(f"coords must have the shape (nodes, 1 to 3), but it has {points.shape}")
    return points
