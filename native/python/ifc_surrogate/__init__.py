"""Multi-fidelity surrogates of simulation fields, with error bars, at any mesh.

>>> model = train("runs.csv")
>>> field, deviation = model.predict({"load": 2.0, "radius": 0.3}, std=True)
>>> peak = model.quantities("max(T)", [2.0, 0.3])
"""

from . import _core
from ._core import Error
from .datasets import Dataset
from .design import Design
from .model import Mesh, Model, load
from .notices import DataWarning, ExtrapolationWarning
from .running import Study, run
from .studies import plan, suggest, train, validate

__version__ = _core.version
__all__ = [
    "DataWarning",
    "Dataset",
    "Design",
    "Error",
    "ExtrapolationWarning",
    "Mesh",
    "Model",
    "Study",
    "load",
    "plan",
    "run",
    "suggest",
    "train",
    "validate",
]
