"""Small discretised problems. Each maps inputs in the unit cube, (N, p), and a mesh to fields."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from command import simulate
from levels import Array


@dataclass(frozen=True)
class Problem:
    solve: Callable[[Array, int], Array]
    inputs: int
    meshes: tuple[int, ...]
    runs: tuple[int, ...]


def second_difference(n: int) -> Array:
    return (np.eye(n, k=1) - 2 * np.eye(n) + np.eye(n, k=-1)) * (n - 1) ** 2


def with_ends(a: Array, b: Array, left: Array | float, right: Array | float) -> Array:
    """Solves each system with fixed values at both ends."""
    a, b = a.copy(), b.copy()
    a[:, [0, -1]] = np.eye(b.shape[1])[[0, -1]]
    b[:, 0], b[:, -1] = left, right
    return np.linalg.solve(a, b[..., None])[..., 0]


def heat(u: Array, n: int) -> Array:
    return simulate("heat", np.array([0, -1, 0.01]) + u * [1, 1, 0.09], n)


def layer(u: Array, n: int) -> Array:
    """Convection against a wall by central differences: coarse meshes ripple."""
    z = np.linspace(0, 1, n)
    peclet, decay = 8 * 8 ** u[:, 0, None, None], 3 * u[:, 1, None, None]
    slope = (np.eye(n, k=1) - np.eye(n, k=-1)) * (n - 1) / 2
    source = np.exp(-(((z - 0.2 - 0.4 * u[:, 2:3]) / 0.2) ** 2))
    return with_ends(slope - second_difference(n) / peclet + decay * np.eye(n), source, 0, 0)


def beam(u: Array, n: int) -> Array:
    """The deflection of a tapered beam on two supports."""
    z = np.linspace(0, 1, n)
    curvature = np.broadcast_to(-second_difference(n), (len(u), n, n))
    load = 1 + 4 * u[:, 0:1] * np.exp(-(((z - 0.3 - 0.4 * u[:, 1:2]) / 0.15) ** 2))
    depth = (0.6 + 0.6 * u[:, 2:3]) * (1 + (u[:, 3:4] - 0.5) * z)
    return with_ends(curvature, with_ends(curvature, load, 0, 0) / depth**3, 0, 0)


def kinetics(u: Array, n: int) -> Array:
    """The intermediate of A -> B -> C by backward Euler: positive, over three decades."""
    first, second = 10 ** (3 * u[:, 0] - 2) / (n - 1), (1 + 7 * u[:, 1]) / (n - 1)
    a, values = 0.5 + u[:, 2], [np.zeros(len(u))]
    for _ in range(n - 1):
        a = a / (1 + first)
        values.append((values[-1] + first * a) / (1 + second))
    return np.stack(values, 1)


def resonance(u: Array, n: int) -> Array:
    """The amplitude of a damped string, driven through its first two resonances."""
    z = np.linspace(0, 1, n)
    wavenumber = ((2 + 5 * u[:, 0]) * (1 + 1j * (0.05 + 0.1 * u[:, 1])))[:, None, None]
    force = np.exp(-(((z - 0.2 - 0.2 * u[:, 2:3]) / 0.15) ** 2)).astype(complex)
    return abs(with_ends(second_difference(n) + wavenumber**2 * np.eye(n), force, 0, 0))


def shock(u: Array, n: int) -> Array:
    """An inviscid shock, smeared by upwinding."""
    z = np.linspace(0, 1, n)
    left, right = 0.6 + 0.4 * u[:, 0:1], 0.1 + 0.2 * u[:, 1:2]
    v = right + (left - right) / (1 + np.exp((z - 0.25) / 0.04))
    for _ in range(n - 1):
        v = v - 0.6 * np.diff(v**2 / 2, prepend=left**2 / 2)
    return v


def switch(u: Array, n: int) -> Array:
    """A rod whose heater trips past a threshold, so the field jumps with the inputs."""
    z = np.linspace(0, 1, n)
    power = np.where(u[:, 0:1] + 0.5 * u[:, 1:2] < 0.85, 10 + 20 * u[:, 0:1], 4)
    cooling = (5 + 30 * u[:, 1, None, None]) * np.eye(n)
    return with_ends(cooling - second_difference(n), power * np.sin(np.pi * z) ** 4, u[:, 2], 0)


def drag(u: Array, n: int) -> Array:
    """One number from six inputs, with a large first-order error."""
    a, b, c, d, e, f = u.T
    limit = (1 + a) ** 2 / (1 + b + c * d) + 0.3 * np.sin(3 * e) + 0.02 * f
    return (limit * (1 + (8 + 8 * b) / (n - 1)))[:, None]


PROBLEMS = {
    "heat": Problem(heat, 3, (16, 32, 64), (64, 24, 5)),
    "layer": Problem(layer, 3, (12, 18, 28, 48), (64, 32, 16, 6)),
    "beam": Problem(beam, 4, (9, 17, 33), (81, 20, 5)),
    "kinetics": Problem(kinetics, 3, (11, 21, 41), (64, 20, 6)),
    "resonance": Problem(resonance, 3, (10, 20, 40), (125, 30, 8)),
    "shock": Problem(shock, 2, (20, 40, 80), (49, 16, 6)),
    "switch": Problem(switch, 3, (9, 33), (125, 8)),
    "drag": Problem(drag, 6, (8, 16, 32), (64, 20, 8)),
}
