#pragma once

#include <cstdint>
#include <vector>

#include "formats/vtk/vtk_file.hpp"

namespace ifc::formats::vtk {

/// A file's mesh in three dimensions, and where in its arrays each node and cell stands.
struct Mesh {
  /// The cells of the highest dimension, with their points. It has no cells if those are vertices,
  /// or if some are polyhedra.
  Grid grid;
  std::vector<std::uint32_t> point_rows;
  std::vector<std::uint32_t> cell_rows;
  Cells polyhedra = {};  ///< Where the grid cannot hold the cells: each one's points.

  [[nodiscard]] const Cells& cells() const { return polyhedra.empty() ? grid.cells : polyhedra; }
};

/// Takes the points and the cells out of the file.
Mesh take_mesh(File& file);

/// If the mesh is one cell thick along an axis, keeps only its lower face and returns true. Values
/// at points must be the same on both faces.
bool peel_thin_axis(Mesh& mesh, std::span<const DataArray* const> point_values);

}  // namespace ifc::formats::vtk
