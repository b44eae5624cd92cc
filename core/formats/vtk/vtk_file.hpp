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

/// The array of flags on points and cells that are not the mesh's own, and its bits.
inline constexpr std::string_view kGhostArray = "vtkGhostType";
inline constexpr unsigned kDuplicate = 1, kHiddenPoint = 2, kRefinedCell = 8, kHiddenCell = 32;

struct DataArray {
  std::string name;
  std::size_t components = 1;
  bool is_whole = false;  ///< Of an integer type.
  FieldValues values;     ///< (points or cells, components)
  /// None, or one for each component, which may be empty.
  std::vector<std::string> component_names = {};
  bool describes_mesh = false;  ///< As normals do, which are no result.
};

/// The points of an image, a rectilinear grid or a structured grid, with x varying fastest.
struct Lattice {
  std::array<std::size_t, 3> points{};
  Position first{};  ///< The indices of its first point.
  Position origin{};
  Position spacing{1, 1, 1};
  /// An image's axes, row by row.
  std::array<double, 9> direction{1, 0, 0, 0, 1, 0, 0, 0, 1};
  /// A rectilinear grid's positions along each axis.
  std::array<std::vector<double>, 3> ticks = {};

  bool operator==(const Lattice&) const = default;

  /// From the first and the last index along each axis. Throws an Error unless it has points, and
  /// is within the limits.
  void set_extent(std::span<const double> ends, const std::string& source);
  /// Where an image's first point lies.
  [[nodiscard]] Position start() const;
  [[nodiscard]] std::size_t point_count() const { return points[0] * points[1] * points[2]; }
  [[nodiscard]] std::size_t cell_count() const;
};

/// A named block of a .vtm: faces on points of their own, or else some rows of the mesh's cells.
struct Patch {
  std::string name;
  std::vector<double> points;
  Cells faces;
  std::uint32_t first = 0, end = 0;
};

/// A VTK file's contents as they stand. Each array has a row for every point or cell, and the
/// cells' ends are in order; nothing else is checked.
struct File {
  std::string source;
  std::vector<double> points = {};  ///< (points, 3). An image or a rectilinear grid has none.
  Cells cells = {};                 ///< Of any of VTK's types; see faces.hpp. A lattice has none.
  std::optional<Lattice> lattice = {};
  std::vector<DataArray> point_data = {};
  std::vector<DataArray> cell_data = {};
  Names passed_over =
      {};            ///< Arrays at points or cells that do not hold a row of numbers for each.
  Names notes = {};  ///< What was left out, in words that suit every file of a study.
  std::optional<double> time = {};
  std::vector<Patch> patches = {};
};

// By its extension.

/// A file of one mesh at one time, or a list of its blocks or its pieces.
bool is_vtk(std::string_view path);
bool is_parallel(std::string_view path);
inline bool is_list(std::string_view path) {
  return is_parallel(path) || has_extension(path, ".vtm") || has_extension(path, ".pvd");
}

inline bool names_time(std::string_view array) { return array == "TimeValue" || array == "TIME"; }

/// Gives a lattice its points and its cells.
void spell_out_lattice(File& file, const Lattice& lattice);

File read_file(Stream& stream, const std::string& path);
/// `stream` is asked whether there is memory for what is compressed.
File read_xml(std::string text, const Stream& stream, const std::string& path);
File read_legacy(std::string_view text, const std::string& path);

/// Adds cells whose node numbers count from `first_node`. Throws an Error unless their ends fit.
void append_cells(Cells& all, Cells more, std::size_t first_node, const std::string& source);

/// Of arrays with one name, VTK keeps the first in an XML file and the last in a legacy one.
enum class Namesake { first, last };
void add_array(std::vector<DataArray>& arrays, DataArray array, Namesake kept, Names& notes);

/// The first `count` bits, of which each byte holds eight, the highest first.
std::vector<double> unpack_bits(std::span<const double> bytes, std::size_t count);

/// The ghost flags of each row; none if no row has any.
std::vector<std::uint8_t> ghost_flags(const std::vector<DataArray>& arrays);

}  // namespace ifc::formats::vtk
