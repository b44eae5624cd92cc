"""Runs to make."""

import csv
import json
import os
from typing import Any

from . import _core


class Design(dict[str, Any]):
    """What `plan` and `suggest` print as JSON. Each of ["runs"] has an "x" and a "label"."""

    def to_frame(self) -> Any:
        """The runs as a pandas DataFrame: a column for each input, and one for the mesh.

        With a column of results added, it is a run table. As in one, empty columns state what the
        rows do not show, such as a period.
        """
        import pandas

        frame = pandas.DataFrame([run["x"] for run in self["runs"]], columns=self["inputs"])
        for name, own in zip(self["inputs"], self["ranges"], strict=True):
            if own["kind"] == "whole":
                frame[name] = frame[name].astype(int)
            if own["categories"]:
                frame[name] = frame[name].map(
                    dict(zip(own["values"], own["categories"], strict=True))
                )
        labels = [run["label"] for run in self["runs"]]
        whole = all(label == int(label) for label in labels)
        frame[self["fidelity_kind"]] = pandas.Series(labels, dtype=int if whole else float)
        header = next(csv.reader([self._text().partition("\n")[0]]))
        return frame.assign(**dict.fromkeys(header[len(frame.columns) + 2 :], ""))

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Writes a new run table, as `ifc plan -o` does. It never replaces a file."""
        with open(path, "x", encoding="utf-8", newline="") as file:
            file.write(self._text())

    def _text(self) -> str:
        return _core.run_table_text(json.dumps(self))
