#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "data/match_names.hpp"
#include "formats/storage.hpp"
#include "space/geometry.hpp"

namespace ifc::formats::vtk {

/// VTK's numbers for the cells of polygonal data, in the order of their cell data: vertices, lines,
/// polygons and strips.
inline constexpr std::array kPolyDataTypes{CellType{2}, CellType{4}, CellType::polygon,
                                           CellType{6}};
inline constexpr CellType kPolyhedron{42};

struct DataArray {
  std::string name;
  std::size_t components = 1;
  bool is_whole = false;  ///< Of an integer type.
  FieldValues values;     ///< (points or cells, components)
  std::vector<std::string> component_names = {};
};

/// The points of an image, a rectilinear grid or a structured grid, with x varying fastest.
struct Lattice {
  std::array<std::size_t, 3> points{};
  Position origin{};
  Position spacing{1, 1, 1};
  /// An image's axes, row by row.
  std::array<double, 9> direction{1, 0, 0, 0, 1, 0, 0, 0, 1};
  /// A rectilinear grid's positions along each axis.
  std::array<std::vector<double>, 3> ticks = {};

  /// Throws an Error unless each count is whole, and the lattice within the limits.
  static Lattice of_size(std::span<const double> counts, const std::string& source);
  [[nodiscard]] std::size_t point_count() const { return points[0] * points[1] * points[2]; }
  [[nodiscard]] std::size_t cell_count() const;
};

/// A VTK file's contents as they stand. Each array has a row for every point or cell, and the
/// cells' ends are in order; nothing else is checked.
struct File {
  std::string source;
  std::vector<double> points = {};  ///< (points, 3). An image or a rectilinear grid has none.
  Cells cells = {};                 ///< Of any of VTK's types. A lattice has none.
  std::optional<Lattice> lattice = {};
  std::vector<DataArray> point_data = {};
  std::vector<DataArray> cell_data = {};
};

/// By its extension.
bool is_vtk(std::string_view path);

File read_file(Stream& stream, const std::string& path);
/// `stream` is asked whether there is memory for what is compressed.
File read_xml(std::string text, const Stream& stream, const std::string& path);
File read_legacy(std::string_view text, const std::string& path);

/// Adds cells whose node numbers count from `first_node`. Throws an Error unless their ends fit.
void append_cells(Cells& all, Cells more, std::size_t first_node, const std::string& source);

/// One run as a VTK file gives it.
struct Field {
  Grid grid;
  Names channels = {};
  FieldValues values = {};                  ///< (channels, nodes)
  std::optional<Centering> centering = {};  ///< Of a regular grid.
  std::string reading = {};                 ///< How the file was understood.
};

/// `wanted` names arrays or their components, in order; when it is empty, all but numbering.
Field to_field(File file, const Names& wanted);

/// The nodes that its values would have, or else its points, with its cells.
Grid to_grid(File file);

}  // namespace ifc::formats::vtk
