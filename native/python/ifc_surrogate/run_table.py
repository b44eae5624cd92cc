"""A data frame as the text of a run table, so that the core gives its columns their roles."""

import csv
import io
import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from . import _core
from ._core import Error
from .arrays import is_missing
from .frames import Columns, is_frame, row_labels, with_named_index
from .meshes import is_mesh

NAME = "the table"
Hold = Callable[[Any, str], str]
"""Takes an array, a frame or a mesh, and a name for it. Gives the file name that stands for it."""


def is_field(cell: object) -> bool:
    return not isinstance(cell, str | bytes) and (is_mesh(cell) or hasattr(cell, "__len__"))


def cells_of(column: Any) -> list[Any]:
    if isinstance(column, np.ndarray) and (column.ndim > 1 or column.dtype.kind in "mM"):
        return list(column)
    cells = column.tolist() if hasattr(column, "tolist") else column
    return list(cells) if is_field(cells) else [cells]


def as_cell(cell: Any) -> str | float:
    if isinstance(cell, np.generic | np.ndarray) and not is_missing(cell):
        cell = cell.item()
    if is_missing(cell) or cell != cell:
        return ""
    if isinstance(cell, complex):
        return f"{cell.real}{cell.imag:+}i"
    if isinstance(cell, int | float):
        return +cell
    # One line for each row, so that a line's number tells the row.
    return re.sub(r"[\r\n\0]", " ", os.fspath(cell) if isinstance(cell, os.PathLike) else str(cell))


def table_text(columns: Mapping[str, Any]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(as_cell, columns))
    writer.writerows(zip(*(map(as_cell, cells_of(own)) for own in columns.values()), strict=True))
    return text.getvalue()


class RunTable:
    def __init__(self, frame: Any) -> None:
        columns = Columns.of(with_named_index(frame), NAME)
        if columns is None:
            raise Error('"runs" must be a data frame, a mapping of columns, or a file name')
        # A header has no numbers, so the columns that pandas numbered get the core's x1, x2, ...
        names = [f"x{int(name) + 1}" if name.isdecimal() else name for name in columns.names]
        if len(set(names)) < len(names):
            raise Error(f"{NAME} has the columns {columns.names}: give each a name")
        self.columns = {name: cells_of(columns[k]) for k, name in enumerate(names)}
        lengths = {name: len(cells) for name, cells in self.columns.items()}
        if len(set(lengths.values())) > 1:
            raise Error(
                'a mapping without "levels" is a run table, with one entry for each run in every '
                f"column, but this one has {lengths}"
            )
        timed = (own for own in names if _core.keyword(own) in ("times", "timesfile"))
        self.times = next((own for own in timed if any(map(is_field, self.columns[own]))), None)
        """The column that holds each run's own times."""
        index = row_labels(frame) if is_frame(frame) else None
        self.rows: Sequence[Any] = range(max(lengths.values())) if index is None else list(index)

    def text(self, hold_field: Hold, hold_coords: Hold) -> str:
        """What is held in memory gets a file name. Several columns of arrays are channels."""
        columns, fields = {}, {}
        for name, cells in self.columns.items():
            if not any(map(is_field, cells)):
                columns[name] = cells
            elif name == self.times:
                columns["times_file"] = self._held(name, cells, hold_field)
            elif _core.keyword(name) in ("coords", "coordsfile"):
                columns[name] = self._held(name, cells, hold_coords)
            else:
                fields[name] = cells
        if fields:
            title = "+".join(fields)
            runs = [
                dict(zip(fields, own, strict=True)) for own in zip(*fields.values(), strict=True)
            ]
            columns[f"file ({title})"] = self._held(title, fields.get(title, runs), hold_field)
        return table_text(columns)

    def in_rows(self, message: str) -> str:
        """A message of the core's about the text, as one about the frame."""

        def row(line: re.Match[str]) -> str:
            place = int(line[1]) - 2
            return f"{NAME}, row {self.rows[place]}" if place >= 0 else NAME

        def rows(lines: re.Match[str]) -> str:
            labels = (str(self.rows[int(line) - 2]) for line in lines[2].split(", "))
            return f"(row{lines[1]} {', '.join(labels)}"

        message = re.sub(rf"{NAME}, line (\d+)", row, message)
        message = re.sub(r"(?:(?<=pending )|(?<=failed ))\(line(s?) (\d+(?:, \d+)*)", rows, message)
        if NAME in message:
            message = message.replace("Start it with # to leave it out", "Drop the row")
            message = message.replace("start the line with # to leave it out", "drop the row")
        return message

    def _held(self, name: str, cells: list[Any], hold: Hold) -> list[Any]:
        return [
            hold(cell, f"{name}[{row}]") if is_field(cell) else cell
            for row, cell in zip(self.rows, cells, strict=True)
        ]
