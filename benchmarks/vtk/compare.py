"""Has the vtk library write files, and compares what the ifc command reads with what vtk does.

Usage: compare.py IFC [GROUP...]

It needs NumPy and vtk, as from `micromamba create -n vtk -c conda-forge vtk`. Two
copies of a file are a study whose every prediction is that file, so any release can be compared.

The values must be vtk's, at the same places, and our cells must fill each of vtk's. An integral
must be that of vtkIntegrateAttributes where that filter is exact: for cell values or a linear
field, on linear cells. Elsewhere it cuts cells into linear simplices, so the integral is instead
that of vtk's own shape functions, by Gauss's rule.
"""

import functools
import itertools
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from samples import Array, Encoding, Sample, centres_of, points_of, samples, write
from vtkmodules import vtkCommonCore as core
from vtkmodules import vtkCommonDataModel as model
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkExtractCells, vtkRemoveUnusedPoints
from vtkmodules.vtkFiltersGeneral import vtkImageDataToPointSet
from vtkmodules.vtkFiltersParallel import vtkIntegrateAttributes
from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter
from vtkmodules.vtkIOLegacy import vtkDataSetReader
from vtkmodules.vtkIOXML import vtkXMLGenericDataObjectReader

TOLERANCE = 2e-5
"""Legacy text has six digits."""

SAME, REFUSED, DAMAGED, WRONG = VERDICTS = (
    "As vtk",
    "Refused by name",
    "Called damaged",
    "Wrong, or refused obscurely",
)
NAMED_REFUSALS = ("not supported", "is compressed by", "several pieces", "for its vertices only")

BOXES = {3, 8, 9, 11, 12, 14, 21, 23, 25, 27, 28, 29, 33, 68, 70, 72, 75, 77, 79}
TRIANGULAR = {5, 13, 22, 26, 32, 34, 69, 73, 76, 80}
TETRAHEDRAL = {10, 24, 71, 78}
"""The types whose shape functions are integrated, by their reference cells."""


def read(path: Path) -> Any:
    reader = vtkDataSetReader() if path.suffix == ".vtk" else vtkXMLGenericDataObjectReader()
    reader.SetFileName(str(path))
    reader.Update()
    return reader.GetOutput()


def visible_part(data: Any) -> Any:
    hidden_points, ghosts = data.GetPointGhostArray(), data.GetCellGhostArray()
    ids, kept = core.vtkIdList(), core.vtkIdList()
    for cell in range(data.GetNumberOfCells()):
        data.GetCellPoints(cell, ids)
        points = (ids.GetId(i) for i in range(ids.GetNumberOfIds()))
        if ghosts is not None and ghosts.GetValue(cell) & (1 | 32):
            continue
        if hidden_points is None or not any(hidden_points.GetValue(i) & 2 for i in points):
            kept.InsertNextId(cell)
    extract = vtkExtractCells()
    extract.SetInputData(data)
    extract.SetCellList(kept)
    extract.Update()
    return extract.GetOutput()


def filtered(kind: Any, data: Any) -> Any:
    step = kind()
    step.SetInputData(data)
    step.Update()
    return step.GetOutput()


def cell_sizes(data: Any) -> Array:
    sizes = filtered(vtkCellSizeFilter, data).GetCellData()
    return np.abs(sum(vtk_to_numpy(sizes.GetArray(name)) for name in ("Length", "Area", "Volume")))


def columns(array: Any) -> Array:
    return np.array([array.GetTuple(i) for i in range(array.GetNumberOfTuples())])


@functools.cache
def gauss_rule(kind: int, axes: int) -> list[tuple[Array, float]]:
    positions, weights = np.polynomial.legendre.leggauss(3)
    rule = []
    for choice in itertools.product(
        zip((positions + 1) / 2, weights / 2, strict=True), repeat=axes
    ):
        place, weight = np.zeros(3), 1.0
        for k, (position, share) in enumerate(choice):
            narrows = kind in TETRAHEDRAL or (kind in TRIANGULAR and k == 1)
            room = 1 - place.sum() if narrows else 1.0
            place[k], weight = room * position, weight * room * share
        rule.append((place, weight))
    return rule


def shape_functions(cell: Any, place: Array) -> Array:
    values = [0.0] * cell.GetNumberOfPoints()
    cell.InterpolateFunctions(place, values)
    return np.array(values)


def gauss_weights(data: Any, at_cells: bool) -> Array:
    """For each point the integral of its shape function, or for each cell its size."""
    points, tables = points_of(data), {}
    weights = np.zeros(data.GetNumberOfCells() if at_cells else len(points))
    for index in range(data.GetNumberOfCells()):
        cell, kind = data.GetCell(index), data.GetCellType(index)
        ids = [cell.GetPointId(i) for i in range(cell.GetNumberOfPoints())]
        if kind not in tables:
            steps = 1e-4 * np.eye(3)[: cell.GetCellDimension()]
            places, shares = zip(*gauss_rule(kind, len(steps)), strict=True)
            values = np.array([shape_functions(cell, place) for place in places])
            ahead, behind = (
                np.array([[shape_functions(cell, at + step) for step in side] for at in places])
                for side in (steps, -steps)
            )
            tables[kind] = np.array(shares), values, (ahead - behind) / 2e-4
        share, functions, slopes = tables[kind]
        tangents = slopes @ points[ids]
        own = share * np.sqrt(np.linalg.det(tangents @ tangents.transpose(0, 2, 1))) @ functions
        np.add.at(weights, [index] * len(ids) if at_cells else ids, own)
    return weights


class Reference:
    """What vtk makes of a file."""

    def __init__(self, data: Any) -> None:
        # A voxel could not be turned.
        if data.IsA("vtkImageData") and not data.GetDirectionMatrix().IsIdentity():
            data = filtered(vtkImageDataToPointSet, data)
        self.data = visible_part(data)
        self.at_cells = self.data.GetPointData().GetArray("L") is None
        self.arrays = self.data.GetCellData() if self.at_cells else self.data.GetPointData()

    def integrals(self, names: tuple[str, ...]) -> dict[str, float]:
        cell, kind = self.data.GetCell(0), self.data.GetCellType(0)
        if cell.GetCellDimension() == 0:
            return {}
        exact = ["L", "T"] if self.at_cells else ["L"]
        found: dict[str, Any] = {}
        if kind in BOXES | TRIANGULAR | TETRAHEDRAL:
            # Our quadratic pyramid holds every quadratic field, and vtk's does not.
            fields = exact if kind == model.VTK_QUADRATIC_PYRAMID else ["L", "T"]
            weights = gauss_weights(self.data, self.at_cells)
            found = {name: weights @ columns(self.arrays.GetArray(name))[:, 0] for name in fields}
        if not found or kind <= model.VTK_PYRAMID:
            sums = filtered(vtkIntegrateAttributes, self.data)
            totals = sums.GetCellData() if self.at_cells else sums.GetPointData()
            found |= {name: totals.GetArray(name).GetValue(0) for name in exact}
        return {name: total for name, total in found.items() if name in names}

    def cells_holding(self, places: Array) -> list[int]:
        """Those of the samples that are cut up lie far apart, so the nearest centre tells."""
        gaps = np.linalg.norm(places[:, None] - centres_of(self.data), axis=2)
        return list(gaps.argmin(axis=1))


def agree(ours: Any, theirs: Any) -> bool:
    return bool(np.abs(ours - theirs).max() <= TOLERANCE * np.abs(theirs).max())


def our_columns(arrays: Any, name: str, theirs: Any) -> Array:
    """The array's components in vtk's order, whether they were written together or apart."""
    width = theirs.GetNumberOfComponents()
    names = [theirs.GetComponentName(i) or str(i) for i in range(width)]
    together = arrays.GetArray(name)
    if together is None:
        return np.hstack([columns(arrays.GetArray(f"{name}_{ending}")) for ending in names])
    usual = {3: ["X", "Y", "Z"], 6: ["XX", "YY", "ZZ", "XY", "YZ", "XZ"]}.get(width, [])
    order = [usual.index(own) for own in names] if set(names) == set(usual) else range(width)
    return columns(together)[:, order]


def difference(ours: Any, reference: Reference, names: tuple[str, ...]) -> str:
    """The first thing in which our mesh and values are not vtk's."""
    theirs = reference.data
    points = points_of(theirs)
    # The node that a polyhedron gains is in none of the cells that we write.
    ours = filtered(vtkRemoveUnusedPoints, ours) if ours.IsA("vtkUnstructuredGrid") else ours
    owners = reference.cells_holding(centres_of(ours))
    gaps = np.linalg.norm(points_of(ours)[:, None] - points, axis=2)
    is_cloud = ours.GetCellType(0) == model.VTK_VERTEX
    arrays = ours.GetCellData() if reference.at_cells and not is_cloud else ours.GetPointData()
    near = TOLERANCE * np.abs(points).max()
    if not (reference.at_cells and is_cloud) and gaps.min(axis=1).max() > near:
        return "places"
    rows = owners if reference.at_cells else gaps.argmin(axis=1)
    for name in names:
        array = reference.arrays.GetArray(name)
        if not agree(our_columns(arrays, name, array), columns(array)[rows]):
            return f"values of {name}"
    if gaps.min(axis=0).max() > near:
        return "nodes"
    sizes = cell_sizes(theirs)
    return "" if agree(np.bincount(owners, cell_sizes(ours), len(sizes)), sizes) else "cells"


def judge(ifc: str, sample: Sample, path: Path, reference: Reference) -> tuple[str, str]:
    folder = path.parent

    def run(*arguments: str) -> str:
        done = subprocess.run([ifc, *arguments], cwd=folder, capture_output=True, text=True)
        if done.returncode != 0:
            raise ValueError(done.stderr.strip())
        return done.stdout

    shutil.copy(path, folder / f"b{path.suffix}")
    (folder / "runs.csv").write_text(f"a,mesh,file\n0,1,{path.name}\n1,1,b{path.suffix}\n")
    (folder / "dataset.json").write_text(
        json.dumps({"runs": "runs.csv", "channels": sample.arrays})
    )
    query = ("predict", "m.safetensors", "--at", "0.5")
    try:
        run("train", "dataset.json", "-o", "m.safetensors", "--fast", "--threads", "1")
        run(*query, "-o", "out.vtu")
        fault = difference(read(folder / "out.vtu"), reference, sample.arrays)
        integrals = {} if fault else reference.integrals(sample.arrays)
        if integrals:
            run(*query, "-o", "q.npy", *(f"--quantity=integral({name})" for name in integrals))
        for index, (name, total) in enumerate(integrals.items()):
            if not agree(ours := np.load(folder / "q.npy").ravel()[index], total):
                fault = f"integral of {name}: {ours:.6g} for {total:.6g}"
    except AttributeError:
        return WRONG, "an array is missing"
    except ValueError as refusal:
        text = str(refusal)
        if "damaged" in text or "cut short" in text:
            return DAMAGED, text
        return (REFUSED if any(words in text for words in NAMED_REFUSALS) else WRONG), text
    return (WRONG if fault else SAME), fault


def misreads(sample: Sample, encoding: Encoding) -> bool:
    """Whether vtk reads back something else than it wrote, so that what it wrote is compared.

    From version 4.2 it exchanges two nodes of a Lagrange hexahedron, and of a lattice's pieces it
    lets the later ones' ghosts replace the cells of the earlier.
    """
    if sample.pieces > 1:
        return hasattr(sample.data, "GetExtent")
    return encoding.legacy == 42 and sample.data.GetCellType(0) == model.VTK_LAGRANGE_HEXAHEDRON


def main() -> int:
    core.vtkObject.GlobalWarningDisplayOff()
    ifc, groups = str(Path(sys.argv[1]).resolve()), sys.argv[2:]
    counts: dict[str, Counter[str]] = {}
    for sample in samples():
        if groups and sample.group not in groups:
            continue
        said = {SAME}
        for encoding in sample.encodings:
            with tempfile.TemporaryDirectory() as folder:
                path = write(sample, encoding, Path(folder))
                reference = Reference(sample.data if misreads(sample, encoding) else read(path))
                verdict, detail = judge(ifc, sample, path, reference)
            counts.setdefault(sample.group, Counter())[verdict] += 1
            if verdict not in said:
                print(f"{verdict}: {sample.name}, {encoding}: {detail}", file=sys.stderr)
            said.add(verdict)
    counts["All"] = sum(counts.values(), Counter())
    print(f"| vtk {core.vtkVersion.GetVTKVersion()} | Files | {' | '.join(VERDICTS)} |")
    print("|---" + "|---:" * (1 + len(VERDICTS)) + "|")
    for group, own in counts.items():
        print(f"| {group} | {own.total()} | {' | '.join(str(own[name]) for name in VERDICTS)} |")
    return 1 if counts["All"][DAMAGED] + counts["All"][WRONG] > 0 else 0


if __name__ == "__main__":
    sys.exit(main())
