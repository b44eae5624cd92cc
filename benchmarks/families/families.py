"""Problem families that guard the default model against tuning to the paper's tasks.

Each is a real discretisation whose error falls with the mesh. Inputs lie in the unit cube.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from levels import Array
from scipy.linalg import solve_banded, solveh_banded


def darcy(x: Array, n: int) -> Array:
    """Very smooth, five inputs: -div(a grad u) = 1 with log a a sum of five modes."""
    nodes = np.linspace(0, 1, n)
    inner, between = nodes[1:-1], (nodes[1:] + nodes[:-1]) / 2
    modes = [(1, 0), (0, 1), (1, 1), (2, 0), (0, 2)]

    def conductivity(p: Array, q: Array) -> Array:
        terms = [
            (2 * c - 1) / (1 + i + j) * np.outer(np.cos(i * np.pi * p), np.cos(j * np.pi * q))
            for c, (i, j) in zip(x, modes, strict=True)
        ]
        return np.asarray(np.exp(np.sum(terms, 0)))

    down, across = conductivity(between, inner), conductivity(inner, between)
    size = n - 2
    bands = np.zeros((size + 1, size, size))
    bands[0] = down[:-1] + down[1:] + across[:, :-1] + across[:, 1:]
    bands[1, :, :-1] = -across[:, 1:-1]
    bands[size, :-1] = -down[1:-1]
    load = np.full(size * size, 1 / (n - 1) ** 2)
    u = solveh_banded(bands.reshape(size + 1, -1), load, lower=True)
    return np.asarray(np.pad(u.reshape(size, size), 1))


def front(x: Array, n: int) -> Array:
    """A moving front: upwind advection and diffusion of a step, over time and space."""
    speed, start, width = 0.2 + 0.3 * x[0], 0.15 + 0.15 * x[1], 0.03 + 0.03 * x[2]
    h, substeps = 1 / (n - 1), 4
    u = 1 / (1 + np.exp((np.linspace(0, 1, n) - start) / width * 2))
    rows = [u]
    for _ in range(n - 1):
        for _ in range(substeps):
            left, right = np.r_[1, u[:-1]], np.r_[u[1:], u[-1]]
            u = u + (speed * (left - u) + 0.001 / h * (left - 2 * u + right)) / substeps
        rows.append(u)
    return np.array(rows)


def fin(x: Array, n: int) -> Array:
    """Four inputs, one axis: a heated fin that loses heat by convection and radiation."""
    h = 1 / (n - 1)
    source = (2 + 6 * x[2]) * np.exp(-(((np.linspace(0, 1, n) - 0.4 - 0.2 * x[3]) / 0.2) ** 2))
    convection, radiation = 4 + 16 * x[0], 2 + 18 * x[1]
    u = np.ones(n)
    for _ in range(30):
        bands = np.full((3, n), -1 / h**2)
        bands[1] = 2 / h**2 + convection + 4 * radiation * u**3
        load = source + 3 * radiation * u**4
        bands[1, [0, -1]], bands[0, 1], bands[2, -2], load[[0, -1]] = 1, 0, -1, (1, 0)
        u = solve_banded((1, 1), bands, load)
    return u


def pendulum(x: Array, n: int) -> Array:
    """Phase error that grows with time: a damped pendulum by semi-implicit Euler."""
    stiffness, damping, angle = 6 + 4 * x[0], 0.2 + 0.6 * x[1], 0.5 + 1.5 * x[2]
    step, velocity, path = 6 / (n - 1), 0.0, [angle]
    for _ in range(n - 1):
        velocity -= step * (stiffness * np.sin(angle) + damping * velocity)
        angle += step * velocity
        path.append(angle)
    return np.array(path)


def sampled(x: Array, n: int) -> Array:
    """Noisy at every level: a decay curve averaged over n^2 random paths."""
    rng = np.random.default_rng([n, *(int(1e9 * value) for value in x)])
    rate, volatility, level = 1 + 3 * x[0], 0.1 + 0.3 * x[1], 0.2 + 0.5 * x[2]
    paths, means = np.ones(n * n), [1.0]
    for _ in range(n - 1):
        shock = volatility * np.sqrt(1 / (n - 1)) * rng.standard_normal(n * n)
        paths = paths + rate * (level - paths) / (n - 1) + shock * paths
        means.append(float(np.mean(paths**2)))
    return np.array(means)


def ridge(x: Array, n: int) -> Array:
    """Ten inputs that act through two mixtures: logistic growth by Euler's method."""
    index = np.arange(len(x))
    rate = 5 * np.exp(np.cos(index) @ (x - 0.5) * 0.7)
    start = 0.05 * np.exp(np.sin(2 * index + 1) @ (x - 0.5))
    path = [start]
    for _ in range(n - 1):
        path.append(path[-1] * (1 + rate / (n - 1) * (1 - path[-1])))
    return np.array(path)


def kink(x: Array, n: int) -> Array:
    """Not smooth in its inputs: a loaded string that may come to rest on an obstacle."""
    nodes = np.linspace(0, 1, n)
    obstacle = -0.02 - 0.1 * x[0] - 0.8 * (nodes - 0.3 - 0.4 * x[1]) ** 2
    touching = np.zeros(n, bool)
    load = np.full(n, -(0.2 + 1.8 * x[2]) / (n - 1) ** 2)
    for _ in range(n):
        fixed = touching | (nodes == 0) | (nodes == 1)
        bands = np.array([np.roll(~fixed, 1) * -1.0, 2.0 - fixed, np.roll(~fixed, -1) * -1.0])
        u: Array = solve_banded((1, 1), bands, np.where(fixed, obstacle * touching, load))
        support = np.pad(-np.diff(u, 2) - load[1:-1], 1)
        before, touching = touching, support + obstacle - u > 1e-12
        if np.array_equal(before, touching):
            break
    return u


@dataclass(frozen=True)
class Design:
    inputs: int
    meshes: tuple[int, ...]
    runs: tuple[int, ...]
    nested: bool = True


@dataclass(frozen=True)
class Family:
    solve: Callable[[Array, int], Array]
    design: Design


FAMILIES = {
    "darcy": Family(darcy, Design(5, (8, 16, 32), (120, 40, 8))),
    "front": Family(front, Design(3, (16, 24, 40, 64), (100, 50, 20, 5))),
    "fin": Family(fin, Design(4, (12, 48), (40, 3))),
    "pendulum": Family(pendulum, Design(3, (40, 80, 160), (80, 24, 6), nested=False)),
    "sampled": Family(sampled, Design(3, (8, 16, 48), (60, 20, 4))),
    "ridge": Family(ridge, Design(10, (16, 32, 64), (120, 30, 8))),
    "kink": Family(kink, Design(3, (9, 17, 33, 65), (80, 40, 16, 6))),
}
