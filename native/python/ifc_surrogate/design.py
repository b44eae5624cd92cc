"""Runs to make."""

from typing import Any


class Design(dict[str, Any]):
    """What `plan` and `suggest` print as JSON. Each of ["runs"] has an "x" and a "label"."""

    def to_frame(self) -> Any:
        """The runs as a pandas DataFrame: a column for each input, and one for the mesh.

        With a column of results added, it is a run table.
        """
        import pandas

        frame = pandas.DataFrame([run["x"] for run in self["runs"]], columns=self["inputs"])
        labels = [run["label"] for run in self["runs"]]
        whole = all(label == int(label) for label in labels)
        frame[self["fidelity_kind"]] = pandas.Series(labels, dtype=int if whole else float)
        return frame
