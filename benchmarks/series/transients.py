"""Transient problems. Each gives (runs, times, nodes...) on n nodes an axis, for times in 0..1."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from levels import Array


@dataclass
class Transient:
    solve: Callable[[Array, int, Array], Array]
    inputs: int
    steps: int
    meshes: tuple[int, int, int] = (33, 65, 129)


def march(state: Array, rate: Callable[[Array, float], Array], step: float, times: Array) -> Array:
    """By Heun's method, in steps no longer than `step`."""
    kept = [state]
    for start, end in zip(times[:-1], times[1:], strict=True):
        count = int(np.ceil((end - start) / step - 1e-9))
        dt = (end - start) / count
        for t in start + dt * np.arange(count):
            slope = rate(state, t)
            state = state + dt / 2 * (slope + rate(state + dt * slope, t + dt))
        kept.append(state)
    return np.stack(kept, 1)


def curvature(y: Array) -> Array:
    """Along the last axis, with no flux at its ends."""
    wide = np.concatenate([y[..., 1:2], y, y[..., -2:-1]], -1)
    return np.diff(wide, 2) * (y.shape[-1] - 1.0) ** 2


def soak(u: Array, n: int, times: Array) -> Array:
    """A slab that is heated within and cooled all over: nothing moves."""
    source = (50 + 100 * u[:, :1]) * np.exp(-(((np.linspace(0, 1, n) - 0.3) / 0.15) ** 2))
    conduction, cooling = 0.01 + 0.02 * u[:, 1:2], 0.5 + 2 * u[:, 2:3]
    return 300 + march(
        0 * source,
        lambda y, _: conduction * curvature(y) + source - cooling * y,
        15 / n**2,
        times,
    )


def ignition(u: Array, n: int, times: Array) -> Array:
    """A reaction that runs away after a delay, and then spreads as a flame."""
    seed = 10 ** (-1 - 2 * u[:, :1]) * np.exp(-((np.linspace(0, 1, n) / 0.1) ** 2))
    speed, diffusion = 25 + 15 * u[:, 1:2], 0.003 + 0.002 * u[:, 2:3]
    return march(
        seed,
        lambda y, _: diffusion * curvature(y) + speed * y * (1 - y),
        min(0.004, 80 / n**2),
        times,
    )


def string(u: Array, n: int, times: Array) -> Array:
    """A plucked string, whose tension sets its pitch."""
    x = np.linspace(0, 1, n)
    shape = (1 + u[:, 1:2]) * (np.cos(np.pi * x) + 0.4 * np.cos(3 * np.pi * x))
    speed, damping = 4 + 2 * u[:, :1], 1 + 2 * u[:, 2:3]

    def rate(y: Array, _: float) -> Array:
        return np.stack([y[:, 1], speed**2 * curvature(y[:, 0]) - damping * y[:, 1]], 1)

    return march(np.stack([shape, 0 * shape], 1), rate, 0.02 / n, times)[:, :, 0]


def tube(u: Array, n: int, times: Array) -> Array:
    """The density in a shock tube whose membrane moves with an input."""
    left = np.clip((0.3 + 0.15 * u[:, 2:3] - np.linspace(0, 1, n)) * (n - 1) + 0.5, 0, 1)
    density = left + (1 - left) * (0.1 + 0.2 * u[:, 0:1])
    pressure = left * (0.5 + u[:, 1:2]) + (1 - left) * 0.1

    def rate(q: Array, _: float) -> Array:
        speed = q[:, 1] / q[:, 0]
        p = 0.4 * (q[:, 2] - q[:, 1] * speed / 2)
        flux = np.stack([q[:, 1], q[:, 1] * speed + p, (q[:, 2] + p) * speed], 1)
        fastest = (abs(speed) + np.sqrt(1.4 * p / q[:, 0]))[:, None]
        face = (
            flux[..., 1:]
            + flux[..., :-1]
            - np.maximum(fastest[..., 1:], fastest[..., :-1]) * np.diff(q)
        )
        return np.pad(-0.11 * (n - 1) * np.diff(face), ((0, 0), (0, 0), (1, 1)))

    return march(np.stack([density, 0 * density, pressure / 0.4], 1), rate, 1 / n, times)[:, :, 0]


def heated_plate(
    u: Array, n: int, times: Array, place: Callable[[float], tuple[Array, Array]]
) -> Array:
    x = np.linspace(0, 1, n)

    def rate(y: Array, t: float) -> Array:
        along, across = (np.exp(-(((x - centre) / 0.07) ** 2)) for centre in place(t))
        spread = curvature(y) + curvature(y.swapaxes(1, 2)).swapaxes(1, 2)
        return (
            0.003 * spread + (1 + u[:, 2, None, None]) * along[:, :, None] * across[:, None] - 3 * y
        )

    return march(np.zeros((len(u), n, n)), rate, 0.02, times)


def spot(u: Array, n: int, times: Array) -> Array:
    """A heater, anywhere on a plate, that is switched on."""
    return heated_plate(u, n, times, lambda _: (0.25 + 0.5 * u[:, :1], 0.25 + 0.5 * u[:, 1:2]))


def weld(u: Array, n: int, times: Array) -> Array:
    """A torch that crosses a plate at its own speed and slant."""
    return heated_plate(
        u,
        n,
        times,
        lambda t: (0.15 + (0.4 + 0.3 * u[:, :1]) * t, 0.5 + 0.6 * (u[:, 1:2] - 0.5) * t),
    )


def dose(u: Array, n: int, times: Array) -> Array:
    """A slug of tracer that is let into a pipe after a delay."""
    speed, delay = 0.9 + 0.7 * u[:, :1], 0.1 + 0.2 * u[:, 1:2]

    def rate(y: Array, t: float) -> Array:
        inlet = np.exp(-(((t - delay) / 0.05) ** 2))
        return -speed * (n - 1) * np.diff(np.concatenate([inlet, y], 1)) - u[:, 2:3] * y

    return march(np.zeros((len(u), n)), rate, 0.4 / n, times)


def swing(u: Array, n: int, times: Array) -> Array:
    """A chain of oscillators that builds up to a limit cycle."""
    start = 0.1 * np.cos(np.pi * np.linspace(0, 1, n)) + 0.2 + 0 * u[:, :1]
    pitch, growth = 18 + 8 * u[:, :1], 5 + 6 * u[:, 1:2]

    def rate(y: Array, _: float) -> Array:
        force = 2 * curvature(y[:, 0]) - pitch**2 * y[:, 0] + growth * (1 - y[:, 0] ** 2) * y[:, 1]
        return np.stack([y[:, 1], force], 1)

    return march(np.stack([start, 0 * start], 1), rate, 0.1 / n, times)[:, :, 0]


def steepening(u: Array, n: int, times: Array) -> Array:
    """Burgers' hump, which breaks into a shock."""
    x = np.linspace(0, 1, n)
    hump = (0.5 + 0.5 * u[:, :1]) * np.exp(
        -(((x - 0.2 - 0.2 * u[:, 1:2]) / (0.07 + 0.04 * u[:, 2:3])) ** 2)
    )
    return march(hump, lambda y, _: (1.0 - n) * np.diff(y**2 / 2, prepend=0), 0.5 / n, times)


def seasons(u: Array, n: int, times: Array) -> Array:
    """Ground under a cycle whose period is the same in every run."""
    skin = np.exp(-np.linspace(0, 1, n) / 0.1)

    def rate(y: Array, t: float) -> Array:
        return (0.01 + 0.02 * u[:, :1]) * curvature(y) + skin * (
            u[:, 1:2] + (1 + u[:, 2:3]) * np.sin(19 * t)
        )

    return march(np.zeros((len(u), n)), rate, 15 / n**2, times)


def plume(u: Array, n: int, times: Array) -> Array:
    """A puff in a wind of any speed and bearing."""
    x = np.linspace(0, 1, n)
    puff = np.exp(-((x[:, None] - 0.2) ** 2 + (x - 0.2) ** 2) / 0.006) + 0 * u[:, :1, None]
    speed, bearing = 0.4 + 0.3 * u[:, :1, None], 0.3 + u[:, 1:2, None]

    def rate(y: Array, _: float) -> Array:
        along, across = (np.diff(y, axis=axis, prepend=0) for axis in (1, 2))
        return -(n - 1) * speed * (np.cos(bearing) * along + np.sin(bearing) * across)

    return march(puff, rate, 0.5 / n, times)


PLANE = (21, 31, 45)
TUNING = {
    "soak": Transient(soak, 3, 21),
    "ignition": Transient(ignition, 3, 41),
    "string": Transient(string, 3, 81),
    "tube": Transient(tube, 3, 21),
    "spot": Transient(spot, 3, 16, PLANE),
    "weld": Transient(weld, 3, 21, PLANE),
}
HELD_BACK = {
    "dose": Transient(dose, 3, 51),
    "swing": Transient(swing, 2, 81),
    "steepening": Transient(steepening, 3, 21),
    "seasons": Transient(seasons, 3, 41),
    "plume": Transient(plume, 2, 21, PLANE),
}
