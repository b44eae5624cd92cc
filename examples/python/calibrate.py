"""Finds a cooling fin's conductivity and heat load from three thermometers.

It plans a study, runs a solver on it, and fits the inputs with the model's own slopes.
"""

import ifc_surrogate as ifc
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import solve_banded
from scipy.optimize import least_squares

Array = NDArray[np.float64]
PLACES = (0.1, 0.5, 0.9)
NOISE = 0.02  # Of a thermometer.


def solve(x: ArrayLike, nodes: int) -> Array:
    """k T'' = 4 T on [0, 1], with the load flowing in at 0 and the tip insulated."""
    conductivity, load = np.asarray(x)
    h = 1 / (nodes - 1)
    bands = np.outer([-1, 2 + 4 * h * h / conductivity, -1], np.ones(nodes))
    bands[0, 1] = bands[2, -2] = -2
    return solve_banded((1, 1), bands, np.eye(nodes)[0] * 2 * h * load / conductivity)


def main() -> None:
    meshes = [9, 17, 65]
    ranges = {"conductivity": (0.5, 3), "load": (10, 50)}
    runs = ifc.plan(ranges, mesh=meshes, runs=[24, 10, 4])["runs"]
    inputs = {mesh: [run["x"] for run in runs if run["label"] == mesh] for mesh in meshes}
    levels = [{"mesh": n, "x": x, "y": [solve(own, n) for own in x]} for n, x in inputs.items()]
    model = ifc.train({"levels": levels, "inputs": list(ranges)})

    # Stand-ins for measurements, from a conductivity of 1.7 and a load of 32.
    readings = np.interp(PLACES, np.linspace(0, 1, 201), solve([1.7, 32], 201))
    readings += NOISE * np.random.default_rng(0).standard_normal(len(PLACES))

    probes = [f"probe({place})" for place in PLACES]
    fit = least_squares(
        lambda x: model.quantities(probes, x) - readings,
        np.mean(model.bounds, 1),
        lambda x: model.jacobian(x, probes).T,
        np.transpose(model.bounds),
    )
    # The model's own error at the probes counts beside the thermometers'.
    _, deviations = model.quantities(probes, fit.x, std=True)
    weighted = fit.jac / np.hypot(NOISE, deviations)[:, None]
    reach = 1.96 * np.sqrt(np.diag(np.linalg.inv(weighted.T @ weighted)))
    for name, value, margin in zip(model.inputs, fit.x, reach, strict=True):
        print(f"{name} = {value:.3f} +- {margin:.3f} (95%)")


if __name__ == "__main__":
    main()
