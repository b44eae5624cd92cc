"""Problems with moving features on which nothing may be tuned."""

import numpy as np
from levels import Array
from problems import Problem
from schemes import cool, each_run, gaussian, nodes


def dam(u: Array, n: int) -> Array:
    """The depth after a dam breaks, by Rusanov's flux: a fan and a bore."""
    upstream = np.clip((0.35 + 0.2 * u[2] - nodes(n)) * (n - 1) + 0.5, 0, 1)
    depth = upstream * (0.6 + 0.8 * u[0]) + (1 - upstream) * (0.1 + 0.2 * u[1])
    q = np.stack([depth, 0 * depth])
    for _ in range(n - 1):
        flux = np.stack([q[1], q[1] ** 2 / q[0] + q[0] ** 2 / 2])
        fastest = abs(q[1] / q[0]) + np.sqrt(q[0])
        face = flux[:, 1:] + flux[:, :-1] - np.maximum(fastest[1:], fastest[:-1]) * np.diff(q)
        q[:, 1:-1] -= 0.125 * np.diff(face)
    return q[0]


def antenna(u: Array, n: int) -> Array:
    """The return loss of a lossy line of LC cells, in decibels at 300 frequencies."""
    omega = np.linspace(1, 8, 300) * (0.8 + 0.4 * u[0]) / (n - 1)
    admittance = 1j * np.linspace(1, 8, 300) * 0.2 * u[1]
    for _ in range(n - 1):
        admittance = 1 / (1 / (admittance + 0.5j * omega) + 1j * omega + (0.1 + 0.1 * u[2]) / n)
        admittance = admittance + 0.5j * omega
    return 20 * np.log10(abs((1 - 0.2 * admittance) / (1 + 0.2 * admittance)))


def thaw(u: Array, n: int) -> Array:
    """The enthalpy of a slab that melts from one face: a jump at the front."""
    heat, steps = np.full(n, -0.3 * u[2]), n * n // 2
    for _ in range(steps):
        warmth = np.minimum(heat, 0) + np.maximum(heat - 1 - u[1], 0)
        warmth[0] = 0.5 + 1.5 * u[0]
        heat[1:-1] += 0.2 / steps * (n - 1) ** 2 * np.diff(warmth, 2)
    heat[0] = 1.5 + u[1] + 1.5 * u[0]
    return heat


def cascade(u: Array, n: int) -> Array:
    """The pulse at the end of a chain of twelve mixing stages, each with a delay of its own."""
    v, step = gaussian(nodes(n), 0.06, 0.015), 1 / (n - 1)
    waves = 2j * np.pi * np.fft.rfftfreq(2 * n, step)
    response = np.exp(-waves * (0.01 + 0.08 * u).sum()) / (1 + waves * (0.004 + step) / 2) ** 6
    return np.fft.irfft(np.fft.rfft(v, 2 * n) * response)[:n]


def ring(u: Array, n: int) -> Array:
    """A blast wave's ring, of any radius and off the centre."""
    z = nodes(n)
    distance = np.hypot(z[:, None] - 0.4 - 0.2 * u[1], z - 0.4 - 0.2 * u[2])
    return cool(gaussian(distance, 0.15 + 0.15 * u[0], 0.035) / (1 + u[0]), 4000)


def plume(u: Array, n: int) -> Array:
    """A plume that a cross wind bends, by upwinding. It may leave through the side."""
    rows = [gaussian(nodes(n), 0.15 + 0.2 * u[0], 0.04) * (1 + u[2])]
    for along in nodes(n)[1:]:
        rows.append(rows[-1] - (0.3 + 0.65 * u[1]) * along**0.3 * np.diff(rows[-1], prepend=0))
    return np.stack(rows, 1)


PROBLEMS = {
    "dam": Problem(each_run(dam), 3, (65, 129, 257), (48, 16, 6)),
    "antenna": Problem(each_run(antenna), 3, (9, 17, 33), (48, 16, 6)),
    "thaw": Problem(each_run(thaw), 3, (17, 33, 65), (48, 16, 6)),
    "cascade": Problem(each_run(cascade), 12, (65, 129, 257), (80, 24, 8)),
    "ring": Problem(each_run(ring), 3, (17, 33, 65), (48, 16, 6)),
    "plume": Problem(each_run(plume), 3, (17, 33, 65), (48, 16, 6)),
}
