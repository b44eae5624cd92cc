"""Problems for the gauntlet whose features move with the inputs, and with the mesh."""

import numpy as np
from levels import Array
from problems import Problem, second_difference


def tube(u: Array, n: int) -> Array:
    """The density in a shock tube, by Rusanov's flux: a fan, a contact and a shock."""
    left = np.clip((0.4 - np.linspace(0, 1, n)) * (n - 1) + 0.5, 0, 1)
    density = left + (1 - left) * (0.1 + 0.2 * u[:, 0:1])
    pressure = left * (0.5 + u[:, 1:2]) + (1 - left) * (0.06 + 0.08 * u[:, 2:3])
    q = np.stack([density, 0 * density, pressure / 0.4])
    for _ in range(n - 1):
        speed, pressure = q[1] / q[0], 0.4 * (q[2] - q[1] ** 2 / q[0] / 2)
        flux = np.stack([q[1], q[1] * speed + pressure, (q[2] + pressure) * speed])
        fastest = abs(speed) + np.sqrt(1.4 * pressure / q[0])
        face = (
            flux[..., 1:]
            + flux[..., :-1]
            - np.maximum(fastest[:, 1:], fastest[:, :-1]) * np.diff(q)
        )
        q[..., 1:-1] -= 0.11 * np.diff(face)
    return q[0]


def flood(u: Array, n: int) -> Array:
    """Water displacing oil, after Buckley and Leverett."""
    s = np.zeros((len(u), n))
    s[:, 0] = 1
    ratio, power, volume = 0.2 + 0.8 * u[:, 0:1], 1.7 + 0.8 * u[:, 1:2], 0.2 + 0.25 * u[:, 2:3]
    for _ in range(2 * (n - 1)):
        s[:, 1:] -= volume / 2 * np.diff(s**power / (s**power + ratio * (1 - s) ** power))
    return s


def spectrum(u: Array, n: int) -> Array:
    """The tip response of a tapered bar with an end mass, in decibels at 200 frequencies."""
    square, h = np.linspace(0.3, 9, 200) ** 2, 1 / (n - 1)
    modulus = (0.7 + 0.6 * u[:, 0:1]) * (1 + 1j * (0.02 + 0.04 * u[:, 3:4]))
    motion = np.zeros_like(modulus * square)
    force = np.ones_like(motion)
    for i in range(n - 1):
        area = 1 - 0.6 * u[:, 1:2] * (i + 0.5) * h
        force = force - square * area * h / 2 * motion
        motion = motion + force * h / (modulus * area)
        force = force - square * area * h / 2 * motion
    return 20 * np.log10(abs(motion / (force - square * 0.4 * u[:, 2:3] * motion)))


def chip(u: Array, n: int) -> Array:
    """A cooled board, with a hot chip at any place on it."""
    z = np.linspace(0, 1, n)[1:-1]
    rates, modes = np.linalg.eigh(-second_difference(n)[1:-1, 1:-1])
    a, b = (np.exp(-(((z - 0.25 - 0.5 * u[:, i, None]) / 0.06) ** 2)) @ modes for i in (0, 1))
    heat = a[:, :, None] * b[:, None] / (rates[:, None] + rates + 100 + 400 * u[:, 2, None, None])
    return 1e3 * np.pad(modes @ heat @ modes.T, ((0, 0), (1, 1), (1, 1)))


def oblique(u: Array, n: int) -> Array:
    """A front that crosses the domain at an angle, and leaves through its side."""
    left, right = 0.5 + 0.4 * u[:, 0:1], 0.05 + 0.25 * u[:, 1:2]
    rows = [
        right + (left - right) / (1 + np.exp((np.linspace(0, 1, n) - 0.1 - 0.2 * u[:, 2:3]) / 0.02))
    ]
    for _ in range(n - 1):
        rows.append(rows[-1] - np.diff(rows[-1] ** 2 / 2, prepend=left**2 / 2))
    return np.stack(rows, 1)


PROBLEMS = {
    "tube": Problem(tube, 3, (65, 129, 257), (48, 16, 6)),
    "flood": Problem(flood, 3, (41, 81, 161), (48, 16, 6)),
    "spectrum": Problem(spectrum, 4, (9, 17, 33), (64, 20, 6)),
    "chip": Problem(chip, 3, (17, 33, 65), (48, 16, 6)),
    "oblique": Problem(oblique, 3, (17, 33, 65), (48, 16, 6)),
}
