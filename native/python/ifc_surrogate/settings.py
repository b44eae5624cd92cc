"""Options on their way to the core, which has their names, defaults and checks."""

import json
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

Result = dict[str, Any]
LISTS = (
    "mesh",
    "spacing",
    "fidelity",
    "costs",
    "runs",
    "channels",
    "ranges",
    "where",
    "trust",
    "time",
)


def range_text(name: str, span: Any) -> str:
    if isinstance(span, str):
        return f"{name}={span}"
    ends = sorted(span) if isinstance(span, set | frozenset) else np.atleast_1d(span)
    if (
        isinstance(ends, list)
        or ends.dtype.kind in "UO"
        and all(isinstance(own, str) for own in ends)
    ):
        return f"{name}=" + "|".join('"' + str(word).replace('"', '""') + '"' for word in ends)
    return f"{name}=" + "..".join(repr(float(end)) for end in ends)


def range_texts(ranges: Any) -> Any:
    """From a mapping or a frame too, whose values are ends, words or text."""
    return [range_text(*item) for item in ranges.items()] if hasattr(ranges, "items") else ranges


def plain(value: object) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "__array__"):
        return np.asarray(value).tolist()
    raise TypeError(f"an option cannot be a {type(value).__name__}")


def as_json(options: Mapping[str, Any]) -> str:
    """Takes `ranges` as a mapping or a frame too, and one item in place of a list."""
    given = {key: value for key, value in options.items() if value is not None}
    if "ranges" in given:
        given["ranges"] = range_texts(given["ranges"])
    given.update({key: np.atleast_1d(given[key]) for key in LISTS if key in given})
    return json.dumps(given, allow_nan=False, default=plain)
