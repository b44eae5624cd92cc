"""Problems on which nothing may be tuned: a third of each kind, drawn before any was fitted."""

import numpy as np
from levels import Array
from problems import Problem
from schemes import diffuse, each_run, gaussian, integral, midpoints, nodes, stiffness


def buckling(u: Array, n: int) -> float:
    """The critical load of a pinned column whose depth is a Bezier curve of nine points."""
    z = nodes(n)[1:-1]
    depth: Array = (0.6 + 0.8 * u)[:, None]
    for _ in range(8):
        depth = depth[:-1] + np.diff(depth, axis=0) * z
    root = depth[0] ** 1.5
    return np.linalg.eigvalsh(stiffness(np.ones(n - 1))[1:-1, 1:-1] * np.outer(root, root))[0] * (
        n - 1
    )


def fin(u: Array, n: int) -> Array:
    """The temperature of a tapered fin that convects and radiates."""
    thickness, base = 1 - 0.8 * u[0] * midpoints(n), 1.5 + u[1]
    convection, radiation = 2 * 8 ** u[2], 0.1 + u[3]
    v = np.full(n, base)
    for _ in range(8):
        sink = convection + 4 * radiation * v**3
        v = diffuse(thickness, sink, convection + radiation * (1 + 3 * v**4), base)
    return v - 1.0


def rectifier(u: Array, n: int) -> Array:
    """The voltage of a capacitor behind a diode, by backward Euler: kinks where it switches."""
    charge, leak = 8 * 4 ** u[0] / (n - 1), 0.5 * 8 ** u[1] / (n - 1)
    values = [0.0]
    for supply in (2 + 3 * u[2]) * np.sin(3 * np.pi * nodes(n)[1:]) - 0.3 - 0.5 * u[3]:
        off, on = values[-1] / (1 + leak), (values[-1] + charge * supply) / (1 + leak + charge)
        values.append(max(off, on))
    return np.array(values)


def catalyst(u: Array, n: int) -> Array:
    """The reaction rate through a catalyst slab with saturating kinetics: over decades."""
    thiele, saturation = 0.5 * 200 ** u[0], 3 * u[1]
    v = np.zeros(n)
    for _ in range(12):
        slope = thiele / (1 + saturation * v) ** 2
        v = diffuse(np.ones(n - 1), slope, -slope * saturation * v**2, 1)
    return thiele * v / (1 + saturation * v)


def plate(u: Array, n: int) -> Array:
    """The deflection of a simply supported plate on soil under a patch load, by 13 points."""
    z, k = nodes(n), np.arange(1, n - 1)
    modes = np.sin(np.pi * np.outer(z, k)) * np.sqrt(2 / (n - 1))
    curvature = (2 * (n - 1) * np.sin(np.pi * k / (2 * (n - 1)))) ** 2
    width = 0.15 + 0.15 * u[0]
    load = np.outer(gaussian(z, 0.3 + 0.4 * u[1], width), gaussian(z, 0.3 + 0.4 * u[2], width))
    operator = np.add.outer(curvature, curvature / (1 + u[3]) ** 2) ** 2 + 50 * 40 ** u[4]
    return 1e3 * modes @ (modes.T @ load @ modes / operator) @ modes.T


def wing(u: Array, n: int) -> Array:
    """The deflection of a tapered wing box under lift, fuel and an engine."""
    z = nodes(n)
    chord = (0.9 + 0.3 * u[0]) * (1 - (0.3 + 0.3 * u[1]) * z)
    depth = chord * (0.9 + 0.2 * u[2]) * (1 - 0.3 * u[3] * z)
    skin = (0.8 + 0.4 * u[4]) * (1 - 0.5 * u[5] * z)
    lift = (2 + u[6]) * chord * (1 - z**4) * (1 - 0.4 * u[7] * z)
    weight = 0.6 * u[8] * chord * depth + u[9] * gaussian(z, 0.3 + 0.1 * u[10], 0.15)
    moment = integral(integral((lift - weight)[::-1]))[::-1]
    return integral(integral(moment / ((0.95 + 0.1 * u[11]) * chord * skin * depth**2)))


PROBLEMS = {
    "buckling": Problem(each_run(buckling), 9, (6, 20), (60, 10)),
    "fin": Problem(each_run(fin, noise=0.005), 4, (6, 12, 24), (40, 14, 5)),
    "rectifier": Problem(each_run(rectifier), 4, (16, 32, 64), (45, 15, 5)),
    "catalyst": Problem(each_run(catalyst), 2, (8, 24), (20, 5)),
    "plate": Problem(each_run(plate), 5, (7, 11, 19), (50, 16, 5)),
    "wing": Problem(each_run(wing), 12, (7, 13, 25), (72, 20, 6)),
}
