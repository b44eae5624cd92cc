#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "formats/vtk/cell_types.hpp"
#include "formats/vtk/components.hpp"

namespace ifc::formats::vtk {

/// A file's mesh in three dimensions, and where in its arrays each node and cell stands.
struct Mesh {
  /// The visible cells of the highest dimension, with their points. It has no cells if those are
  /// vertices, or if pyramids cannot fill its polyhedra. Their apexes follow the file's points.
  Grid grid;
  std::vector<std::uint32_t> point_rows;
  std::vector<std::uint32_t> cell_rows;
  Cells unsound = {};  ///< The cells, where the grid cannot hold them.
  CellConverter lower =
      {};  ///< Those of a lower dimension, on the points that the file then keeps.

  [[nodiscard]] const Cells& cells() const { return unsound.empty() ? grid.cells : unsound; }
};

/// Takes the points and the cells out of the file, and adds to its notes. Throws an Error if any of
/// `components` has values on shells or beams that the mesh cannot hold.
Mesh take_mesh(File& file, std::span<const Component> components);

/// Whether it is a whole image whose axes are x, y and z.
bool is_plain_image(const File& file);
/// A regular grid whose first axis is x. Axes with a single point are left out.
Mesh image_mesh(const Lattice& lattice, bool at_cells);

}  // namespace ifc::formats::vtk
