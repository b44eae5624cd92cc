"""IFC-GPODE with its bases integrated out, in PyTorch: a peer for speed and accuracy.

It is the recipe of `--model gpode-plain` as one would first sketch it: mean prediction only, one
start, and one Runge-Kutta step.
"""

from itertools import pairwise

import numpy as np
import torch
from levels import Array, Level, Predictor, resample

torch.set_default_dtype(torch.float64)

# The fidelity m of some runs, and their three groups of features.
Features = tuple[torch.Tensor, list[torch.Tensor]]


def _network(*sizes: int) -> torch.nn.Sequential:
    layers = []
    for fan_in, fan_out in pairwise(sizes):
        layer = torch.nn.Linear(fan_in, fan_out)
        torch.nn.init.xavier_normal_(layer.weight)
        torch.nn.init.zeros_(layer.bias)
        layers += [layer, torch.nn.Tanh()]
    return torch.nn.Sequential(*layers[:-1])


def _fidelity_kernel(a: torch.Tensor, b: torch.Tensor, theta: torch.Tensor) -> torch.Tensor:
    smooth, length, rough = (12 * torch.tanh(theta / 12)).exp()
    r = (a - b.T).abs()
    return smooth * (1 + r / length) * torch.exp(-r / length) + 0.05 * rough * torch.exp(-r)


def fit(levels: list[Level], rank: int = 20, iterations: int = 300) -> Predictor:
    torch.manual_seed(0)
    finest, counts, p = levels[-1], [len(level.x) for level in levels], levels[0].x.shape[1]
    centre, spread = levels[0].x.mean(0), levels[0].x.std(0) / 0.3
    spread[spread == 0] = 1

    def spacing(mesh: float) -> float:
        return (levels[0].mesh - 1) / (mesh - 1)

    spacings = np.array([spacing(level.mesh) for level in levels])
    fields = [resample(level, finest).reshape(len(level.x), -1) for level in levels]
    power = np.polyfit(
        np.log(spacings), [np.log((y**2).mean()) / 2 for y in fields], 1, w=np.sqrt(counts)
    )[0]
    power = power if abs(power * np.log(spacings[-1])) > np.log(2) else 0.0
    fields = [y / s**power for y, s in zip(fields, spacings, strict=True)]
    variance = sum(len(y) * y.var(0) for y in fields)
    mean = np.vstack(fields).mean(0)
    scale = np.sqrt(variance / variance.mean() + 0.01)
    scale *= ((np.vstack(fields) - mean) / scale).std()
    y = torch.tensor((np.vstack(fields) - mean) / scale)
    gram = y @ y.T / y.shape[1]
    x = torch.tensor((np.vstack([level.x for level in levels]) - centre) / spread)
    level_of = np.repeat(np.arange(len(levels)), counts)
    row_spacing = torch.tensor(spacings[level_of])[:, None]

    beta, phi = _network(p, 40, 40, rank), _network(rank + p + 1, 40, 40, rank)
    phi[-1].weight.data *= 0.1
    weights = [*beta.parameters(), *phi.parameters()]
    theta, relevance, order = (
        torch.zeros(shape, requires_grad=True) for shape in ((3, 3), (2, p), (1,))
    )
    noise = torch.full((len(levels),), -6.0, requires_grad=True)

    def features(x: torch.Tensor, s: torch.Tensor) -> Features:
        q = order.tanh().exp()
        m = (1 - s**q) / (1 - spacings[-1] ** q)
        z = x * relevance[0].exp()

        def rate(t: float, h: torch.Tensor) -> torch.Tensor:
            return m * phi(torch.cat([t * m / 2, h / 2, z], 1))

        h = beta(z)
        k1 = rate(0, h)
        k2 = rate(0.5, h + k1 / 2)
        k3 = rate(0.5, h + k2 / 2)
        h = h + (k1 + 2 * k2 + 2 * k3 + rate(1, h + k3)) / 6
        return m, [torch.ones_like(m), x * relevance[1].exp(), h / rank**0.5]

    def covariance(a: Features, b: Features) -> torch.Tensor:
        return sum(
            _fidelity_kernel(a[0], b[0], t) * (u @ v.T)
            for t, u, v in zip(theta, a[1], b[1], strict=True)
        )

    def noisy(train: Features) -> torch.Tensor:
        k = covariance(train, train)
        return k + torch.diag(1e-6 + 1e-10 * k.diag() + noise.clamp(max=5).exp()[level_of])

    optimiser = torch.optim.LBFGS(
        [*weights, theta, relevance, order, noise],
        max_iter=iterations,
        history_size=30,
        line_search_fn="strong_wolfe",
        tolerance_grad=1e-12,
        tolerance_change=1e-14,
    )

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        factor, failed = torch.linalg.cholesky_ex(noisy(features(x, row_spacing)))
        if failed:
            return torch.tensor(1e3)
        value = (2 * factor.diag().log().sum() + torch.cholesky_solve(gram, factor).trace()) / len(
            x
        )
        value = value + 1e-4 * sum((w * w).sum() for w in weights)
        value.backward()
        return value.detach()

    optimiser.step(loss)
    with torch.no_grad():
        train = features(x, row_spacing)
        coefficients = torch.linalg.solve(noisy(train), y)

    @torch.no_grad()
    def predict(query: Level) -> Array:
        s = spacing(query.mesh)
        at = features(torch.tensor((query.x - centre) / spread), torch.full((len(query.x), 1), s))
        flat = ((covariance(at, train) @ coefficients).numpy() * scale + mean) * s**power
        return resample(
            Level(finest.mesh, query.x, flat.reshape(-1, *finest.y.shape[1:]), finest.coords), query
        )

    return predict
