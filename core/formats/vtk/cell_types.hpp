#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "formats/vtk/vtk_file.hpp"

namespace ifc::formats::vtk {

/// Turns VTK's cells into those that a mesh may hold. A polyhedron is still a list of faces.
struct CellConverter {
  Cells cells;
  std::vector<std::uint32_t> rows;  ///< The place in the file of each.

  /// Adds none for a vertex, and several for a chain, a strip or a prism. The file must have the
  /// cell's points. Throws an Error for a type that is not supported.
  void add(const File& file, std::uint32_t row);
};

}  // namespace ifc::formats::vtk
