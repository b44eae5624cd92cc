#include <catch2/catch.hpp>

#include "base/message.hpp"
#include "space/boundary.hpp"
#include "vtk_runs.hpp"

namespace ifc::testing {
namespace {

using Catch::Contains;
using Outline = std::vector<std::array<double, 2>>;

/// Polyhedra on an outline, each 1 high. Their faces are turned any way, and start anywhere. The
/// value is the layer's number from 1, or at points x + `rise` z.
std::string prisms_vtk(const Outline& outline, std::size_t layers, bool at_cells, double rise = 1) {
  const std::size_t n = outline.size();
  std::string points, cells, types, values;
  for (std::size_t z = 0; z <= layers; ++z) {
    for (const auto& [x, y] : outline) {
      points += message(x, " ", y, " ", z, "\n");
      if (!at_cells) values += message(x + rise * static_cast<double>(z), " ");
    }
  }
  const std::size_t size = 3 + 7 * n;
  for (std::size_t z = 0; z < layers; ++z) {
    cells += message("\n", size, " ", n + 2);
    for (const std::size_t top : {0, 1}) {
      cells += message(" ", n);
      for (std::size_t i = 0; i < n; ++i) cells += message(" ", n * (z + top) + (i + 2 * top) % n);
    }
    for (std::size_t i = 0; i < n; ++i) {
      const std::size_t a = n * z + (i + i % 2) % n;
      const std::size_t b = n * z + (i + 1 - i % 2) % n;
      cells += message(" 4 ", a, " ", b, " ", b + n, " ", a + n);
    }
    types += "42 ";
    if (at_cells) values += message(z + 1, " ");
  }
  const std::size_t count = n * (layers + 1);
  return legacy_vtk(message("UNSTRUCTURED_GRID\nPOINTS ", count, " float\n", points, "CELLS ",
                            layers, " ", layers * (size + 1), cells, "\nCELL_TYPES ", layers, "\n",
                            types, at_cells ? "\nCELL_DATA " : "\nPOINT_DATA ",
                            at_cells ? layers : count, "\nSCALARS T float\n", values));
}

}  // namespace

TEST_CASE(
    "Polyhedra have exact integrals and a closed boundary, though concave or with hanging nodes") {
  // With its area, the integral of x over that, and its perimeter.
  const auto [outline, area, moment, perimeter] = GENERATE(table<Outline, double, double, double>({
      {{{0, 0}, {6, 0}, {6, 2}, {3, 6}, {0, 2}}, 24, 72, 20},
      {{{0, 0}, {1, 0}, {2, 0}, {3, 0}, {3, 1}, {3, 2}, {0, 2}}, 6, 9, 10},
      // The centroid of this L lies outside it.
      {{{0, 0}, {9, 0}, {9, 1}, {1, 1}, {1, 9}, {0, 9}}, 17, 44.5, 36},
  }));
  CAPTURE(area);
  const Level at_cells = read_vtk_run(prisms_vtk(outline, 2, true)).levels[0];
  CHECK(numbers(at_cells.y) == Numbers{1, 2});
  CHECK(first_integral(at_cells) == Approx(3 * area));

  const Dataset at_points = read_vtk_run(prisms_vtk(outline, 2, false));
  CHECK(first_integral(at_points.levels[0]) == Approx(2 * moment + 2 * area));
  CHECK_THAT(all_notes(at_points), Contains("gains a node"));
  Level skin = at_points.levels[0];
  skin.grid.cells = boundary(skin.grid);
  skin.y = Numbers(skin.grid.nodes(), 1);
  CHECK(first_integral(skin) == Approx(2 * area + 2 * perimeter));

  // One layer is a plane of polygons.
  for (const bool has_cell_values : {false, true}) {
    const Level plane = read_vtk_run(prisms_vtk(outline, 1, has_cell_values, 0)).levels[0];
    CHECK(plane.grid.dimensions() == 2);
    CHECK(first_integral(plane) == Approx(has_cell_values ? area : moment));
  }
}

TEST_CASE("XML gives a polyhedron's faces in two ways, and its value lies at its centroid") {
  const Level level = read_vtk_run(polyhedron_vtu(GENERATE(false, true))).levels[0];
  CHECK_THAT(level.grid.coords, Catch::Approx(Numbers{2, 2, 2, 1, 1, 1}));
  CHECK(first_integral(level) == Approx(2 * 64.0 / 3 + 32.0 / 3));
  CHECK(boundary(level.grid).size() == 6);
}

TEST_CASE("Polyhedra that pyramids cannot fill are read as nodes, with a note") {
  const Outline u{{0, 0}, {3, 0}, {3, 3}, {2, 3}, {2, 1}, {1, 1}, {1, 3}, {0, 3}};
  const Dataset dataset = read_vtk_run(GENERATE_COPY(
      prisms_vtk(u, 2, true), replaced(polyhedron_vtu(true), "3 1 2 3<", "3 1 1 1<")));
  CHECK(dataset.levels[0].grid.cells.empty());
  CHECK(dataset.levels[0].grid.nodes() == 2);
  CHECK_THAT(all_notes(dataset), Contains("polyhedra") && Contains("only estimates"));
}

TEST_CASE("A fault in a polyhedron's faces is named") {
  const auto [is_stream, good, bad, cause] =
      GENERATE(table<bool, std::string, std::string, std::string>({
          {true, "3 1 2 3<", "4 1 2 3<", "runs past the end"},
          {true, "3 1 2 3<", "3 1 2 7<", "points that it lacks"},
          {true, "-1 17", "17 -1", "without faces"},
          {true, "-1 17", "17 4", "out of order"},
          {false, "3 1 2 0", "3 1 2 9", "face_offsets"},
      }));
  CHECK_THROWS_WITH(read_vtk_run(replaced(polyhedron_vtu(is_stream), good, bad)), Contains(cause));
}

}  // namespace ifc::testing
