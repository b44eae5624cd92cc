"""Problems on which to tune the defaults. Inputs lie in the unit cube, and n counts nodes."""

import numpy as np
from levels import Array
from problems import Problem
from schemes import (
    cell_sizes,
    diffuse,
    diffuse_square,
    each_run,
    gaussian,
    integral,
    midpoints,
    nodes,
    runge_kutta,
    stiffness,
)


def frequency(u: Array, n: int) -> float:
    """The second axial eigenfrequency of a waisted rod on a spring, with a tip mass."""
    z = midpoints(n)
    area = (1 - 0.6 * u[0] * z) * (1 - 0.5 * u[1] * gaussian(z, 0.4, 0.25))
    k = stiffness((1 + u[2]) * area)
    k[0, 0] += 3 * 10 ** u[3]
    mass = np.convolve(area, [0.5, 0.5]) / (n - 1)
    mass[-1] += 0.3 * u[4]
    return np.sqrt(np.linalg.eigvalsh(k / np.sqrt(np.outer(mass, mass)))[1])


def reactor(u: Array, n: int) -> float:
    """The reactant that leaves a cooled, exothermic tubular reactor: over decades."""

    def rate(_: float, v: Array) -> Array:
        burn = (1 + 2 * u[0]) * v[0] * np.exp((4 + 3 * u[1]) * v[1] / (1 + v[1]))
        cooling = (1 + 3 * u[3]) * (v[1] - 0.1 * u[4])
        return np.array([-burn, (0.05 + 0.15 * u[2]) * burn - cooling])

    return runge_kutta(rate, [0.7 + 0.6 * u[5], 0.1 * u[6]], n, 2)[-1, 0]


def pipe(u: Array, n: int) -> float:
    """The flow rate of a turbulent pipe by a mixing length, on a mesh graded to the wall."""
    s = nodes(n)
    y, reynolds = s**3, 200 * 10 ** u[0]
    damping = 1 - np.exp(-(y * reynolds + 20 * u[1]) / 26)
    length = reynolds * damping * 0.41 * y / (1 + (3 + 3 * u[2]) * y)
    shear = 2 * reynolds * (1 - y) / (1 + np.sqrt(1 + 4 * length**2 * (1 - y)))
    return reynolds * integral(integral(shear * 3 * s**2) * (1 - y) * 3 * s**2)[-1]


def channel(u: Array, n: int) -> Array:
    """The temperature of a laminar channel under a heated patch, marched downstream."""
    z, size = nodes(n), cell_sizes(n)
    flow = (3 + 9 * u[0]) * (0.2 + 4 * z * (1 - z) + u[1] * z) * size * (n - 1)
    a = stiffness(np.ones(n - 1)) + np.diag(flow)
    a[-1, -1] += 0.5 + 5 * u[2]
    step, rows = np.linalg.inv(a), [0.2 + 0.3 * u[3] * z]
    for flux in (1 + 2 * u[4]) * gaussian(z[1:], 0.3 + 0.2 * u[5], 0.3):
        rows.append(step @ (flow * rows[-1] + flux * (z == 0)))
    return np.array(rows)


def contact(u: Array, n: int) -> Array:
    """A loaded cable that may come to rest on a stiff, curved bed: a kink at first touch."""
    z, size = nodes(n), cell_sizes(n)
    load = (2 + 8 * u[0]) * (1 + (2 * u[1] - 1) * (z - 0.5))
    gap = 0.4 + 0.4 * u[2] + (z - 0.5) ** 2
    cable, v = stiffness(np.ones(n - 1)), np.zeros(n)
    for _ in range(12):
        bed = 300 * (v > gap) * size
        v[1:-1] = np.linalg.solve(
            (cable + np.diag(bed))[1:-1, 1:-1], (load * size + bed * gap)[1:-1]
        )
    return v


def hot_spot(u: Array, n: int) -> float:
    """The hotter of two chips on a cooled strip: a kink where they trade places."""
    z = nodes(n)
    first = (20 + 30 * u[0]) * gaussian(z, 0.25, 0.12 + 0.06 * u[1])
    second = (15 + 30 * u[2]) * gaussian(z, 0.75, 0.12 + 0.06 * u[3])
    v = diffuse(np.full(n - 1, 0.3 + 0.7 * u[4]), np.full(n, 15 + 25 * u[5]), first + second, 0)
    return np.interp([0.25, 0.75], z, v).max()


def wedge_flow(u: Array, n: int) -> Array:
    """The velocity in a Falkner-Skan boundary layer, by central differences."""
    beta, height = 1.2 * u[0] - 0.1, 6
    slope = (np.eye(n, k=1) - np.eye(n, k=-1)) * (n - 1) / 2
    viscous = stiffness(np.ones(n - 1)) * (n - 1) / height**2
    v = np.tanh(height * nodes(n))
    for _ in range(25):
        a = viscous - integral(v)[:, None] * slope + np.diag(2 * beta * v)
        b = beta * (1 + v**2)
        a[[0, -1]], b[[0, -1]] = np.eye(n)[[0, -1]], (0, 1)
        v = np.linalg.solve(a, b)
    return v


def pendulum(u: Array, n: int) -> Array:
    """The angle of a damped pendulum released from a wide swing, to fourth order."""

    def rate(_: float, v: Array) -> Array:
        return 12.0 * np.array([v[1], -np.sin(v[0]) - (0.05 + 0.4 * u[1]) * v[1]])

    return runge_kutta(rate, [0.5 + 1.7 * u[0], 0], n, 4)[:, 0]


def suspension(u: Array, n: int) -> Array:
    """The body of a quarter car with a hardening spring, over a bump, to fourth order."""

    def rate(t: float, v: Array) -> Array:
        road = (0.5 + u[0]) * np.exp(-(((t - 0.2) / (0.06 + 0.05 * u[1])) ** 2))
        travel = v[1] - v[0]
        force = (60 + 50 * u[2]) * travel * (1 + u[3] * travel**2) + (2 + 4 * u[4]) * (v[3] - v[2])
        tyre = (300 + 150 * u[5]) * (road - v[1])
        return np.array([v[2], v[3], force / (0.8 + 0.4 * u[6]), (tyre - force) / 0.4])

    return runge_kutta(rate, [0, 0, 0, 0], n, 4)[:, 0]


def river(u: Array, n: int) -> Array:
    """A decaying pollutant below an outfall, by upwind differences."""
    z, size = nodes(n), cell_sizes(n)
    speed = (0.5 + u[0]) * (1 + u[1] * z)
    a = stiffness(np.full(n - 1, 0.01 * 8 ** u[2])) + np.diag((0.5 + 3 * u[3]) * size)
    a += speed[:, None] * (np.eye(n) - np.eye(n, k=-1))
    b = 5 * gaussian(z, 0.25 + 0.15 * u[4], 0.15) * size
    a[0], b[0] = np.eye(n)[0], 0.5 * u[5]
    return np.linalg.solve(a, b)


def aquifer(u: Array, n: int) -> Array:
    """The head in a recharged aquifer whose log conductivity has ten cosine modes."""
    z = np.pi * nodes(n)
    waves = [(i, total - i) for total in range(4) for i in range(total + 1)]
    log_k = np.zeros((n, n))
    for weight, (i, j) in zip(2 * u - 1, waves, strict=True):
        log_k += 0.7 * weight / (1 + i + j) * np.outer(np.cos(i * z), np.cos(j * z))
    return diffuse_square(np.exp(log_k), np.full((n, n), 10.0))


def heat_sink(u: Array, n: int) -> Array:
    """The junction temperature of a three-stage thermal ladder, by backward Euler."""
    capacity = np.array([0.05, 0.15, 0.5]) * 2 ** u[:3] * (n - 1)
    conductance = np.array([2, 1.5, 0.7]) * 2.5 ** u[3:6]
    links = np.eye(3) - np.eye(3, k=1)
    step = np.linalg.inv(np.diag(capacity) + links.T * conductance @ links)
    states = [np.zeros(3)]
    for power in (1 + u[6]) * np.exp(-4 * u[7] * nodes(n)[1:]):
        states.append(step @ (capacity * states[-1] + [power, 0, 0]))
    return np.array(states)[:, 0]


PROBLEMS = {
    "frequency": Problem(each_run(frequency), 5, (5, 9, 17), (40, 15, 6)),
    "reactor": Problem(each_run(reactor), 7, (12, 20, 36), (70, 24, 8)),
    "pipe": Problem(each_run(pipe, noise=0.01), 3, (8, 16, 32), (30, 12, 5)),
    "channel": Problem(each_run(channel, noise=0.003), 6, (8, 20), (48, 8)),
    "contact": Problem(each_run(contact), 3, (7, 15, 31), (40, 15, 5)),
    "hot-spot": Problem(each_run(hot_spot), 6, (9, 17, 33), (60, 20, 7)),
    "wedge-flow": Problem(each_run(wedge_flow), 1, (9, 13, 21, 33), (10, 6, 4, 3)),
    "pendulum": Problem(each_run(pendulum), 2, (12, 20, 36), (25, 10, 4)),
    "suspension": Problem(each_run(suspension), 7, (20, 44), (56, 9)),
    "river": Problem(each_run(river), 6, (10, 16, 28, 48), (48, 24, 10, 4)),
    "aquifer": Problem(each_run(aquifer), 10, (6, 10, 16), (80, 24, 6)),
    "heat-sink": Problem(each_run(heat_sink), 8, (8, 14, 24, 40), (64, 28, 12, 5)),
}
