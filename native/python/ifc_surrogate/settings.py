"""Options on their way to the core, which has their names, defaults and checks."""

import json
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

Result = dict[str, Any]
LISTS = ("mesh", "spacing", "fidelity", "costs", "runs", "channels", "ranges", "trust", "time")


def range_text(name: str, span: Any) -> str:
    if isinstance(span, str):
        return f"{name}={span}"
    return f"{name}=" + "..".join(repr(float(end)) for end in np.atleast_1d(span))


def plain(value: object) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "__array__"):
        return np.asarray(value).tolist()
    raise TypeError(f"an option cannot be a {type(value).__name__}")


def as_json(options: Mapping[str, Any]) -> str:
    """Takes `ranges` as a mapping or a frame too, and one item in place of a list."""
    given = {key: value for key, value in options.items() if value is not None}
    if hasattr(given.get("ranges"), "items"):
        given["ranges"] = [range_text(*item) for item in given["ranges"].items()]
    given.update({key: np.atleast_1d(given[key]) for key in LISTS if key in given})
    return json.dumps(given, allow_nan=False, default=plain)
