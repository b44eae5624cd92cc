"""Discretisations that the tuning and held-back problems share. Each handles one run."""

import zlib
from collections.abc import Callable

import numpy as np
from levels import Array
from scipy.fft import dstn, idstn
from scipy.linalg import solve_banded

Run = Callable[[Array, int], Array | float]
Rate = Callable[[float, Array], Array]


def each_run(solve: Run, noise: float = 0) -> Callable[[Array, int], Array]:
    """Solves a batch. `noise` is relative, and repeats with the run as a solver's does."""

    def one(u: Array, n: int) -> Array:
        y = np.atleast_1d(solve(u, n))
        rng = np.random.default_rng([n, zlib.crc32(u.tobytes())])
        return y * (1 + noise * (rng.standard_normal() + 0.3 * rng.standard_normal(y.shape)))

    return lambda x, n: np.stack([one(u, n) for u in x])


def nodes(n: int) -> Array:
    return np.linspace(0, 1, n)


def midpoints(n: int) -> Array:
    return (np.arange(n - 1) + 0.5) / (n - 1)


def gaussian(z: Array, centre: float, width: float) -> Array:
    return np.exp(-(((z - centre) / width) ** 2))


def integral(f: Array) -> Array:
    """From 0 to each node, by the trapezoidal rule."""
    return np.append(0, np.cumsum(f[1:] + f[:-1])) / (2 * (len(f) - 1))


def cell_sizes(n: int) -> Array:
    return np.r_[0.5, np.ones(n - 2), 0.5] / (n - 1)


def stiffness(k: Array) -> Array:
    """Linear elements for -(k v')' with free ends, from k at the midpoints."""
    difference = np.diff(np.eye(len(k) + 1), axis=0)
    return difference.T * k @ difference * len(k)


def diffuse(k: Array, sink: Array, source: Array, left: float) -> Array:
    """-(k v')' + sink v = source, with v(0) given and no flux at 1."""
    size = cell_sizes(len(source))
    a, b = stiffness(k) + np.diag(sink * size), source * size
    a[0], b[0] = np.eye(len(b))[0], left
    return np.linalg.solve(a, b)


def diffuse_square(k: Array, source: Array) -> Array:
    """-div(k grad v) = source by five points, with v = 0 on the edges."""
    n = len(k)
    m = n - 2
    down, across = (k[1:, 1:-1] + k[:-1, 1:-1]) / 2, (k[1:-1, 1:] + k[1:-1, :-1]) / 2
    bands = np.zeros((2 * m + 1, m * m))
    bands[m] = (down[1:] + down[:-1] + across[:, 1:] + across[:, :-1]).ravel()
    bands[0, m:] = bands[-1, :-m] = -down[1:-1].ravel()
    bands[m - 1, 1:] = bands[m + 1, :-1] = -np.pad(across[:, 1:-1], ((0, 0), (0, 1))).ravel()[:-1]
    inner = solve_banded((m, m), bands, source[1:-1, 1:-1].ravel() / (n - 1) ** 2)
    return np.pad(inner.reshape(m, m), 1)


def cool(source: Array, loss: float) -> Array:
    """-Laplacian(v) + loss v = loss source in a square or a cube, with v = 0 on its sides."""
    n = len(source)
    rates = (2 * (n - 1) * np.sin(np.pi * nodes(n)[1:-1] / 2)) ** 2
    operator = 1 + sum(np.ix_(*[rates] * source.ndim)) / loss
    inner = source[(slice(1, -1),) * source.ndim]
    return np.pad(idstn(dstn(inner, 1) / operator, 1), 1)


def runge_kutta(rate: Rate, start: list[float], n: int, order: int) -> Array:
    """The states at n times in [0, 1], by the midpoint rule (order 2) or the classical one (4)."""
    h, states = 1 / (n - 1), [np.array(start, float)]
    for t in nodes(n)[:-1]:
        v = states[-1]
        first = rate(t, v)
        slope = second = rate(t + h / 2, v + h / 2 * first)
        if order == 4:
            third = rate(t + h / 2, v + h / 2 * second)
            slope = (first + 2 * second + 2 * third + rate(t + h, v + h * third)) / 6
        states.append(v + h * slope)
    return np.array(states)
