#include <catch2/catch.hpp>
#include <cmath>
#include <string>
#include <vector>

#include "space/check_grid.hpp"
#include "space/transfer_checks.hpp"

namespace ifc {
namespace {

using Catch::Contains;
using GridDamage = void (*)(Grid&);

Grid duct(std::size_t along, std::size_t across) {
  return {.shape = {along, across},
          .extent = {2, 6, -1, 0},
          .axis_names = {"s", ""},
          .axis_units = {"mm", ""}};
}

Grid two_triangles() {
  return {{4},
          {0, 0, 4, 0, 4, 1, 0, 1},
          {{CellType::triangle, CellType::polygon}, {0, 1, 2, 0, 2, 3}, {3, 6}}};
}

double duct_cubic(const Position& p) { return p[0] * p[0] * p[0] - 5 * p[0] * p[1] * p[1]; }

TEST_CASE("bad axes are refused") {
  const auto [damage, expected] = GENERATE(table<GridDamage, std::string>({
      {[](Grid& grid) { grid.extent[3] = -1; }, "extent -1 to -1 along axis 2"},
      {[](Grid& grid) { grid.extent[0] = 7; }, "extent 7 to 6 along axis 1"},
      {[](Grid& grid) { grid.extent[1] = INFINITY; }, "finite ends"},
      {[](Grid& grid) { grid.extent[2] = NAN; }, "finite ends"},
      {[](Grid& grid) { grid.extent.resize(2); }, "2 axes but 2 numbers in its extent"},
      {[](Grid& grid) { grid.axis_names.resize(3); }, "2 axes but 3 axis names"},
      {[](Grid& grid) { grid.axis_units.resize(1); }, "2 axes but 1 axis units"},
      {[](Grid& grid) { grid.cells = two_triangles().cells; }, "cells but no coords"},
  }));
  Grid grid = duct(5, 4);
  CHECK_NOTHROW(check_grid(grid, "the duct"));
  damage(grid);
  CHECK_THROWS_WITH(check_grid(grid, "the duct"),
                    Catch::StartsWith("the duct has") && Contains(expected));
}

TEST_CASE("bad cells are refused") {
  const auto [damage, expected] = GENERATE(table<GridDamage, std::string>({
      {[](Grid& grid) { grid.cells.nodes[5] = 4; }, "number 2, of VTK type 7, names node 4"},
      {[](Grid& grid) { grid.cells.types[0] = CellType::quad; }, "3 nodes but needs 4"},
      {[](Grid& grid) { grid.cells.types[0] = CellType{41}; }, "type 41, is not supported"},
      {[](Grid& grid) { grid.cells.types[1] = CellType::vertex; }, "not supported"},
      {[](Grid& grid) { grid.cells.types[0] = CellType::wedge; }, "more dimensions"},
      {[](Grid& grid) { grid.cells.types[1] = CellType::quadratic_line; }, "differs in dimension"},
      {[](Grid& grid) { grid.cells.add(CellType::polygon, {}); }, "0 nodes but needs 3"},
      {[](Grid& grid) { grid.cells.ends[0] = 7; }, "do not agree"},
      {[](Grid& grid) { grid.cells.ends.pop_back(); }, "do not agree"},
      {[](Grid& grid) { grid.cells.nodes.pop_back(); }, "do not agree"},
      {[](Grid& grid) { grid.extent = duct(2, 2).extent; }, "coords and an extent"},
  }));
  Grid grid = two_triangles();
  CHECK_NOTHROW(check_grid(grid, "it"));
  damage(grid);
  CHECK_THROWS_WITH(check_grid(grid, "it"), Contains(expected));
}

TEST_CASE("positions, bounds and titles are physical") {
  CHECK(node_position(duct(5, 2), 3) == Position{3, 0, 0});
  CHECK(node_position(duct(4, 2), 3, Centering::cell) == Position{3.5, -0.25, 0});
  CHECK(bounding_box(duct(4, 2)) == BoundingBox{{2, -1, 0}, {6, 0, 0}});
  CHECK(bounding_box(Grid{{7}}) == BoundingBox{{0, 0, 0}, {1, 0, 0}});
  CHECK(axis_title(duct(4, 2), 0) == "s [mm]");
  CHECK(axis_title(duct(4, 2), 1) == "y");
}

TEST_CASE("coords and extents are read in the units of a grid's extent") {
  const auto centering = GENERATE(Centering::node, Centering::cell);
  const Grid target = GENERATE(duct(9, 3), Grid{{2}, {2, -1, 5.3, -0.2}},
                               Grid{.shape = {5, 4}, .extent = {3, 4, -1, 0}},
                               Grid{.shape = {3, 11}, .extent = {2, 3, -0.5, -0.1}});
  CHECK(transfer_error(duct(5, 4), target, duct_cubic, centering) < 1e-11);
}

TEST_CASE("a bare shape spans the source's extent") {
  const std::vector<double> values{1, 5, 2, 7, 3, 0};
  CHECK(transferred(duct(3, 2), Grid{{4, 5}}, values) ==
        transferred(Grid{{3, 2}}, Grid{{4, 5}}, values));
  CHECK(Transfer(duct(3, 2), Grid{{3, 2}}, Centering::node).is_identity());
  CHECK(Transfer(Grid{{3}}, Grid{.shape = {3}, .extent = {0, 1}}, Centering::node).is_identity());
}

TEST_CASE("an extent picks a window of an unstructured mesh") {
  const Grid nodes = mesh_of(positions_of(duct(9, 5)), 2);
  const Grid window{.shape = {4, 3}, .extent = {3, 5, -0.7, -0.2}};
  CHECK(transfer_error(nodes, window, [](auto& p) { return p[0] + 3 * p[1]; }) < 1e-9);
}

TEST_CASE("a target outside the extent is refused") {
  CHECK_THROWS_WITH(Transfer(duct(5, 4), Grid{{1}, {0.5, 0.5}}, Centering::node),
                    Contains("extent is [2, 6] x [-1, 0]"));
  CHECK_THROWS_WITH(Transfer(Grid{{5, 4}}, duct(5, 4), Centering::node), Contains("from 0 to 1"));
  CHECK_THROWS_WITH(Transfer(Grid{{2}, {0, 0, 1, 1}}, duct(5, 4), Centering::node),
                    Contains("same units"));
}

TEST_CASE("an output grid takes the axes of its source") {
  const auto axes_from = [](const Grid& source, const Grid& output) {
    return with_axes_of(source, bounding_box(source), output);
  };
  CHECK(axes_from(duct(5, 4), {{7, 8}}) == duct(7, 8));
  const Grid probe = axes_from(duct(5, 4), {{1}, {3, 0}});
  CHECK(probe.axis_units == duct(5, 4).axis_units);
  CHECK(probe.extent.empty());
  CHECK(axes_from(Grid{{5, 4}}, {{7, 8}}) == Grid{{7, 8}});
  CHECK(axes_from(Grid{{2}, {0, 0, 3, 2}}, {{7, 8}}) ==
        Grid{.shape = {7, 8}, .extent = {0, 3, 0, 2}});

  Grid plate = two_triangles();
  plate.coords = {0, 9, 0, 4, 9, 0, 4, 9, 1, 0, 9, 1};
  plate.axis_names = {"a", "b", "c"};
  CHECK(axes_from(plate, {{7, 8}}) ==
        Grid{.shape = {7, 8}, .extent = {0, 4, 0, 1}, .axis_names = {"a", "c"}});
}

}  // namespace
}  // namespace ifc
