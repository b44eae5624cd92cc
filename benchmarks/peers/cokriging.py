"""Recursive co-kriging of whole fields: what an engineer would use instead of IFC.

Each level is rho times the level below plus a GP whose hyperparameters all nodes share.
It knows only the training meshes, so it answers every query with the finest one.
"""

from collections.abc import Callable

import numpy as np
from levels import Array, Level, Predictor, resample
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize

Regressor = Callable[[Array], Array]


def _gaussian_process(x: Array, y: Array) -> Regressor:
    n, p = x.shape
    mean = y.mean(0)
    y = y - mean
    gram = y @ y.T
    gram /= gram.trace() + 1e-300
    gaps = (x[:, None] - x) ** 2

    def evidence(theta: Array) -> tuple[float, Array]:
        rates, nugget = np.exp(theta[:p]), np.exp(theta[p])
        k = np.exp(-gaps @ rates)
        factor = cho_factor(k + nugget * np.eye(n))
        inverse = cho_solve(factor, np.eye(n))
        misfit = np.sum(inverse * gram) + 1e-300
        slope = (inverse - n * inverse @ gram @ inverse / misfit) / 2
        gradient = np.append(-np.tensordot(slope * k, gaps) * rates, slope.trace() * nugget)
        return np.log(factor[0].diagonal()).sum() + n / 2 * np.log(misfit), gradient

    bounds = [(-9, 7)] * p + [(-20, 0)]
    theta = minimize(
        evidence, np.append(np.full(p, -2.5), -10), jac=True, method="L-BFGS-B", bounds=bounds
    ).x
    rates = np.exp(theta[:p])
    weights = np.linalg.solve(np.exp(-gaps @ rates) + np.exp(theta[p]) * np.eye(n), y)
    return lambda z: np.exp(-((z[:, None] - x) ** 2) @ rates) @ weights + mean


def fit(levels: list[Level]) -> Predictor:
    finest = levels[-1]
    centre, spread = levels[0].x.mean(0), levels[0].x.std(0)
    spread[spread == 0] = 1
    stages: list[tuple[float, Regressor]] = []

    def chain(z: Array) -> Array:
        y = np.zeros((len(z), finest.y[0].size))
        for rho, correction in stages:
            y = rho * y + correction(z)
        return y

    for level in levels:
        z = (level.x - centre) / spread
        y, below = resample(level, finest).reshape(len(z), -1), chain(z)
        rho = np.sum(below * y) / np.sum(below**2) if stages else 0.0
        stages.append((rho, _gaussian_process(z, y - rho * below)))

    def predict(query: Level) -> Array:
        y = chain((query.x - centre) / spread).reshape(-1, *finest.y.shape[1:])
        return resample(Level(finest.mesh, query.x, y, finest.coords), query)

    return predict
