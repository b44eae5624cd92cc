#include "space/cell_shape.hpp"

#include <bit>

namespace ifc {
namespace {

enum Wall : std::uint8_t {
  kR = 1,
  kS = 2,
  kT = 4,
  kNotR = 8,
  kNotS = 16,
  kNotT = 32,
  kNotRS = 64,
  kNotRST = 128,
};

using CornerWalls = std::array<std::uint8_t, 8>;
constexpr CornerWalls kLine{kNotR, kR};
constexpr CornerWalls kTriangle{kNotRS, kR, kS};
constexpr CornerWalls kQuad{kNotR | kNotS, kR | kNotS, kR | kS, kNotR | kS};
constexpr CornerWalls kTetrahedron{kNotRST, kR, kS, kT};

/// The base at t = 0, and at t = 1 a copy of it or else an apex.
constexpr CornerWalls extruded(const CornerWalls& base, std::size_t corners, bool to_apex) {
  CornerWalls solid{};
  for (std::size_t i = 0; i < corners; ++i) {
    solid[i] = base[i] | kNotT;
    solid[corners + i] = to_apex ? kT : base[i] | kT;
  }
  return solid;
}
constexpr CornerWalls kHexahedron = extruded(kQuad, 4, false);
constexpr CornerWalls kWedge = extruded(kTriangle, 3, false);
constexpr CornerWalls kPyramid = extruded(kQuad, 4, true);

constexpr std::string_view kHexahedronEdges = "011223304556677404152637";
constexpr std::string_view kWedgeEdges = "011220344553031425";
/// The faces at both ends of r, of s and of t, and then the whole.
constexpr std::string_view kHexahedronCentres = "\x99\x66\x33\xcc\x0f\xf0\xff";

constexpr auto kCellShapes = std::to_array<CellShape>({
    {CellType::tetrahedron, 3, 4, kTetrahedron, ""},
    {CellType::hexahedron, 3, 8, kHexahedron, ""},
    {CellType::wedge, 3, 6, kWedge, ""},
    {CellType::pyramid, 3, 5, kPyramid, ""},
    {CellType::triangle, 2, 3, kTriangle, ""},
    {CellType::polygon, 2, 3, kTriangle, ""},
    {CellType::quad, 2, 4, kQuad, ""},
    {CellType::line, 1, 2, kLine, ""},
    {CellType::quadratic_tetrahedron, 3, 4, kTetrahedron, "011220031323"},
    {CellType::quadratic_hexahedron, 3, 8, kHexahedron, kHexahedronEdges},
    {CellType::quadratic_wedge, 3, 6, kWedge, kWedgeEdges},
    {CellType::quadratic_pyramid, 3, 5, kPyramid, "0112233004142434"},
    {CellType::quadratic_triangle, 2, 3, kTriangle, "011220"},
    {CellType::quadratic_quad, 2, 4, kQuad, "01122330"},
    {CellType::quadratic_line, 1, 2, kLine, "01"},
    {CellType::polyhedron, 3, 5, kPyramid, ""},
    {CellType::triquadratic_hexahedron, 3, 8, kHexahedron, kHexahedronEdges, kHexahedronCentres},
    {CellType::biquadratic_hexahedron, 3, 8, kHexahedron, kHexahedronEdges,
     kHexahedronCentres.substr(0, 4)},
    {CellType::biquadratic_wedge, 3, 6, kWedge, kWedgeEdges, "\x1b\x36\x2d"},
    {CellType::biquadratic_quad, 2, 4, kQuad, "01122330", "\x0f"},
    {CellType::biquadratic_triangle, 2, 3, kTriangle, "011220", "\x07"},
});

using WallValues = std::array<ShapeValue, kWalls>;

void multiply_by_walls(ShapeValue& product, unsigned walls, const WallValues& values) {
  for (; walls != 0; walls &= walls - 1) {
    const ShapeValue& wall = values[static_cast<std::size_t>(std::countr_zero(walls))];
    for (std::size_t k = 0; k < 3; ++k) {
      product.slope[k] = product.slope[k] * wall.value + product.value * wall.slope[k];
    }
    product.value *= wall.value;
  }
}

/// The general rule comes to these, which most meshes need and which take a quarter of the time.
void set_simplex_functions(const CellShape& shape, const Position& reference, ShapeValues& result) {
  const double s = shape.dimensions > 1 ? 1 : 0;
  const double t = shape.dimensions > 2 ? 1 : 0;
  const std::array shares{1 - reference[0] - s * reference[1] - t * reference[2], reference[0],
                          reference[1], reference[2]};
  const std::array<Position, 4> slopes{{{-1, -s, -t}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  const bool is_linear = shape.edges.empty();
  for (std::size_t i = 0, corners = shape.corners; i < corners; ++i) {
    Position slope{};
    add_scaled(slope, is_linear ? 1 : 4 * shares[i] - 1, slopes[i]);
    result[i] = {is_linear ? shares[i] : shares[i] * (2 * shares[i] - 1), slope};
  }
  for (std::size_t i = shape.corners, count = shape.nodes(); i < count; ++i) {
    const std::size_t a = shape.edge_end(i, 0);
    const std::size_t b = shape.edge_end(i, 1);
    const auto slope = [&](std::size_t k) {
      return 4 * (shares[a] * slopes[b][k] + shares[b] * slopes[a][k]);
    };
    result[i] = {4 * shares[a] * shares[b], {slope(0), slope(1), slope(2)}};
  }
}

}  // namespace

unsigned CellShape::walls() const {
  unsigned all = 0;
  for (const unsigned own : corner_walls) all |= own;
  return all;
}

double CellShape::share(std::size_t later, std::size_t earlier) const {
  const unsigned all = corners_of(later);
  const unsigned own = corners_of(earlier);
  if ((own & ~all) != 0) return 0;
  if (std::popcount(all) == 3) return earlier < corners ? -1.0 / 9 : 4.0 / 9;
  // On a line, a square or a cube, it changes sign and halves with each dimension between them.
  const double ratio = 1.0 * std::popcount(own) / std::popcount(all);
  return ratio == 0.25 ? -ratio : ratio;
}

// Each node in turn gets the product of the walls of all its corners, scaled to be 1 there. That
// vanishes at the earlier nodes, and each of those gives up its share of it.
ShapeValues CellShape::functions(const Position& reference) const {
  ShapeValues result;
  if (is_simplex() && centres.empty()) {
    set_simplex_functions(*this, reference, result);
    return result;
  }
  WallValues walls;
  for (std::size_t wall = 0; wall < kWalls; ++wall) walls[wall] = wall_value(wall, reference);
  for (std::size_t i = 0; i < corners; ++i) {
    result[i] = {1, {}};
    multiply_by_walls(result[i], corner_walls[i], walls);
  }
  for (std::size_t i = corners; i < nodes(); ++i) {
    const unsigned bits = corners_of(i);
    unsigned all = 0;
    for (unsigned rest = bits; rest != 0; rest &= rest - 1)
      all |= corner_walls[static_cast<std::size_t>(std::countr_zero(rest))];
    const int count = std::popcount(bits);
    result[i] = {count == 3 ? 27.0 : count * count, {}};
    multiply_by_walls(result[i], all, walls);
    // An edge of a pyramid's base shrinks with 1 - t. So its sides match those of tetrahedra.
    if (type == CellType::quadratic_pyramid && (all & kT) == 0) {
      multiply_by_walls(result[i], kNotT, walls);
    }
    const bool on_edge = count == 2;
    for (std::size_t j = 0; j < (on_edge ? 2 : i); ++j) {
      ShapeValue& earlier = result[on_edge ? edge_end(i, j) : j];
      const double own = on_edge ? 0.5 : share(i, j);
      earlier.value -= own * result[i].value;
      add_scaled(earlier.slope, -own, result[i].slope);
    }
  }
  return result;
}

const CellShape* find_shape(CellType type) {
  for (const CellShape& shape : kCellShapes) {
    if (shape.type == type) return &shape;
  }
  return nullptr;
}

const CellShape* find_shape(std::size_t dimensions, std::size_t nodes) {
  for (const CellShape& shape : kCellShapes) {
    if (shape.dimensions == dimensions && shape.nodes() == nodes) return &shape;
  }
  return nullptr;
}

}  // namespace ifc
