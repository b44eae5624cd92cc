"""Named columns: data frames, mappings, record arrays and lists of records.

Frames are known by their attributes, so that pandas is never imported.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._core import Error
from .arrays import as_array, as_numbers

NUMBER = re.compile(r"(?:(?<![\w.])-)?\d+(?:\.\d+)?(?:e[-+]\d+)?")


def is_frame(value: object) -> bool:
    return hasattr(type(value), "columns")


def is_series(value: object) -> bool:
    return hasattr(type(value), "iloc") and not is_frame(value)


def row_labels(value: Any) -> Any:
    """The index of a pandas object, or else None."""
    return value.index if hasattr(type(value), "iloc") else None


def is_record(value: Any) -> bool:
    """Whether it is one number under each name, as a row of a frame is."""
    if is_series(value):
        return all(isinstance(label, str) for label in value.index)
    return isinstance(value, Mapping) and all(np.ndim(item) == 0 for item in value.values())


def require_same_rows(values: Mapping[str, Any]) -> None:
    """pandas would pair rows by label and NumPy by position, so those must not disagree."""
    indexed = [(name, row_labels(own)) for name, own in values.items()]
    indexed = [(name, index) for name, index in indexed if index is not None]
    for name, index in indexed[1:]:
        first_name, first = indexed[0]
        if len(index) == len(first) and not index.equals(first) and set(index) == set(first):
            raise Error(
                f"{first_name} and {name} have the same row labels in another order. To pair them "
                "by label, use a.loc[b.index]; by position, use reset_index(drop=True)"
            )


class Columns:
    """The columns of one table, which messages call `place`."""

    def __init__(self, table: Any, labels: Sequence[Any], place: str) -> None:
        self.table, self.labels, self.place = table, labels, place
        self.names = [
            "_".join(str(part) for part in label if part != "")
            if isinstance(label, tuple)
            else str(label)
            for label in labels
        ]
        if len(set(self.names)) < len(labels):
            twice = next(name for name in self.names if self.names.count(name) > 1)
            raise Error(f'{place} has two columns called "{twice}": rename one')
        if not labels:
            raise Error(f"{place} has no columns")

    @staticmethod
    def of(value: Any, place: str) -> "Columns | None":
        """None for what has no named columns."""
        if isinstance(value, np.ndarray):
            return Columns(value, value.dtype.names, place) if value.dtype.names else None
        if is_frame(value):
            return Columns(value, list(value.columns), place)
        if isinstance(value, Mapping):
            require_same_rows({f'"{name}" of {place}': own for name, own in value.items()})
            return Columns(value, list(value), place)
        if isinstance(value, list | tuple) and value and all(map(is_record, value)):
            labels = list(value[0].keys())
            if any(set(record.keys()) != set(labels) for record in value):
                raise Error(f"every row of {place} must have the names of its first, {labels}")
            return Columns({key: [own[key] for own in value] for key in labels}, labels, place)
        return None

    @property
    def are_named(self) -> bool:
        """pandas numbers the columns that were given no names."""
        return any(isinstance(label, str | tuple) for label in self.labels)

    def __getitem__(self, column: int) -> Any:
        return self.table[self.labels[column]]

    def count_axes(self) -> int:
        """The most that a column has: more than one where it holds an array in each row."""
        if is_frame(self.table) and np.asarray(self.table[:1]).dtype != object:
            return 1
        return max(as_array(self[k], self.place).ndim for k in range(len(self.labels)))

    def find(self, wanted: Sequence[str]) -> list[int] | None:
        """The places of all those names, by the core's rules for case and units."""
        places = [
            own for own in _core.find_names(wanted, self.names, self.place) if own is not None
        ]
        return places if len(places) == len(wanted) else None

    def find_axes(self, wanted: Sequence[str]) -> list[int] | None:
        """The same, where "Points:0" and "X Location" also stand for x."""
        if places := self.find(wanted):
            return places
        axes = [_core.axis_named(name) for name in self.names]
        wanted = [_core.axis_named(name) for name in wanted]
        found = all(axis and axes.count(axis) == 1 for axis in wanted)
        return [axes.index(axis) for axis in wanted] if found else None

    def by_number(self) -> list[int]:
        """The places of columns such as t=0.1 and t=0.2, by rising number."""
        numbers = [[float(own) for own in NUMBER.findall(name)] for name in self.names]
        return sorted(range(len(numbers)), key=numbers.__getitem__)

    def stack(self, places: Sequence[int], axis: int) -> NDArray[Any]:
        """Those columns along a new axis. A single number serves every row."""
        if len(places) == len(self.labels) and is_frame(self.table):
            # A wide frame is too slow to take apart.
            whole = np.asarray(self.table)
            if whole.dtype.kind in "fc":
                whole = whole if list(places) == sorted(places) else whole[:, places]
                return as_numbers(np.moveaxis(whole, 1, axis), self.place)
        columns = [as_numbers(self[k], f'"{self.names[k]}" of {self.place}') for k in places]
        try:
            return np.stack(np.broadcast_arrays(*columns), axis)
        except ValueError:
            shapes = {self.names[k]: own.shape for k, own in zip(places, columns, strict=True)}
            raise Error(f"the columns of {self.place} differ in shape: {shapes}") from None


def with_named_index(frame: Any) -> Any:
    """A pandas index with a name, such as a history's time, is a column like the others."""
    index = row_labels(frame)
    if index is None:
        return frame
    taken = list(frame.columns) if is_frame(frame) else [frame.name]
    names = [name for name in index.names if name is not None and name not in taken]
    if names and is_series(frame):
        frame = frame.to_frame(frame.name if isinstance(frame.name, str) else "value")
    return frame.reset_index(names) if names else frame


def with_axes_as_columns(coords: Any) -> Any:
    """For a Series, which is one axis or one point, and for a frame with an axis as its index."""
    if is_series(coords):
        if isinstance(coords.name, str):
            return coords.to_frame()
        return [coords] if is_record(coords) else coords
    index = row_labels(coords)
    has_axis = index is not None and any(_core.axis_named(str(name)) for name in index.names)
    return with_named_index(coords) if has_axis else coords
