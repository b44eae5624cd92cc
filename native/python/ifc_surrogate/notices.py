"""Warnings, and progress."""

import inspect
import sys
import time
import warnings
from collections.abc import Callable, Iterable

Progress = Callable[[float], object] | bool | None


class DataWarning(UserWarning):
    """Runs or columns were left out, or a dataset is weak."""


class ExtrapolationWarning(UserWarning):
    """A query lies outside the trained inputs, fidelities, domain or times, or near an outlier."""


def warn(message: str, category: type[Warning]) -> None:
    """Names the line that called the package."""
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)


def warn_of_data(messages: Iterable[str]) -> None:
    for message in messages:
        warn(message, DataWarning)


def warn_of_extrapolation(flags: tuple[int, bool, int, int, int]) -> None:
    """The text names no numbers, so that an optimiser's loop gives it only once."""
    places = {"inputs": 0, "fidelities": 1, "domain": 2, "times": 4}
    outside = " and ".join(place for place, k in places.items() if flags[k])
    if outside:
        warn(f"outside the trained {outside}", ExtrapolationWarning)
    if flags[3]:
        warn('near a run that no other bears out: see info["outliers"]', ExtrapolationWarning)


def is_watched(progress: Progress) -> bool:
    if progress is not None:
        return not callable(progress) and bool(progress)
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


def reporter(activity: str, progress: Progress) -> Callable[[float], object]:
    """By default a bar is drawn in a terminal or a notebook, once the work proves slow."""
    if callable(progress):
        return progress
    watched = is_watched(progress)
    first = time.monotonic() + (0 if progress else 0.5)

    def report(fraction: float) -> None:
        if watched and time.monotonic() >= first:
            bar = f"\r{activity} [{'#' * round(30 * fraction):<30}] {fraction:4.0%}"
            print(bar, end="\n" if fraction == 1 else "", file=sys.stderr, flush=True)

    return report
