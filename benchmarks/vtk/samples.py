"""Datasets of every kind, scalar type and cell type, and the encodings that vtk writes them in."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from vtkmodules import vtkCommonCore as core
from vtkmodules import vtkCommonDataModel as model
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.util.vtkAlgorithm import VTKPythonAlgorithmBase
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline
from vtkmodules.vtkFiltersCore import vtkAppendFilter
from vtkmodules.vtkFiltersParallel import vtkExtractPolyDataPiece, vtkExtractUnstructuredGridPiece
from vtkmodules.vtkFiltersSources import vtkCellTypeSource, vtkSphereSource
from vtkmodules.vtkIOLegacy import vtkDataSetWriter, vtkStructuredPointsWriter
from vtkmodules.vtkIOXML import vtkXMLDataObjectWriter

Array = NDArray[np.float64]
SHEAR = np.array([[1.0, 0.3, 0.2], [-0.2, 0.9, 0.3], [0.1, -0.3, 1.2]])
EXTENT = (1, 6, -2, 2, 3, 6)


@dataclass(frozen=True)
class Encoding:
    mode: str
    """Ascii or Binary; for XML also Raw or Base64, which are appended."""
    legacy: int = 0
    """The version, 42 or 51; 0 for XML."""
    header: int = 32
    order: str = "LittleEndian"
    compressor: str = "None"


LEGACY = [Encoding(mode, version) for mode in ("Ascii", "Binary") for version in (42, 51)]
XML = [Encoding("Ascii")] + [
    Encoding(mode, 0, header, order, compressor)
    for mode, header, order, compressor in itertools.product(
        ("Binary", "Raw", "Base64"),
        (32, 64),
        ("LittleEndian", "BigEndian"),
        ("None", "ZLib", "LZ4", "LZMA"),
    )
]
COMMON = [
    *LEGACY,
    Encoding("Ascii"),
    Encoding("Binary", header=64),
    Encoding("Raw", order="BigEndian", compressor="ZLib"),
]


@dataclass
class Sample:
    group: str
    name: str
    data: Any
    encodings: list[Encoding] = field(default_factory=lambda: COMMON)
    arrays: tuple[str, ...] = ("L", "T")
    """Those to compare. L is linear in the position, and T is no polynomial."""
    pieces: int = 1
    writes_extent: bool = False


def points_of(data: Any) -> Array:
    return np.array([data.GetPoint(i) for i in range(data.GetNumberOfPoints())])


def centres_of(data: Any) -> Array:
    points, ids, centres = points_of(data), core.vtkIdList(), []
    for cell in range(data.GetNumberOfCells()):
        data.GetCellPoints(cell, ids)
        own = [ids.GetId(i) for i in range(ids.GetNumberOfIds())]
        centres.append(points[own].mean(axis=0) if own else np.zeros(3))
    return np.array(centres)


def set_points(data: Any, positions: Array) -> None:
    points = core.vtkPoints()
    points.SetData(numpy_to_vtk(positions, deep=True))
    data.SetPoints(points)


def add(attributes: Any, name: str, values: NDArray[Any]) -> Any:
    array = numpy_to_vtk(np.ascontiguousarray(values), deep=True)
    array.SetName(name)
    attributes.AddArray(array)
    return array


def with_values(data: Any, at_cells: bool = False) -> Any:
    data.GetPointData().Initialize()
    where = centres_of(data) if at_cells else points_of(data)
    attributes = data.GetCellData() if at_cells else data.GetPointData()
    add(attributes, "L", 30 + where @ [1, 2, -0.5])
    add(attributes, "T", (3 + np.sin(where @ [2, 1, 1.5])).astype(np.float32))
    return data


def image(extent: tuple[int, ...] = EXTENT) -> Any:
    data = model.vtkImageData()
    data.SetExtent(extent)
    data.SetOrigin(1, -2, 0.5)
    data.SetSpacing(0.5, 0.25, 0.75)
    return data


def rectilinear() -> Any:
    data = model.vtkRectilinearGrid()
    data.SetExtent(EXTENT)
    for axis, low, high in zip("XYZ", EXTENT[::2], EXTENT[1::2], strict=True):
        ticks = 1.3 ** np.arange(low, high + 1.0)
        getattr(data, f"Set{axis}Coordinates")(numpy_to_vtk(ticks, deep=True))
    return data


def structured() -> Any:
    data = model.vtkStructuredGrid()
    data.SetExtent(EXTENT)
    set_points(data, points_of(rectilinear()) @ SHEAR)
    return data


def poly_data() -> Any:
    source = vtkSphereSource()
    source.Update()
    return source.GetOutput()


def unstructured() -> Any:
    merge = vtkAppendFilter()
    merge.AddInputData(structured())
    merge.Update()
    return merge.GetOutput()


KINDS: list[Callable[[], Any]] = [image, rectilinear, structured, poly_data, unstructured]


def generated_cells(kind: int, order: int, complete: bool = False) -> Any:
    source = vtkCellTypeSource()
    source.SetCellType(kind)
    source.SetCellOrder(order)
    source.SetCompleteQuadraticSimplicialElements(complete)
    source.SetBlocksDimensions(2, 1, 1)
    source.Update()
    data = source.GetOutput()
    set_points(data, points_of(data) @ SHEAR)
    return with_values(data)


def reference_nodes(kind: int) -> Array:
    turn = np.linspace(0, 2 * np.pi, 5, endpoint=False)
    pentagon = np.c_[np.cos(turn), np.sin(turn), 0 * turn]
    zigzag = np.array([[i / 2, i % 2, 0] for i in range(5)])
    free = {
        model.VTK_POLY_VERTEX: zigzag,
        model.VTK_POLY_LINE: zigzag,
        model.VTK_TRIANGLE_STRIP: zigzag,
        model.VTK_POLYGON: pentagon,
        model.VTK_QUADRATIC_POLYGON: np.r_[pentagon, 0.55 * (pentagon + np.roll(pentagon, -1, 0))],
        model.VTK_CONVEX_POINT_SET: np.r_[pentagon, [[0, 0, 1]]],
    }
    if kind in free:
        return np.asarray(free[kind], dtype=float)
    cell = model.vtkGenericCell()
    cell.SetCellType(kind)
    nodes = np.reshape(cell.GetParametricCoords(), (-1, 3))
    if kind in (model.VTK_PYRAMID, model.VTK_QUADRATIC_PYRAMID):
        nodes[:, :2] *= 1 - nodes[:, 2:]
    return nodes


def two_cells(kind: int) -> Any:
    nodes = reference_nodes(kind)
    # A pixel and a voxel keep to the axes.
    turn = np.eye(3) if kind in (model.VTK_PIXEL, model.VTK_VOXEL) else SHEAR
    data = model.vtkUnstructuredGrid()
    set_points(data, np.r_[nodes, 1.5 * nodes + [4, 3, 2]] @ turn)
    for first in (0, len(nodes)):
        data.InsertNextCell(kind, len(nodes), range(first, first + len(nodes)))
    return data


def prisms() -> Any:
    """A hexagonal prism as a polyhedron, a hexahedron, and a pentagonal prism as a polyhedron."""
    data, points = model.vtkUnstructuredGrid(), np.zeros((0, 3))
    for sides in (6, 4, 5):
        turn = np.linspace(0, 2 * np.pi, sides, endpoint=False)
        base = np.c_[np.cos(turn) + 4 * sides, np.sin(turn), 0 * turn]
        low = len(points) + np.arange(sides)
        high = low + sides
        points = np.r_[points, base, base + [0, 0, 1]]
        faces = [low[::-1], high, *np.c_[low, np.roll(low, -1), np.roll(high, -1), high]]
        stream = [len(faces), *(number for face in faces for number in (len(face), *face))]
        ids = core.vtkIdList()
        for number in [*low, *high] if sides == 4 else stream:
            ids.InsertNextId(number)
        data.InsertNextCell(model.VTK_HEXAHEDRON if sides == 4 else model.VTK_POLYHEDRON, ids)
    set_points(data, points @ SHEAR)
    return data


def cell_types() -> Iterator[Sample]:
    def sample(kind: int, data: Any, variant: str = "") -> Sample:
        return Sample("Cell types", f"type {kind}{variant}", data)

    for kind in [*range(1, 17), *range(21, 38), model.VTK_CONVEX_POINT_SET]:
        yield sample(kind, with_values(two_cells(kind)))
        yield sample(kind, with_values(two_cells(kind), True), " at cells")
    yield sample(model.VTK_POLYHEDRON, generated_cells(model.VTK_POLYHEDRON, 1))
    yield sample(model.VTK_POLYHEDRON, with_values(prisms()), ", prisms")
    yield sample(model.VTK_POLYHEDRON, with_values(prisms(), True), ", prisms at cells")
    for kind, order in itertools.product([*range(68, 74), *range(75, 81)], (1, 2, 3)):
        yield sample(kind, generated_cells(kind, order), f" of order {order}")
    for kind in (69, 71, 73):
        yield sample(kind, generated_cells(kind, 2, True), ", complete")


def scalar_types() -> Iterator[Sample]:
    wholes = ("Char", "Short", "Int", "Long", "LongLong")
    names = ["Float", "Double", "SignedChar", "IdType", "Bit", *wholes]
    for name in names + [f"Unsigned{whole}" for whole in wholes]:
        data = with_values(unstructured())
        array = getattr(core, f"vtk{name}Array")()
        array.SetName("N")
        low, high = array.GetDataTypeMin(), array.GetDataTypeMax()
        # The legacy format holds identifiers in 32 bits.
        most = 2e9 if name == "IdType" else 1e18
        values = np.linspace(max(low, -most), min(high, most), data.GetNumberOfPoints())
        for value in np.random.default_rng(0).permutation(values.round()):
            array.InsertNextTuple1(value)
        data.GetPointData().AddArray(array)
        yield Sample("Scalar types", name, data, arrays=("L", "N"))
    for kind in (core.vtkStringArray, core.vtkVariantArray):
        data, array = unstructured(), kind()
        array.SetName("label")
        for i in range(data.GetNumberOfPoints()):
            array.InsertNextValue("a b\n" * (i % 40 + (kind is core.vtkVariantArray)))
        with_values(data).GetPointData().AddArray(array)
        add(data.GetPointData(), "N", points_of(data)[:, 0])
        # The XML writer has no variants.
        encodings = COMMON if kind is core.vtkStringArray else LEGACY
        yield Sample("Scalar types", kind.__name__, data, encodings, ("L", "N"))


def attributes() -> Iterator[Sample]:
    roles = {"Scalars": 2, "Vectors": 3, "Normals": 3, "TCoords": 2, "Tensors": 9}
    for role, width in [*roles.items(), ("Tensors", 6)]:
        data = with_values(unstructured())
        values = 2 + np.sin(points_of(data)[:, :1] + np.arange(width))
        getattr(data.GetPointData(), f"Set{role}")(add(data.GetPointData(), "N", values))
        yield Sample("Attributes", f"{role} of {width}", data, arrays=("L", "N"))
    data = with_values(image())
    shades = np.arange(data.GetNumberOfPoints(), dtype=np.uint8)
    data.GetPointData().SetScalars(add(data.GetPointData(), "N", shades))
    yield Sample("Attributes", "colours", data, arrays=("L", "N"))
    for names in (("", "the middle", ""), ("Z", "X", "Y"), ("XX", "XY", "XZ", "YY", "YZ", "ZZ")):
        data = with_values(unstructured())
        array = add(data.GetPointData(), "N", points_of(data)[:, :1] + np.arange(len(names)))
        array.GetRange(-1)  # Which the file then holds.
        for index, name in enumerate(names):
            if name:
                array.SetComponentName(index, name)
        yield Sample("Attributes", f"components {names}", data, arrays=("L", "N"))
    data = with_values(unstructured())
    add(data.GetPointData(), "other", 5 + points_of(data)[:, 1]).SetName("T")
    yield Sample("Attributes", "two arrays of one name", data)


def places() -> Iterator[Sample]:
    turned = image()
    turned.SetDirectionMatrix(0, -1, 0, 1, 0, 0, 0, 0, 1)
    # The legacy format has no direction.
    yield Sample("Places", "turned image", with_values(turned), COMMON[len(LEGACY) :])
    yield Sample("Places", "EXTENT", with_values(image()), LEGACY, writes_extent=True)
    for axis, at_cells in itertools.product(range(3), (False, True)):
        extent = (*EXTENT[: 2 * axis], 3, 3, *EXTENT[2 * axis + 2 :])
        yield Sample("Places", f"slice across {axis}", with_values(image(extent), at_cells))


def ghosts() -> Iterator[Sample]:
    for kind, (of_cells, flag) in itertools.product(KINDS, ((True, 1), (True, 32), (False, 2))):
        data = with_values(kind(), of_cells)
        rows = data.GetNumberOfCells() if of_cells else data.GetNumberOfPoints()
        flags = np.where(np.arange(rows) % 23 == 3, flag, 0).astype(np.uint8)
        add(data.GetCellData() if of_cells else data.GetPointData(), "vtkGhostType", flags)
        yield Sample("Ghosts", f"{kind.__name__} with flag {flag}", data)


def samples() -> Iterator[Sample]:
    for kind, at_cells in itertools.product(KINDS, (False, True)):
        name = kind.__name__ + (" at cells" if at_cells else "")
        yield Sample("Encodings", name, with_values(kind(), at_cells), LEGACY + XML)
        encodings = COMMON[len(LEGACY) :] if at_cells else XML
        yield Sample("Pieces", name, with_values(kind(), at_cells), encodings, pieces=3)
    for group in (scalar_types, cell_types, attributes, places, ghosts):
        yield from group()


class LatticePieces(VTKPythonAlgorithmBase):
    """Hands a writer the part of a lattice that it asks for."""

    def __init__(self, data: Any) -> None:
        super().__init__(nInputPorts=0, outputType=data.GetClassName())
        self.whole = data

    def RequestInformation(self, request: Any, inputs: Any, outputs: Any) -> int:
        port = outputs.GetInformationObject(0)
        port.Set(vtkStreamingDemandDrivenPipeline.WHOLE_EXTENT(), self.whole.GetExtent(), 6)
        port.Set(self.CAN_PRODUCE_SUB_EXTENT(), 1)
        if self.whole.IsA("vtkImageData"):
            self.whole.CopyInformationToPipeline(port)
        return 1

    def RequestData(self, request: Any, inputs: Any, outputs: Any) -> int:
        port = outputs.GetInformationObject(0)
        piece = model.vtkDataSet.GetData(port)
        piece.DeepCopy(self.whole)
        piece.Crop(port.Get(vtkStreamingDemandDrivenPipeline.UPDATE_EXTENT()))
        return 1


def piece_source(data: Any) -> Any:
    if hasattr(data, "GetExtent"):
        return LatticePieces(data)
    is_poly_data = data.IsA("vtkPolyData")
    source = vtkExtractPolyDataPiece() if is_poly_data else vtkExtractUnstructuredGridPiece()
    source.SetInputData(data)
    return source


def write(sample: Sample, encoding: Encoding, folder: Path) -> Path:
    if encoding.legacy:
        writer = vtkStructuredPointsWriter() if sample.writes_extent else vtkDataSetWriter()
        if sample.writes_extent:
            writer.WriteExtentOn()
        writer.SetFileVersion(encoding.legacy)
        writer.SetFileType(2 if encoding.mode == "Binary" else 1)
        path = folder / "a.vtk"
    else:
        writer = vtkXMLDataObjectWriter.NewWriter(sample.data.GetDataObjectType())
        writer.SetDataMode({"Ascii": 0, "Binary": 1}.get(encoding.mode, 2))
        writer.SetEncodeAppendedData(encoding.mode == "Base64")
        writer.SetHeaderType(encoding.header)
        getattr(writer, f"SetByteOrderTo{encoding.order}")()
        getattr(writer, f"SetCompressorTypeTo{encoding.compressor}")()
        writer.SetBlockSize(256)  # So that small arrays have several blocks.
        writer.SetNumberOfPieces(sample.pieces)
        path = folder / f"a.{writer.GetDefaultFileExtension()}"
    if sample.pieces > 1:
        source = piece_source(sample.data)
        writer.SetInputConnection(source.GetOutputPort())
        writer.SetGhostLevel(1)
    else:
        writer.SetInputData(sample.data)
    writer.SetFileName(str(path))
    writer.Write()
    return path
