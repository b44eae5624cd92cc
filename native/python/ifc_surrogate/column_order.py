"""Puts the named columns of a dataset's tables into one order."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _core
from ._core import Error
from .arrays import holds_numbers
from .frames import Columns, row_labels

Names = Mapping[str, Sequence[str]]
"""Under "inputs", "channels" and "axes"."""


def is_category(columns: Columns, place: int) -> bool:
    """One word throughout is a remark."""
    name, cells = columns.names[place], np.ravel(columns[place]).tolist()
    if not all(isinstance(cell, str) for cell in cells) or _core.may_be_label(name):
        return False
    return len(set(cells)) > 1 and _core.holds_categories(name, cells)


def usable_columns(key: str, columns: Columns) -> list[int]:
    """Those that hold neither a numbering nor words, but for the categories of an input."""
    places = [k for k in range(len(columns.names)) if holds_numbers(columns[k])]
    if key == "axes":
        places = [k for k in places if not _core.names_numbering(columns.names[k])]
        if len(places) > 3:
            places = [k for k in places if _core.axis_named(columns.names[k])] or places
    elif any(_core.may_be_label(columns.names[k]) for k in places):
        table, names = columns.stack(places, -1), [columns.names[k] for k in places]
        if table.ndim == 2 and table.size:
            labels = _core.label_columns(np.ascontiguousarray(table.real, np.float64), names)
            places = [place for k, place in enumerate(places) if k not in labels]
    if key == "inputs":
        places = sorted(places + [k for k in range(len(columns.names)) if is_category(columns, k)])
    return places or [0]


class ColumnOrder:
    """The names are those stated, or else a test set's model's, or else the first table's."""

    def __init__(self, stated: Names, expected: Names) -> None:
        self.names: dict[str, list[str]] = {}
        self.notes: list[str] = []
        self._stated: set[str] = set()
        self._expected = expected
        self._first_nodes: tuple[Any, list[str]] | None = None
        for key in "inputs", "channels", "axes":
            self.state(key, stated.get(key))

    def state(self, key: str, names: Sequence[str] | None) -> None:
        if names and key not in self.names:
            self.names[key] = list(names)
            self._stated.add(key)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def match(self, key: str, columns: Columns) -> list[int]:
        """The places of the inputs, the channels or the axes."""
        find = columns.find_axes if key == "axes" else columns.find
        if (expected := self._expected.get(key)) and find(expected):
            self.state(key, expected)
        wanted = self.names.get(key)
        places = find(wanted) if wanted else None
        if places is None and not columns.are_named:
            return self.by_number(columns)
        if wanted is None:
            places = usable_columns(key, columns)
            wanted = self.names[key] = [columns.names[k] for k in places]
        if places is None:
            if key not in self._stated or len(wanted) != len(columns.names):
                raise Error(
                    f"{columns.place} has the columns {columns.names}, but the {key} are {wanted}. "
                    f'Use the same names, or list the "{key}"'
                )
            # This refuses names that contradict the order.
            _core.match_names(wanted, columns.names, columns.place)
            self.note(_core.taken_in_order(wanted, columns.names, columns.place))
            return list(range(len(wanted)))
        if key not in self._stated:
            for name in (name for k, name in enumerate(columns.names) if k not in places):
                self.note(f'left the column "{name}" out of the {key}: list those to choose')
        return places

    def lie_along_axis(self, columns: Columns) -> bool:
        """Whether they are such as t=0.1 and t=0.2, and the dataset has no channels."""
        channels = self.names.get("channels") or self._expected.get("channels")
        numbered = len(columns.names) > 1 and _core.are_numbered(columns.names)
        return not columns.are_named or (numbered and not channels)

    def by_number(self, columns: Columns) -> list[int]:
        places = columns.by_number()
        if places != sorted(places):
            self.note(
                "columns whose names differ only in a number were put in rising order: "
                "to keep another, name them as inputs or channels, or give an array"
            )
        return places

    def of_nodes(self, columns: Columns, coords: Any) -> list[int]:
        """Each column is a node: the row of coords with its label, or else the next one.

        Levels that share their coords, or have only a shape, follow the first one's labels.
        """
        index = row_labels(coords)
        nodes = [] if index is None else [str(label) for label in index]
        if set(nodes) != set(columns.names):
            self._first_nodes = self._first_nodes or (coords, columns.names)
            nodes = self._first_nodes[1] if self._first_nodes[0] is coords else []
        if len(nodes) != len(columns.names) or set(nodes) != set(columns.names):
            return list(range(len(columns.names)))
        places = {name: k for k, name in enumerate(columns.names)}
        return [places[node] for node in nodes]
