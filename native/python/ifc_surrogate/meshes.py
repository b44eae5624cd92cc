"""PyVista's and meshio's meshes. They cross as VTK files, which the core reads and writes."""

import copy
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ._core import Error

WriteFile = Callable[[str], None]


def is_vtk(value: object) -> bool:
    return hasattr(type(value), "GetDataObjectType")


def is_mesh(value: object) -> bool:
    if is_vtk(value) and hasattr(type(value), "combine"):
        raise Error("a MultiBlock holds several meshes: give one of them, or its combine()")
    return is_vtk(value) or hasattr(type(value), "cells_dict")


def as_vtk_file(mesh: Any) -> bytes:
    return pyvista_file(mesh) if is_vtk(mesh) else meshio_file(mesh)


def pyvista_file(mesh: Any) -> bytes:
    from vtkmodules.vtkIOXML import vtkXMLDataObjectWriter

    writer = vtkXMLDataObjectWriter.NewWriter(mesh.GetDataObjectType())
    if writer is None:
        return pyvista_file(mesh.cast_to_unstructured_grid())
    writer.SetInputData(mesh)
    writer.SetCompressorTypeToNone()
    writer.SetHeaderTypeToUInt64()
    writer.EncodeAppendedDataOff()
    writer.WriteToOutputStringOn()
    writer.Write()
    text: str | bytes = writer.GetOutputString()
    return text.encode() if isinstance(text, str) else text


def meshio_file(mesh: Any) -> bytes:
    import meshio

    # Its writer changes the mesh that it is given, and complains of points in a plane.
    points = np.pad(mesh.points, [(0, 0), (0, 3 - mesh.points.shape[1])])
    own = meshio.Mesh(points, mesh.cells, dict(mesh.point_data), copy.deepcopy(mesh.cell_data))
    with tempfile.TemporaryDirectory() as folder:
        meshio.vtu.write(Path(folder, "mesh.vtu"), own, compression=None)
        return Path(folder, "mesh.vtu").read_bytes()


def predicted_mesh(
    read: Callable[[str], Any], write_values: WriteFile, write_deviations: WriteFile, given: Any
) -> Any:
    """The values, with each array's deviations as NAME_std; on a copy of `given`, unless None."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [str(Path(folder, name)) for name in ("values.vtu", "deviations.vtu")]
        write_values(paths[0])
        write_deviations(paths[1])
        mesh, deviations = map(read, paths)
    first = [*mesh.point_data, *mesh.cell_data][0]
    for arrays, own in (
        (mesh.point_data, deviations.point_data),
        (mesh.cell_data, deviations.cell_data),
    ):
        for name, array in own.items():
            name += "_std"
            while name in arrays:
                name += "_std"
            arrays[name] = array
    if given is not None:
        arrays, mesh = mesh.point_data, given.copy()
        for name, array in arrays.items():
            mesh.point_data[name] = array
            # A solver's own values of that name would hide the prediction.
            mesh.cell_data.pop(name, None)
    if is_vtk(mesh):
        mesh.set_active_scalars(first)
    return mesh
