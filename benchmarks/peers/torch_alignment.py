"""A sketch of aligning moving features, in PyTorch: a peer for speed and accuracy.

A run is read at z + u(z), where u is a B-spline in z whose coefficients are quadratic in the inputs
and linear in the spacing. L-BFGS chooses u so that the fields of the two coarsest levels, read like
that, are nearly linear in the inputs, from heavily blurred fields to sharp ones. The inner model
learns the aligned fields, and a prediction inverts the map. It takes lines and square grids, with
inputs in the unit cube.
"""

import itertools
from collections.abc import Callable

import numpy as np
import torch
from levels import Array, Level, Predictor
from scipy.interpolate import BSpline
from scipy.ndimage import gaussian_filter, map_coordinates


def monomials(x: Array, degree: int) -> Array:
    powers = (
        itertools.combinations_with_replacement(range(x.shape[1]), k) for k in range(degree + 1)
    )
    return np.stack([(2 * x - 1)[:, list(i)].prod(1) for i in itertools.chain(*powers)], 1)


def nodes(n: int, axes: int) -> Array:
    return np.stack(np.meshgrid(*[np.linspace(0, 1, n)] * axes, indexing="ij"), -1).reshape(
        -1, axes
    )


def read_at(fields: torch.Tensor, points: torch.Tensor) -> torch.Tensor:
    if fields.ndim == 2:
        fields, points = fields[:, None], torch.cat([0.5 + 0 * points, points], -1)
    return torch.nn.functional.grid_sample(
        fields[:, None], (2 * points.flip(-1) - 1)[:, None], "bicubic", "border", True
    )[:, 0, 0]


def fit(levels: list[Level], inner: Callable[[list[Level]], Predictor]) -> Predictor:
    axes, size = levels[0].y.ndim - 1, levels[-1].y.shape[1]
    knots, samples, stiffness = (12, size, 1e-3) if axes == 1 else (5, 33, 3e-2)
    centre = monomials(levels[0].x, 2).mean(0)
    free = np.ones((knots,) * axes + (axes,))
    for axis in range(axes == 1):
        np.moveaxis(free[..., axis], axis, 0)[[0, -1]] = 0
    weights = torch.zeros(len(centre), knots**axes, axes, dtype=torch.float64, requires_grad=True)

    def moves(level: Level, n: int) -> torch.Tensor:
        spacing = np.full(len(level.x), levels[0].mesh * (1 / level.mesh - 1 / levels[-1].mesh))
        features = torch.tensor(np.c_[(monomials(level.x, 2) - centre)[:, 1:], spacing])
        line = BSpline.design_matrix(
            np.linspace(0, 1, n), np.r_[0, 0, 0, np.linspace(0, 1, knots - 2), 1, 1, 1], 3
        ).toarray()
        basis = torch.tensor(line if axes == 1 else np.kron(line, line))
        return basis @ torch.einsum(
            "rf,fkd->rkd", features, weights * torch.tensor(free.reshape(-1, axes))
        )

    def aligned(level: Level, fields: Array, n: int) -> torch.Tensor:
        return read_at(torch.tensor(fields), torch.tensor(nodes(n, axes)) + moves(level, n))

    def curved_part(level: Level, fields: torch.Tensor) -> torch.Tensor:
        trend = monomials(level.x, 1)
        return (fields - torch.tensor(trend @ np.linalg.pinv(trend)) @ fields).square().mean()

    def register(blur: float) -> None:
        blurred = [
            (v, gaussian_filter(v.y, (0,) + (blur * v.y.shape[1],) * axes, mode="nearest"))
            for v in levels[:2]
        ]
        unaligned = sum(curved_part(v, torch.tensor(y).flatten(1)) for v, y in blurred)
        optimiser = torch.optim.LBFGS([weights], max_iter=40, line_search_fn="strong_wolfe")

        def loss() -> torch.Tensor:
            optimiser.zero_grad()
            u = moves(levels[0], samples).reshape(-1, *(samples,) * axes, axes)
            bending = sum((u.diff(2, a + 1) * samples**2).square().mean() for a in range(axes))
            folding = sum(
                (-u[..., a].diff(1, a + 1) * samples - 0.7).relu().square().mean()
                for a in range(axes)
            )
            misfit = sum(curved_part(v, aligned(v, y, samples)) for v, y in blurred) / unaligned
            total = (
                (misfit + 1e-4).log()
                + stiffness * bending
                + 30 * folding
                + 1000 * weights[-1].square().mean()
            )
            total.backward()
            return total

        optimiser.step(loss)

    for blur in (0.12, 0.06, 0.03, 0.012, 0):
        register(blur)
    weights.requires_grad_(False)
    shape = (size,) * axes
    model = inner(
        [Level(v.mesh, v.x, aligned(v, v.y, size).numpy().reshape(-1, *shape)) for v in levels]
    )

    def predict(query: Level) -> Array:
        wanted, result = nodes(query.y.shape[1], axes).T, []
        for field, u in zip(
            model(Level(query.mesh, query.x, np.zeros((len(query.x), *shape)))),
            moves(query, size).numpy(),
            strict=True,
        ):
            z = wanted.copy()
            if axes == 1:
                line = np.linspace(0, 1, size)
                z[0] = np.interp(wanted[0], np.maximum.accumulate(line + u[:, 0]), line)
            for _ in range(40 * (axes > 1)):
                z += (
                    wanted
                    - z
                    - [
                        map_coordinates(
                            part.reshape(shape), z * (size - 1), order=1, mode="nearest"
                        )
                        for part in u.T
                    ]
                ) / 2
            result.append(map_coordinates(field, z.clip(0, 1) * (size - 1), mode="nearest"))
        return np.reshape(result, query.y.shape)

    return predict
