"""Warnings, and progress."""

import sys
import time
import warnings
from collections.abc import Callable, Iterable

Progress = Callable[[float], object] | bool | None


class DataWarning(UserWarning):
    """Runs were left out, or a dataset is weak."""


class ExtrapolationWarning(UserWarning):
    """A query lies outside the trained inputs, fidelities or domain. It is still answered."""


def warn_of_data(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, DataWarning, stacklevel=3)


def warn_of_extrapolation(flags: tuple[int, bool, int]) -> None:
    """The text names no numbers, so that an optimiser's loop gives it only once."""
    places = ("inputs", "fidelities", "domain")
    outside = " and ".join(place for place, flag in zip(places, flags, strict=True) if flag)
    if outside:
        warnings.warn(f"outside the trained {outside}", ExtrapolationWarning, stacklevel=4)


def reporter(activity: str, progress: Progress) -> Callable[[float], object]:
    """By default a bar is drawn in a terminal or a notebook, once the work proves slow."""
    if callable(progress):
        return progress
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    first = time.monotonic() + (0 if progress else 0.5)

    def report(fraction: float) -> None:
        if (watched if progress is None else progress) and time.monotonic() >= first:
            bar = f"\r{activity} [{'#' * round(30 * fraction):<30}] {fraction:4.0%}"
            print(bar, end="\n" if fraction == 1 else "", file=sys.stderr, flush=True)

    return report
