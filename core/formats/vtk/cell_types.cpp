#include "formats/vtk/cell_types.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/message.hpp"
#include "formats/vtk/faces.hpp"
#include "space/cell_shape.hpp"

namespace ifc::formats::vtk {
namespace {

/// A type of VTK's with so many nodes, and one of our cells that it makes.
struct Relative {
  std::uint32_t type;
  std::size_t nodes;
  CellType ours;
  /// The place of each of our nodes among VTK's, as a hexadecimal digit. By default, the first.
  std::string_view places = {};
};

constexpr auto kRelatives = std::to_array<Relative>({
    {7, 3, CellType::triangle},
    {7, 4, CellType::quad},
    // A pixel and a voxel.
    {8, 4, CellType::quad, "0132"},
    {11, 8, CellType::hexahedron, "01324576"},
    // Prisms of five and six sides.
    {15, 10, CellType::hexahedron, "01235678"},
    {15, 10, CellType::wedge, "034589"},
    {16, 12, CellType::hexahedron, "01236789"},
    {16, 12, CellType::hexahedron, "034569ab"},
    // Quadratic in some directions only.
    {30, 6, CellType::quad, "0453"},
    {30, 6, CellType::quad, "4125"},
    {31, 12, CellType::wedge, "06839b"},
    {31, 12, CellType::wedge, "6789ab"},
    {31, 12, CellType::wedge, "61794a"},
    {31, 12, CellType::wedge, "872ba5"},
    // Lagrange cells of the first and second order.
    {68, 2, CellType::line},
    {68, 3, CellType::quadratic_line},
    {69, 3, CellType::triangle},
    {69, 6, CellType::quadratic_triangle},
    {69, 7, CellType::biquadratic_triangle},
    {70, 4, CellType::quad},
    {70, 9, CellType::biquadratic_quad},
    {71, 4, CellType::tetrahedron},
    {71, 10, CellType::quadratic_tetrahedron},
    {72, 8, CellType::hexahedron},
    {72, 27, CellType::triquadratic_hexahedron},
    {73, 6, CellType::wedge},
    {73, 18, CellType::biquadratic_wedge},
    // Only a linear Bezier cell has its values at its nodes.
    {75, 2, CellType::line},
    {76, 3, CellType::triangle},
    {77, 4, CellType::quad},
    {78, 4, CellType::tetrahedron},
    {79, 8, CellType::hexahedron},
    {80, 6, CellType::wedge},
});

enum VtkType : std::uint32_t {
  kPolyVertex = 2,
  kPolyLine = 4,
  kStrip = 6,
  kCubicLine = 35,
  kQuadraticPolygon = 36,
  kTriquadraticPyramid = 37,
  kConvexPointSet = 41,
  kLagrangeCurve = 68,
  kBezierCurve = 75,
  kBezierPyramid = 81,
};

/// VTK 9 exchanged the last two edges of a Lagrange hexahedron. A file's version should tell which
/// order it has, but VTK's own legacy writer and meshio put the new one under old versions.
void order_last_edges(std::span<std::uint32_t> nodes, std::span<const double> points) {
  const auto at = [&](std::size_t i) { return position_in(points, 3, nodes[i]); };
  Position across = difference(at(2), at(3));
  add_scaled(across, 1, difference(at(6), at(7)));
  if (inner_product(across, difference(at(18), at(19))) < 0) std::swap(nodes[18], nodes[19]);
}

[[noreturn]] void fail_cell_type(const std::string& source, std::uint32_t type, std::size_t nodes) {
  const char* family = type == kCubicLine                               ? "cubic "
                       : type == kTriquadraticPyramid                   ? "triquadratic "
                       : type < kLagrangeCurve || type > kBezierPyramid ? ""
                       : type < kBezierCurve                            ? "Lagrange "
                                                                        : "Bezier ";
  fail(source, " has a ", family, "cell of VTK type ", type, " with ", nodes,
       " nodes, which is not supported: write linear or quadratic cells, or apply Tetrahedralize ",
       "in ParaView");
}

/// Returns whether the table has the cell.
bool add_relatives(CellConverter& ours, std::uint32_t type, std::span<const std::uint32_t> nodes,
                   std::span<const double> points) {
  const std::size_t before = ours.cells.size();
  for (const Relative& relative : kRelatives) {
    if (relative.type != type || relative.nodes != nodes.size()) continue;
    const std::size_t size = find_shape(relative.ours)->nodes();
    ours.cells.add(relative.ours, nodes.first(size));
    const auto added = std::span(ours.cells.nodes).last(size);
    for (std::size_t i = 0; i < relative.places.size(); ++i)
      added[i] = nodes[std::string_view("0123456789abcdef").find(relative.places[i])];
    if (relative.ours == CellType::triquadratic_hexahedron) order_last_edges(added, points);
  }
  return ours.cells.size() > before;
}

void add_strip(Cells& cells, std::span<const std::uint32_t> nodes) {
  for (std::size_t i = 0; i + 3 <= nodes.size(); ++i) {
    // Every other triangle goes round the other way.
    cells.add(CellType::triangle, std::array{nodes[i + i % 2], nodes[i + 1 - i % 2], nodes[i + 2]});
  }
}

/// It lists its corners and then a node on each side, and is the polygon through them all.
void add_quadratic_polygon(Cells& cells, std::span<const std::uint32_t> nodes) {
  std::vector<std::uint32_t> outline(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i)
    outline[i] = nodes[i / 2 + i % 2 * nodes.size() / 2];
  cells.add(CellType::polygon, outline);
}

}  // namespace

void CellConverter::add(const File& file, std::uint32_t row) {
  const CellType type = file.cells.types[row];
  const auto number = static_cast<std::uint32_t>(type);
  const auto nodes = file.cells.nodes_of(row);
  if (number <= kPolyVertex || (type == CellType::polygon && nodes.size() < 3)) return;
  if (number == kPolyLine) {
    for (std::size_t i = 0; i + 2 <= nodes.size(); ++i)
      cells.add(CellType::line, nodes.subspan(i, 2));
  } else if (number == kStrip) {
    add_strip(cells, nodes);
  } else if (number == kQuadraticPolygon && nodes.size() % 2 == 0) {
    add_quadratic_polygon(cells, nodes);
  } else if (number == kConvexPointSet) {
    cells.add(CellType::polyhedron, list_hull(nodes, file.points, file.source));
  } else if (type == CellType::polyhedron && nodes.empty()) {
    fail(file.source, " is damaged: its cell ", row, " is a polyhedron without faces");
  } else if (!add_relatives(*this, number, nodes, file.points)) {
    if (find_shape(type) == nullptr) fail_cell_type(file.source, number, nodes.size());
    cells.add(type, nodes);
  }
  rows.resize(cells.size(), row);
}

}  // namespace ifc::formats::vtk
