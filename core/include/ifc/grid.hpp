#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ifc {

/// Where the values of a regular grid lie.
enum class Centering {
  node,  ///< The first and last values are on the boundary.
  cell,  ///< Values are at cell centres, half a cell inside the boundary.
};

/// The numbers are VTK's, and so is the order of a cell's nodes. A quadratic cell lists its
/// corners, then a node on each edge, and then any at the centres of its faces and of itself.
enum class CellType : std::uint32_t {
  vertex = 1,  ///< Only as the boundary of lines.
  line = 3,
  triangle = 5,
  polygon = 7,
  quad = 9,
  tetrahedron = 10,
  hexahedron = 12,
  wedge = 13,
  pyramid = 14,
  quadratic_line = 21,
  quadratic_triangle = 22,
  quadratic_quad = 23,
  quadratic_tetrahedron = 24,
  quadratic_hexahedron = 25,
  quadratic_wedge = 26,
  quadratic_pyramid = 27,
  biquadratic_quad = 28,
  triquadratic_hexahedron = 29,
  biquadratic_wedge = 32,       ///< With 18 nodes.
  biquadratic_hexahedron = 33,  ///< With 24 nodes.
  biquadratic_triangle = 34,
  /// Unlike VTK's, it lists pyramids that fill it, five nodes each, with one apex inside it. On a
  /// triangle of its surface, a pyramid's third and fourth nodes are the same.
  polyhedron = 42,
};

/// The elements of an unstructured mesh: all curves, all surfaces or all solids.
struct Cells {
  std::vector<CellType> types;
  std::vector<std::uint32_t> nodes;  ///< Node numbers from 0, cell after cell.
  std::vector<std::uint32_t> ends;   ///< Where each cell's numbers end in `nodes`.

  void add(CellType type, std::span<const std::uint32_t> cell_nodes) {
    types.push_back(type);
    nodes.insert(nodes.end(), cell_nodes.begin(), cell_nodes.end());
    ends.push_back(static_cast<std::uint32_t>(nodes.size()));
  }
  [[nodiscard]] std::size_t size() const { return types.size(); }
  [[nodiscard]] bool empty() const { return types.empty(); }
  [[nodiscard]] std::span<const std::uint32_t> nodes_of(std::size_t cell) const {
    return std::span(nodes).first(ends[cell]).subspan(cell == 0 ? 0 : ends[cell - 1]);
  }
  bool operator==(const Cells&) const = default;
};

/// A named part of a mesh, such as a wall or an inlet.
struct Region {
  std::string name;
  Cells sides = {};                       ///< Of the mesh's boundary, by their corners.
  std::vector<std::uint32_t> cells = {};  ///< Or else the numbers of some of its cells.
};

/// The mesh that one channel of a field is given on, with a value at each node. Without coords it
/// is a regular grid. With corners, its nodes are the centres of its cells. All but the shape are
/// optional.
struct Grid {
  /// One to three axes, the last varying fastest. Empty for a scalar; {nodes} with coords.
  std::vector<std::size_t> shape;
  /// Node positions (nodes, 1 to 3) of an unstructured mesh.
  std::vector<double> coords = {};
  /// The elements that join those nodes.
  Cells cells = {};
  /// The low and the high end of each axis of a regular grid, (axes, 2). By default 0 and 1.
  std::vector<double> extent = {};
  std::vector<std::string> axis_names = {};  ///< One for each dimension.
  std::vector<std::string> axis_units = {};  ///< Likewise. They are labels: nothing is converted.
  /// Where each value belongs to a cell, as in a finite-volume solver: the points that the cells
  /// then number, (points, 1 to 3). Node i is the mean of the points of cell i, or a
  /// polyhedron's apex.
  std::vector<double> corners = {};
  /// Where a plane or a line lay in its file: x, y and z, with none for those that are its axes. A
  /// slice at z = 3 has (none, none, 3). Empty if that is not known.
  std::vector<std::optional<double>> fixed_coords = {};
  std::vector<Region> regions = {};

  [[nodiscard]] std::size_t nodes() const {
    std::size_t count = 1;
    for (const std::size_t length : shape) count *= length;
    return count;
  }
  [[nodiscard]] bool unstructured() const { return !coords.empty(); }
  [[nodiscard]] std::size_t dimensions() const {
    return unstructured() ? coords.size() / nodes() : shape.size();
  }
  [[nodiscard]] bool cell_centred() const { return !corners.empty(); }
  /// The positions that the cells number: the corners, or else the coords.
  [[nodiscard]] const std::vector<double>& points() const {
    return cell_centred() ? corners : coords;
  }
  [[nodiscard]] std::vector<double>& points() { return cell_centred() ? corners : coords; }
  [[nodiscard]] std::size_t point_count() const {
    return cell_centred() ? corners.size() / dimensions() : nodes();
  }
  /// A plane is the same mesh wherever it lay, and whatever its parts are called.
  bool operator==(const Grid& other) const {
    return shape == other.shape && coords == other.coords && cells == other.cells &&
           extent == other.extent && axis_names == other.axis_names &&
           axis_units == other.axis_units && corners == other.corners;
  }
};

}  // namespace ifc
