#include <catch2/catch.hpp>
#include <numeric>

#include "base/message.hpp"
#include "space/boundary.hpp"
#include "space/quadrature.hpp"
#include "vtk_runs.hpp"

namespace ifc::testing {
namespace {

using Catch::Contains;

/// Each word is the x, y and z of a node, in halves. T is x² + z.
std::string one_cell_vtk(int type, std::string_view words) {
  const std::size_t count = (words.size() + 1) / 4;
  std::string points, nodes, values;
  for (std::size_t i = 0; i < count; ++i) {
    const auto at = [&](std::size_t k) { return (words[4 * i + k] - '0') / 2.0; };
    points += message(at(0), " ", at(1), " ", at(2), "\n");
    nodes += message(" ", i);
    values += message(at(0) * at(0) + at(2), " ");
  }
  return legacy_vtk(message("UNSTRUCTURED_GRID\nPOINTS ", count, " float\n", points, "CELLS 1 ",
                            count + 1, "\n", count, nodes, "\nCELL_TYPES 1\n", type,
                            "\nPOINT_DATA ", count, "\nSCALARS T float\n", values));
}

/// A box of 2 x 2 x `layers` cells and a tenth thick, each with the value 3.
std::string slab_vtk(bool is_image, int layers) {
  std::string file = message(is_image ? "STRUCTURED_POINTS" : "RECTILINEAR_GRID",
                             "\nDIMENSIONS 3 3 ", layers + 1, "\n");
  file += is_image
              ? message("SPACING 1 1 ", 0.1 / layers)
              : message("X_COORDINATES 3 float 0 1 2\nY_COORDINATES 3 float 0 1 2\nZ_COORDINATES ",
                        layers + 1, layers == 1 ? " float 0 0.1" : " float 0 0.05 0.1");
  file += message("\nCELL_DATA ", 4 * layers, "\nSCALARS T float\n");
  for (int cell = 0; cell < 4 * layers; ++cell) file += "3 ";
  return legacy_vtk(file);
}

Dataset read_two_levels(const std::string& coarse, const std::string& fine,
                        const std::string& keys = "") {
  return read_folder({{"dataset.json", "{" + keys + R"("runs": "t.csv"})"},
                      {"t.csv", "a,mesh,file\n1,1,c.vtk\n1,2,f.vtk\n"},
                      {"c.vtk", coarse},
                      {"f.vtk", fine}});
}

}  // namespace

TEST_CASE("Lagrange hexahedra and wedges of order 2 integrate a quadratic exactly") {
  // VTK 9 exchanged two of the hexahedron's edges.
  const std::string edges = GENERATE("221 021", "021 221");
  const Dataset brick = read_vtk_run(
      one_cell_vtk(72, "000 200 220 020 002 202 222 022 100 210 120 010 102 212 122 012 001 201 " +
                           edges + " 011 211 101 121 110 112 111"));
  CHECK(brick.levels[0].grid.cells.types == std::vector{CellType::triquadratic_hexahedron});
  CHECK(first_integral(brick.levels[0]) == Approx(1.0 / 3 + 0.5));
  CHECK(brick.levels[0].grid.nodes() == 27);

  const Dataset wedge = read_vtk_run(
      one_cell_vtk(73, "000 200 020 002 202 022 100 110 010 102 112 012 001 201 021 101 111 011"));
  CHECK(wedge.levels[0].grid.cells.types == std::vector{CellType::biquadratic_wedge});
  CHECK(first_integral(wedge.levels[0]) == Approx(1.0 / 12 + 0.25));
}

TEST_CASE("A convex point set is the polyhedron of its hull") {
  const std::string cube = "000 222 200 020 220 002 202 022";
  const Grid house = read_vtk_run(one_cell_vtk(41, cube + " 113")).levels[0].grid;
  const Numbers weights = quadrature_weights(house, Centering::node);
  CHECK(std::accumulate(weights.begin(), weights.end(), 0.0) == Approx(1 + 1.0 / 6));
  CHECK(boundary(house).nodes.size() == 5 * 4 + 4 * 3);
  for (const std::string& nodes : {cube + " 111", std::string("000 200 220 020")})
    CHECK_THROWS_WITH(read_vtk_run(one_cell_vtk(41, nodes)), Contains("convex point set"));
}

TEST_CASE("A cell that is cut into ours keeps its size and its nodes") {
  const auto [type, nodes, size] = GENERATE(table<int, std::string, double>({
      {6, "000 020 200 220 400", 1.5},
      {15, "000 200 220 140 020 002 202 222 142 022", 1.5},
      {16, "100 300 420 340 140 020 102 302 422 342 142 022", 3},
      {30, "000 200 220 020 100 120", 1},
      {31, "000 200 020 002 202 022 100 110 010 102 112 012", 0.5},
      {36, "000 200 020 100 220 010", 1},
  }));
  CAPTURE(type);
  const Grid grid = read_vtk_run(one_cell_vtk(type, nodes)).levels[0].grid;
  const Numbers weights = quadrature_weights(grid, Centering::node);
  CHECK(weights.size() == (nodes.size() + 1) / 4);
  CHECK(std::accumulate(weights.begin(), weights.end(), 0.0) == Approx(size));
}

TEST_CASE("A layer whose cells have collapsed is refused") {
  const Dataset dataset = read_vtk_run(
      legacy_vtk("STRUCTURED_GRID\nDIMENSIONS 2 2 1\nPOINTS 4 float\n1 0 3 1 0 3 1 1 3 1 1 3\n"
                 "CELL_DATA 1\nSCALARS T float\n7"));
  CHECK_THROWS_WITH(check(dataset), Contains("more dimensions than the coords"));
}

TEST_CASE("A cell of a higher order is refused by name") {
  CHECK_THROWS_WITH(read_vtk_run(one_cell_vtk(68, "000 300 100 200")), Contains("Lagrange cell"));
  CHECK_THROWS_WITH(read_vtk_run(one_cell_vtk(75, "000 200 100")), Contains("Bezier cell"));
}

TEST_CASE("Hidden and duplicate cells are left out, and so are those of a hidden point") {
  const auto with_flags = [](const std::string& place, const std::string& flags) {
    return read_vtk_run(square_with("CELL_DATA 2\nSCALARS p float\n10 20\n" + place +
                                    "SCALARS vtkGhostType unsigned_char\n" + flags));
  };
  for (const Dataset& dataset :
       {with_flags("", "32 0"), with_flags("", "1 16"), with_flags("POINT_DATA 4\n", "1 2 0 0")}) {
    CHECK(numbers(dataset.levels[0].y) == Numbers{20});
    CHECK_THAT(all_notes(dataset), Contains("hidden or duplicate"));
  }
  CHECK(numbers(with_flags("POINT_DATA 4\n", "1 1 1 0").levels[0].y) == Numbers{10, 20});
  CHECK_THROWS_WITH(with_flags("", "32 1"), Contains("only cells that its vtkGhostType marks"));

  const Dataset image =
      read_vtk_run(slab_vtk(true, 2) + "SCALARS vtkGhostType char\n0 0 0 0 0 32 0 0");
  CHECK(first_integral(image.levels[0]) == Approx(3 * 7 * 0.05));
  const Dataset cloud = read_vtk_run(
      legacy_vtk("POLYDATA\nPOINTS 4 float\n0 0 0 1 0 0 2 0 0 3 0 0\nPOINT_DATA 4\nFIELD f 2\n"
                 "T 1 4 float\n1 2 3 4\nvtkGhostType 1 4 char\n0 1 2 0"));
  CHECK(numbers(cloud.levels[0].y) == Numbers{1, 4});
}

TEST_CASE("Shells beside a solid are refused, but its own faces and unsolved ones are left out") {
  CHECK_THROWS_WITH(read_vtk_run(cube_and_quad_vtk("2", "9")),
                    Contains("shells beside its solids"));
  CHECK_THROWS_WITH(read_vtk_run(replaced(cube_and_quad_vtk("2", "9"), "12 9 3", "12 4 3")),
                    Contains("beams beside its solids"));
  for (const std::string& file : {cube_and_quad_vtk("1", "9"), cube_and_quad_vtk("2", "nan"),
                                  replaced(cube_and_quad_vtk("2", "9"), "8 9 10 11", "4 5 6 7")}) {
    const Dataset dataset = read_vtk_run(file);
    CHECK(numbers(dataset.levels[0].y) == Numbers{1, 2, 3, 4, 5, 6, 7, 8});
    CHECK_THAT(all_notes(dataset), Contains("only the solids are read"));
  }
}

TEST_CASE("A study is flattened only if every level is one cell thick") {
  const bool is_image = GENERATE(false, true);
  const std::string thin = slab_vtk(is_image, 1);
  const Dataset flat = read_two_levels(thin, thin);
  CHECK_THAT(all_notes(flat), Contains("along z") && Contains("per unit of thickness"));
  for (const Level& level : flat.levels) {
    CHECK(level.grid.axis_names == Names{"x", "y"});
    CHECK(level.grid.fixed_coords.at(2).value_or(0) == Approx(0.05));
  }
  CHECK(read_two_levels(thin, thin, R"("axes": ["s", "t"],)").levels[0].grid.axis_names ==
        Names{"s", "t"});

  for (const Dataset& solid :
       {read_two_levels(thin, slab_vtk(is_image, 2)), read_two_levels(slab_vtk(is_image, 2), thin),
        read_two_levels(thin, thin, R"("axes": ["x", "y", "z"],)")}) {
    CHECK_THAT(all_notes(solid), !Contains("thick"));
    for (const Level& level : solid.levels) {
      const Numbers weights = quadrature_weights(level.grid, solid.centering);
      CHECK(std::accumulate(weights.begin(), weights.end(), 0.0) == Approx(0.4));
    }
  }
}

TEST_CASE("A layer beside a plane is a plane") {
  const std::string plane = square_with("CELL_DATA 2\nSCALARS T float\n1 2");
  const Dataset dataset = read_two_levels(plane, slab_vtk(false, 1));
  for (const Level& level : dataset.levels) CHECK(level.grid.axis_names == Names{"x", "y"});
}

TEST_CASE("One run whose faces differ, or that is not flat, keeps the third axis for all") {
  const std::string at_points = "POINT_DATA 10\nSCALARS u float\n1 2 3 4 5 1 2 3 4 ";
  CHECK(read_two_levels(thin_vtk(at_points + "5"), thin_vtk(at_points + "6"))
            .levels[0]
            .grid.nodes() == 10);

  const std::string flat = one_cell_vtk(9, "006 206 226 026");
  CHECK(read_two_levels(flat, one_cell_vtk(9, "006 206 227 026")).levels[0].grid.coords ==
        Numbers{0, 0, 3, 1, 0, 3, 1, 1, 3, 0, 1, 3});
}

}  // namespace ifc::testing
