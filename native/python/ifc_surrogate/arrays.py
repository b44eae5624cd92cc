"""Real numbers from whatever holds them."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._core import Error

Array = NDArray[np.floating[Any]]


def is_missing(value: object) -> bool:
    # pandas is not imported for the sake of its two markers.
    return value is None or value is np.ma.masked or type(value).__name__ in ("NAType", "NaTType")


def is_plain(items: Sequence[Any]) -> bool:
    """Whether it holds only scalars, or equally long lists of them, which NumPy reads rightly."""
    kinds = set(map(type, items))
    if kinds and kinds <= {list, tuple}:
        return len(set(map(len, items))) == 1 and is_plain(list(chain.from_iterable(items)))
    return kinds <= {float, int, np.float64} or all(map(np.isscalar, items))


def as_array(value: Any, place: str) -> NDArray[Any]:
    """Missing and masked values become NaN, even within lists and nullable columns."""
    if isinstance(value, list | tuple) and not is_plain(value):
        value = [as_array(item, place) for item in value]
        if len({item.shape for item in value}) > 1:
            raise Error(f"{place} has rows of different shapes")
    array = np.asanyarray(value)
    if array.dtype == object:
        items = [np.nan if is_missing(item) else item for item in array.ravel().tolist()]
        plain = np.array(items) if all(map(np.isscalar, items)) else None
        if plain is None and any(np.ndim(item) for item in items):
            plain = as_array(items, place)
        if plain is not None:
            array = plain.reshape(array.shape + plain.shape[1:])
    if isinstance(array, np.ma.MaskedArray):
        array = np.where(np.ma.getmaskarray(array), np.float32("nan"), array.data)
    return np.asarray(array)


def as_numbers(value: Any, place: str) -> NDArray[Any]:
    """Real or complex, in single or double precision. Those are not copied."""
    array = as_array(value, place)
    if array.dtype.char in "fdFD":
        is_native = array.dtype.byteorder == "=" and array.flags.aligned
        return array if is_native else array.astype(array.dtype.char)
    if array.dtype.kind in "mM":
        raise Error(f"{place} holds dates or durations: give them as numbers, such as seconds")
    try:
        return array.astype(np.complex128 if array.dtype.kind == "c" else np.float64)
    except (TypeError, ValueError) as fault:
        raise Error(f"{place} must hold numbers: {fault}") from None


def as_reals(value: Any, place: str) -> Array:
    array = as_numbers(value, place)
    if array.dtype.kind == "c":
        raise Error(f"{place} is complex, but must be real")
    return array


def holds_numbers(column: Any) -> bool:
    try:
        as_numbers(column, "")
    except Error:
        return False
    return True
