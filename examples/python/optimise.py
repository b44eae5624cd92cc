"""Finds the elliptical hole of a given area that leaves a plate with the least peak stress.

Usage: optimise.py DATASET, whose inputs are the half-axes a and b and the tractions sx and sy.
"""

import sys

import ifc_surrogate as ifc
import numpy as np
from scipy.optimize import minimize_scalar

PEAK = "max(von_mises)"
AREA = 100  # a b


def design(a: float) -> dict[str, float]:
    return {"a": a, "b": AREA / a, "sx": 100, "sy": 50}


def main() -> None:
    model = ifc.train(sys.argv[1])
    ranges = dict(zip(model.inputs, model.bounds, strict=True))
    (a_low, a_high), (b_low, b_high) = ranges["a"], ranges["b"]
    bounds = max(a_low, AREA / b_high), min(a_high, AREA / b_low)
    # A peak has a kink where it moves from place to place, so this search uses no slopes.
    best = minimize_scalar(lambda a: model.quantities(PEAK, design(a)), bounds=bounds)
    peak, deviation = model.quantities(PEAK, design(best.x), std=True)
    print(f"a = {best.x:.2f}, b = {AREA / best.x:.2f}")
    print(f"peak stress = {peak:.1f} +- {np.multiply(1.96, deviation):.1f} (95%)")


if __name__ == "__main__":
    main()
