"""Further problems with moving features, on which the alignment's defaults were chosen."""

import numpy as np
from levels import Array
from problems import Problem
from schemes import cool, each_run, gaussian, nodes


def pulse(u: Array, n: int) -> Array:
    """A narrow pulse anywhere on a line, so that most runs do not overlap."""
    return (1 + u[1]) * gaussian(nodes(n), 0.1 + 0.8 * u[0], np.hypot(0.02, 1 / n))


def column(u: Array, n: int) -> Array:
    """Three solutes in a chromatography column, by upwinding. The fastest may leave it."""
    speeds = (0.5 + 0.5 * u[0]) * np.array([[0.25 + 0.1 * u[1]], [0.55 + 0.1 * u[2]], [0.95]])
    v = np.array([[1], [0.5 + u[3]], [0.7]]) * gaussian(nodes(n), 0.08, 0.02)
    for _ in range(n - 1):
        v = v - speeds * np.diff(v, prepend=0)
    return v.sum(0)


def flame(u: Array, n: int) -> Array:
    """A Fisher front, with one input."""
    v, steps = 1 / (1 + np.exp((nodes(n) - 0.05) / 0.005)), n * n // 400 + 4 * n
    for _ in range(steps):
        bend = np.diff(np.pad(v, 1, "edge"), 2) * (n - 1) ** 2
        v = v + (0.4 + 1.4 * u[0]) / steps * (1e-3 * bend + 60 * v * (1 - v))
    return v


def strata(u: Array, n: int) -> Array:
    """A tracer's front after it has crossed twelve layers, each with a speed of its own."""
    z = nodes(n)
    speed = np.interp(z, nodes(12), 0.5 + 0.5 * u)
    v = 1.0 * (z == 0)
    for _ in range(n - 1):
        v[1:] -= 0.9 * speed[1:] * np.diff(v)
    return v


def airfoil(u: Array, n: int) -> Array:
    """A wall pressure with a fixed suction peak, and a shock that stalls near the trailing edge."""
    z = nodes(n)
    place = 0.2 + 0.6 / (1 + np.exp(2.5 - 5 * u[0] - 2 * u[1])) + 0.5 / n
    behind = 0.5 + 0.5 * np.tanh((z - place) * n / 2)
    suction = (0.6 + 0.5 * u[1]) * (1 - np.exp(-z / 0.03)) * (1 + 0.3 * z * u[0])
    return 1 - (1 - behind) * (1 + suction) - behind * (0.8 + 0.9 * (1 - z) * (1 - 0.2 * u[0]))


def panel(u: Array, n: int) -> Array:
    """A panel's response in decibels over two decades. Its modes' frequencies go with its depth."""
    depth, orders = 0.5 + u[0], np.array([1, 5, 14, 27, 45])[:, None]
    modes = 2.5 * depth * (1 + 0.2 * u[1]) * orders * (1 + (orders / 4 + u[2] * (orders == 5)) / n)
    omega = np.geomspace(1, 60, 400)
    shares = np.array([1, -0.7, 0.5 + 0.3 * u[2], -0.4, 0.3])[:, None] / depth / (0.5 + u[2])
    return 20 * np.log10(abs((shares / (modes**2 - omega**2 + 0.04j * modes * omega)).sum(0)))


def load(u: Array, n: int) -> Array:
    """The shear in a beam on soil, under a point load of either sign and an even one."""
    z = nodes(n) - 0.2 - 0.6 * u[0]
    return (2.5 * u[1] - 1) * np.tanh(z * n / 3) * np.exp(-6 * abs(z)) + 3 * u[2] * nodes(n)


def ramp(u: Array, n: int) -> Array:
    """An oblique shock from a corner, whose jump varies tenfold, smeared over a few cells."""
    mach, turn = 2 + 3 * u[0], 0.1 + 0.25 * u[1]
    angle = np.arcsin(0.6 * turn + np.sqrt(0.36 * turn**2 + 1 / mach**2))
    across = (nodes(n)[:, None] - 0.15) * np.sin(angle) - nodes(n) * np.cos(angle)
    return 1 + 7 / 12 * ((mach * np.sin(angle)) ** 2 - 1) * (1 + np.tanh(across * n / 1.2))


def orbit(u: Array, n: int) -> Array:
    """A hot spot anywhere along three quarters of a circle."""
    z, angle, radius = nodes(n), 1.5 * np.pi * u[0], 0.22 + 0.08 * u[1]
    across, down = 0.5 + radius * np.cos(angle), 0.5 + radius * np.sin(angle)
    return cool(np.outer(gaussian(z, across, 0.05), gaussian(z, down, 0.05)), 400 + 400 * u[2])


def vane(u: Array, n: int) -> Array:
    """A heated strip that turns about its middle."""
    z = (nodes(n)[:, None] - 0.5 + 1j * (nodes(n) - 0.5)) * np.exp(-1.5j * u[0])
    return cool(gaussian(z.real, 0, 0.2 + 0.1 * u[1]) * gaussian(z.imag, 0, 0.04), 900)


def torch(u: Array, n: int) -> Array:
    """A hot spot anywhere in the middle of a block."""
    a, b = (gaussian(nodes(n), 0.3 + 0.4 * u[i], 0.1) for i in (0, 1))
    return cool(np.einsum("i,j,k", a, b, gaussian(nodes(n), 0.4 + 0.2 * u[2], 0.1)), 300)


PROBLEMS = {
    "pulse": Problem(each_run(pulse), 2, (65, 129, 257), (40, 14, 6)),
    "column": Problem(each_run(column), 4, (101, 201, 401), (64, 20, 6)),
    "flame": Problem(each_run(flame), 1, (65, 129, 257), (12, 6, 4)),
    "strata": Problem(each_run(strata), 12, (65, 129, 257), (80, 24, 8)),
    "airfoil": Problem(each_run(airfoil), 2, (65, 129), (24, 8)),
    "panel": Problem(each_run(panel), 3, (40, 80, 160), (48, 16, 6)),
    "load": Problem(each_run(load), 3, (65, 129, 257), (48, 16, 6)),
    "ramp": Problem(each_run(ramp), 2, (17, 33, 65), (36, 12, 5)),
    "orbit": Problem(each_run(orbit), 3, (17, 33, 65), (48, 16, 6)),
    "vane": Problem(each_run(vane), 2, (29, 41, 65), (16, 8, 4)),
    "torch": Problem(each_run(torch), 3, (9, 17, 25), (40, 12, 5)),
}
