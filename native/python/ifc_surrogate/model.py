"""A trained surrogate."""

import json
import os
import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from .arrays import Array
from .datasets import Dataset, Frame, open_dataset
from .meshes import WriteFile, is_mesh, is_vtk, predicted_mesh
from .notebook import LiveView
from .notices import warn_of_data, warn_of_extrapolation
from .queries import axis_titles, query_inputs, query_positions, query_times
from .settings import Result, as_json

Inputs = ArrayLike | Frame | Mapping[str, ArrayLike]
Texts = str | Sequence[str]
KEPT_PREDICTORS = 8


class Mesh(NamedTuple):
    """An unstructured mesh. Cells have VTK's numbers and order."""

    coords: Array
    """(nodes, dimensions). Where values belong to cells, their centres."""
    corners: Array
    """Where values belong to cells, the points that those join; otherwise empty."""
    cell_types: NDArray[np.uint32]
    cell_nodes: NDArray[np.uint32]
    cell_ends: NDArray[np.uint32]


def at_times(predictor: "_core._Predictor", time: Any) -> tuple[int, ...]:
    """Sets any times that are given. Gives the axis of times that its results have, if any."""
    times = query_times(time)
    if times is not None:
        predictor.set_times(np.ascontiguousarray(times))
        return times.shape
    count = predictor.time_count()
    return (count,) if count else ()


class Model:
    """A surrogate from `train` or `load`. It never changes: threads may share it, and it pickles.

    Inputs `x` are one run's numbers or an array (runs, inputs), or either by name in a mapping or a
    data frame. A category is given as its word. Results have a leading axis of runs only if `x`
    has. Every method takes the mesh=, spacing= or fidelity= to predict at, which is by default the
    finest trained.

    A transient's take time= too. A list of times adds an axis after the runs, and one time adds
    none. By default a series is at its own `times`.
    """

    def __init__(self, core: _core.Model) -> None:
        self._core = core
        self.info: Result = json.loads(core.info())
        """What `ifc info --json` prints."""
        self.inputs: tuple[str, ...] = tuple(own["name"] for own in self.info["inputs"])
        self.bounds: tuple[tuple[float, float], ...] = tuple(
            (own["low"], own["high"]) for own in self.info["inputs"]
        )
        """The trained range of each input."""
        self.channels: tuple[str, ...] = tuple(self.info["channels"])
        self.notes: tuple[str, ...] = tuple(self.info["training"]["notes"])
        """What training read, derived, left out and assumed."""
        self.times: tuple[float, ...] = tuple(self.info["times"])
        """Of a series, the finest level's own times. Otherwise empty."""
        axes = axis_titles(self.info["grid"])
        self._names = (
            {"inputs": self.inputs, "channels": self.channels, "axes": axes},
            core.columns(),
        )
        self.categories: dict[str, tuple[str, ...]] = {
            own["name"]: tuple(own["categories"]) for own in self.info["inputs"] if own["values"]
        }
        """The words of each input that is a category."""
        self._words = {
            self.inputs.index(name): partial(core.category_value, self.inputs.index(name))
            for name in self.categories
        }
        self._threads = threading.local()

    @overload
    def predict(self, x: Inputs, *, std: Literal[True], **keys: Any) -> tuple[Array, Array]: ...
    @overload
    def predict(self, x: Inputs, *, std: Literal[False] = ..., **keys: Any) -> Array: ...
    def predict(
        self,
        x: Inputs,
        *,
        std: bool = False,
        shape: Sequence[int] | None = None,
        coords: Any = None,
        derived: bool = False,
        dtype: DTypeLike = np.float64,
        out: Array | None = None,
        time: ArrayLike | None = None,
        **label: Any,
    ) -> Array | tuple[Array, Array]:
        """Fields, ([runs,] [times,] [channels,] grid...), and with `std` their deviations.

        They are on the finest trained grid, or on a regular one of `shape`, or at `coords`: an
        array or a frame of positions, or the points of a PyVista or meshio mesh.
        `derived` adds magnitudes and von Mises values. `out` is an array to fill.
        """
        runs = self._runs(x)
        workspace, each = self._workspace(shape, coords, derived, runs.ndim > 1, time)
        wanted = runs.shape[:-1] + at_times(workspace, time) + each
        if out is not None and out.shape != wanted:
            raise _core.Error(f"out must have the shape {wanted}, but it has {out.shape}")
        values = np.empty(wanted, dtype) if out is None else out
        return self._answer(workspace, runs, label, values, std)

    @overload
    def quantities(
        self, texts: Texts, x: Inputs, *, std: Literal[True], **label: Any
    ) -> tuple[Array, Array]: ...
    @overload
    def quantities(
        self, texts: Texts, x: Inputs, *, std: Literal[False] = ..., **label: Any
    ) -> Array: ...
    def quantities(
        self,
        texts: Texts,
        x: Inputs,
        *,
        std: bool = False,
        time: ArrayLike | None = None,
        **label: Any,
    ) -> Array | tuple[Array, Array]:
        """Formulas such as "max(T)" or "when(max(T) > 350)": ([runs,] [times,] [quantities]).

        Without `time`, there is an axis of times only if one of them changes in time.
        """
        runs = self._runs(x)
        quantities, each = self._quantities(texts, time)
        values = np.empty(runs.shape[:-1] + at_times(quantities, time) + each)
        return self._answer(quantities, runs, label, values, std)

    def jacobian(
        self,
        x: Inputs,
        quantities: Texts | None = None,
        *,
        shape: Sequence[int] | None = None,
        coords: Any = None,
        derived: bool = False,
        time: ArrayLike | None = None,
        **label: Any,
    ) -> Array:
        """The slopes of the field, or of `quantities`: ([runs,] [times,] inputs, ...)."""
        runs = self._runs(x)
        predictor, each = (
            self._workspace(shape, coords, derived, False, time)
            if quantities is None
            else self._quantities(quantities, time)
        )
        slopes = np.empty(runs.shape[:-1] + at_times(predictor, time) + runs.shape[-1:] + each)
        predictor.jacobian(runs, self._core.label(label), slopes)
        return slopes

    def draw(self, x: Inputs, count: int | None = None, **options: Any) -> Array:
        """Fields from the posterior, on the finest trained grid: ([runs,] [times,] count, ...).

        There are 100 unless `count` is given. The other options are seed, derived and time.
        """
        runs = self._runs(x)
        own = {key: options.pop(key, None) for key in ("seed", "derived")}
        times = query_times(
            self.times if (time := options.pop("time", None)) is None and self.times else time
        )
        settings = as_json({"count": count, "time": times, **own})
        count, fields = self._core.draw(runs, self._core.label(options), settings)
        each = self._field_shape(self.info["grid"]["shape"], bool(own["derived"]))
        instants = () if times is None else times.shape
        return np.frombuffer(fields).reshape(*runs.shape[:-1], *instants, count, *each)

    def mesh(self, x: Inputs | None = None) -> Mesh | None:
        """The finest trained mesh, in the shape for one run's inputs. None for a regular grid."""
        grid = self.info["grid"]
        if not grid["unstructured"]:
            return None
        middle = [
            (own["values"] or [(own["low"] + own["high"]) / 2])[0] for own in self.info["inputs"]
        ]
        run = self._runs(middle if x is None else x)
        arrays = self._workspace(None, None, False, False)[0].mesh(run)
        coords, corners = (np.frombuffer(own).reshape(-1, grid["dimensions"]) for own in arrays[:2])
        return Mesh(coords, corners, *(np.frombuffer(own, np.uint32) for own in arrays[2:]))

    def to_pyvista(self, x: Inputs, **keys: Any) -> Any:
        """One run's prediction as a PyVista mesh, with each array's deviations as NAME_std.

        It takes predict's shape, coords, derived, label and one time. If `coords` is a mesh, the
        result is a copy of it with those arrays at its points.
        """
        import pyvista

        given = pyvista.wrap(keys["coords"]) if is_mesh(keys.get("coords")) else None
        return self._as_mesh(pyvista.read, given, x, keys)

    def to_meshio(self, x: Inputs, **keys: Any) -> Any:
        """As to_pyvista, for meshio."""
        import meshio

        coords = keys.get("coords")
        given = coords if is_mesh(coords) and not is_vtk(coords) else None
        return self._as_mesh(meshio.read, given, x, keys)

    def write(self, path: str | os.PathLike[str], x: Inputs, **keys: Any) -> None:
        """Writes one run's prediction as `ifc predict -o` does: a .pvd, .vtu, .vtk, .csv or .npy.

        It takes predict's shape, coords, derived, time and label.
        """
        self._writers(x, keys)[0](os.fspath(path))

    def sensitivity(self, quantity: str = "", **options: Any) -> Result:
        """Sobol indices, ["first"] and ["total"], of a quantity or of the whole field.

        `ranges` narrows the inputs, as in {"load": "5+-2%", "radius": (1, 2)}, and ["spread"] says
        how far the quantity then varies. The other options are where, samples and seed.
        """
        kinds = [kind for kind in ("mesh", "spacing", "fidelity", "label") if kind in options]
        label = self._core.label({kind: options.pop(kind) for kind in kinds})
        settings = as_json({"quantity": quantity, **options})
        return dict(json.loads(self._core.sensitivity(settings, label)))

    def evaluate(self, dataset: Dataset, *, drop_nonfinite: bool = False) -> Result:
        """The errors on known runs, as `ifc eval --json` prints them: see its ["levels"]."""
        truth = open_dataset(dataset, drop_nonfinite, self._names)
        warn_of_data(self._core.column_warnings(truth))
        return dict(json.loads(self._core.evaluate(truth)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file that the command, C++ and JavaScript all read."""
        self._core.write(os.fspath(path))

    def pack(self, **options: Any) -> bytes:
        """A smaller model file for the web. The options are tolerance, channels and surface."""
        return self._core.pack(as_json(options))

    def show(self, quantities: Texts = (), height: int | None = None) -> LiveView:
        """In a notebook, a plot that follows sliders, with any live quantities."""
        texts = [quantities] if isinstance(quantities, str) else quantities
        return LiveView(self.pack(), texts, height or (960 if self.times else 740))

    def _repr_html_(self) -> str:
        return self.show()._repr_html_()

    def __repr__(self) -> str:
        runs = sum(level["runs"] for level in self.info["levels"])
        return f"<ifc_surrogate.Model of {', '.join(self.inputs)}, from {runs} runs>"

    def __reduce__(self) -> tuple[Callable[[bytes], "Model"], tuple[bytes]]:
        return load, (self._core.file(),)

    def _runs(self, x: Any) -> Array:
        return query_inputs(x, self.inputs, self.info["fidelity_kind"], self._words)

    def _as_mesh(
        self, read: Callable[[str], Any], given: Any, x: Inputs, keys: dict[str, Any]
    ) -> Any:
        if self.times and np.size(self.times if keys.get("time") is None else keys["time"]) > 1:
            raise _core.Error("a mesh holds one instant: give one time=, or write() a .pvd")
        return predicted_mesh(read, *self._writers(x, keys), given)

    def _writers(self, x: Inputs, keys: dict[str, Any]) -> tuple[WriteFile, WriteFile]:
        """Of one run's values, and of their deviations."""
        run = self._runs(x)
        if run.size != len(self.inputs) or not self.info["grid"]["shape"]:
            raise _core.Error("a mesh holds the field of one run: give one, to a model of fields")
        shape, derived, time = keys.get("shape"), keys.get("derived", False), keys.get("time")
        if time is not None and not self.times:
            raise _core.Error("time= is for a series of fields: give a history's times as coords")
        points = self._points(keys.pop("coords", None))
        values, deviations = self.predict(run.ravel(), std=True, coords=points, **keys)
        workspace = self._workspace(shape, points, derived, False, time)[0]
        grid = shape if points is None else (len(points),)
        write = partial(self._core.write_fields, workspace, run, grid, points, derived)
        return partial(write, values), partial(write, deviations)

    def _points(self, coords: Any) -> Array | None:
        return None if coords is None else query_positions(coords, self.info["grid"])

    def _answer(
        self, predictor: Any, runs: Array, label: dict[str, Any], values: Array, std: bool
    ) -> Array | tuple[Array, Array]:
        deviations = np.empty_like(values) if std else None
        flags = predictor.predict(runs, self._core.label(label), values, deviations)
        if any(flags):
            warn_of_extrapolation(flags)
        if not values.shape:
            return values[()] if deviations is None else (values[()], deviations[()])
        return values if deviations is None else (values, deviations)

    def _kept(self, key: Hashable, make: Callable[[], Any]) -> Any:
        """Each thread keeps the scratch memory of its last few kinds of query."""
        kept: dict[Any, Any] = self._threads.__dict__
        kept[key] = kept.pop(key, None) or make()
        if len(kept) > KEPT_PREDICTORS:
            del kept[next(iter(kept))]
        return kept[key]

    def _field_shape(self, grid: Sequence[int], derived: bool) -> tuple[int, ...]:
        extra = [own["channel"] + 1 for own in self.info["derived"] if derived]
        channels = max([len(self.channels), *extra])
        return (channels, *grid) if channels else tuple(grid)

    def _workspace(
        self, shape: Sequence[int] | None, coords: Any, derived: bool, many: bool, time: Any = None
    ) -> tuple[_core.Workspace, tuple[int, ...]]:
        if coords is not None and shape is not None:
            raise _core.Error("give either shape or coords")
        is_line = time is not None and not self.times
        if is_line and self.info["time_span"] and (coords is not None or shape is not None):
            raise _core.Error("the only axis of this model is time: give no shape or coords")
        points = self._points(coords)
        grid = (len(points),) if points is not None else None if shape is None else tuple(shape)

        def make() -> tuple[_core.Workspace, tuple[int, ...]]:
            workspace = _core.Workspace(self._core, grid, points, 32 if many else 1, derived)
            own = () if is_line else grid or self.info["grid"]["shape"]
            return workspace, self._field_shape(own, derived)

        key = (grid, None if points is None else points.tobytes(), derived, many, time is None)
        workspace, each = self._kept(key, make)
        return workspace, each

    def _quantities(self, texts: Texts, time: Any) -> tuple[_core.Quantities, tuple[int, ...]]:
        listed = (texts,) if isinstance(texts, str) else tuple(texts)
        quantities = self._kept(
            (listed, time is None), lambda: _core.Quantities(self._core, listed)
        )
        return quantities, () if isinstance(texts, str) else (len(listed),)


def load(source: str | os.PathLike[str] | bytes) -> Model:
    """Reads a model file, or its bytes."""
    if isinstance(source, str | os.PathLike):
        return Model(_core.Model.read(os.fspath(source)))
    return Model(_core.Model(source))
