#include <catch2/catch.hpp>
#include <cmath>
#include <numbers>

#include "base/message.hpp"
#include "export_samples.hpp"
#include "folder.hpp"
#include "space/quadrature.hpp"

namespace ifc::testing {
namespace {

using Catch::Contains;

Level read_tecplot(const std::string& text, const std::string& keys = "") {
  const Dataset dataset = read_exports({text}, keys);
  check(dataset);
  return dataset.levels[0];
}

/// Of the first channel.
double integral_of(const Level& level) {
  const std::vector<double> weights = quadrature_weights(level.grid, Centering::node);
  double sum = 0;
  for (std::size_t node = 0; node < weights.size(); ++node)
    sum += weights[node] * level.value(node);
  return sum;
}

/// The corners of the unit cube in a brick's order, with p = 1.
constexpr const char* kCube =
    "\n0 0 0 1\n1 0 0 1\n1 1 0 1\n0 1 0 1\n0 0 1 1\n1 0 1 1\n1 1 1 1\n0 1 1 1\n";

}  // namespace

TEST_CASE("Each of Tecplot's forms gives the same field") {
  const std::string text = GENERATE(from_range(tecplot_rectangles()));
  CAPTURE(text);
  const Level level = read_tecplot(text);
  REQUIRE(level.grid.axis_names == Names{"x", "y"});
  REQUIRE(formats::value_count(level.y) == level.grid.nodes());
  for (std::size_t node = 0; node < level.grid.nodes(); ++node)
    CHECK(level.value(node) == 1 + level.grid.coords[2 * node]);
  CHECK(integral_of(level) == Approx(4));
}

TEST_CASE("The zone's type tells a surface from a solid, and repeated nodes count once") {
  const auto [type, element, cell, size] =
      GENERATE(table<std::string, std::string, CellType, double>({
          {"QUADRILATERAL", "1 3 6 6", CellType::triangle, std::sqrt(0.75)},
          {"TETRAHEDRON", "1 2 4 5", CellType::tetrahedron, 1.0 / 6},
          {"BRICK", "1 2 3 4 5 6 7 8", CellType::hexahedron, 1},
          {"BRICK", "1 2 4 4 5 5 5 5", CellType::tetrahedron, 1.0 / 6},
          {"BRICK", "1 2 3 4 5 5 5 5", CellType::pyramid, 1.0 / 3},
          {"BRICK", "1 2 3 3 5 6 7 7", CellType::wedge, 0.5},
          {"BRICK", "1 2 2 3 5 6 6 7", CellType::wedge, 0.5},
          {"BRICK", "1 2 3 4 5 5 8 8", CellType::wedge, 0.5},
          {"BRICK", "1 2 3 4 5 6 3 8", CellType::hexahedron, 0.75},
          {"BRICK", "1 2 7 8 1 2 7 8", CellType::quad, std::sqrt(2)},
          {"LINESEG", "1 7", CellType::line, std::sqrt(3)},
      }));
  CAPTURE(type, element);
  const Level level = read_tecplot(message(
      "VARIABLES=x y z p\nZONE N=8 E=1 DATAPACKING=POINT ZONETYPE=FE", type, kCube, element));
  CHECK(level.grid.cells.types == std::vector{cell});
  CHECK(integral_of(level) == Approx(size));
}

TEST_CASE("An ordered ring keeps its hole") {
  constexpr int kSides = 12;
  const int layers = GENERATE(1, 3);
  std::string text =
      message("VARIABLES=x y z p\nZONE F=POINT J=2 I=", kSides + 1, " K=", layers, "\n");
  for (int node = 0; node < layers * 2 * (kSides + 1); ++node) {
    const double angle = 2 * std::numbers::pi * (node % (kSides + 1)) / kSides;
    const int radius = 1 + node / (kSides + 1) % 2;
    text += message(radius * std::cos(angle), " ", radius * std::sin(angle), " ",
                    node / (2 * kSides + 2), " 1\n");
  }
  CHECK(integral_of(read_tecplot(text)) == Approx(layers == 1 ? 9 : 18));
}

TEST_CASE("Cell values are averaged to the nodes only beside values that lie there") {
  const std::string text =
      "VARIABLES=x y p u\nZONE I=3 J=2 VARLOCATION=([3]=CELLCENTERED)\n0 1 2 0 1 2 3*0 3*1 2 4 6*7";
  CHECK(numbers(read_tecplot(text).y) == Numbers{2, 3, 4, 2, 3, 4, 7, 7, 7, 7, 7, 7});
  CHECK_THAT(read_exports({text}).notes.at(0), Contains("averaged"));
  const Level level = read_tecplot(text, R"("channels": ["p"],)");
  CHECK(level.grid.cell_centred());
  CHECK(numbers(level.y) == Numbers{2, 4});
}

TEST_CASE("Positions under other names must be stated") {
  const std::string text = "VARIABLES=xi eta p\nZONE I=2 J=2 F=BLOCK\n0 3 0 3 0 0 1 1 4*2";
  CHECK_THROWS_WITH(read_tecplot(text), Contains("\"axes\""));
  CHECK(integral_of(read_tecplot(text, R"("axes": ["xi", "eta"],)")) == Approx(6));
}

TEST_CASE("What cannot be one field is refused by name") {
  const std::string square = "I=2 J=2 F=BLOCK\n0 1 0 1 0 0 1 1 4*2\n";
  const auto [zones, cause] = GENERATE_COPY(table<std::string, std::string>({
      {square + "ZONE T=later " + square, "same place, 1 and \"later\""},
      {"SOLUTIONTIME=0 " + square + "ZONE SOLUTIONTIME=2 " + square, "2 solution times"},
      {square + "ZONE T=fin N=2 E=1 F=FEBLOCK ET=LINESEG\n1 2 0 0 5 5 1 2", "zone \"fin\""},
      {"N=3 E=1 FACES=3 ZONETYPE=FEPOLYGON\n", "\"fepolygon\", which is not supported"},
      {"N=4 E=1 F=FEBLOCK\n12*0 1 2 3 4", "add a ZONETYPE"},
      {"N=3 E=1 F=FEBLOCK ET=TRIANGLE\n9*0 0 1 2", "node 0 in element 1"},
      {"VARSHARELIST=([1]) " + square, "earlier zone"},
      {square + "7", "do not fit"},
      {"I=2 F=POINT\n0 0 1\n1 0 ****\n", "line 4: \"****\""},
      {"I=90000000 F=BLOCK\n270000000*0", "write them out"},
      {"I=90000 J=90000\n0", "past the limit"},
  }));
  CHECK_THROWS_WITH(read_tecplot("VARIABLES=x y p\nZONE " + zones), Contains(cause));
}

}  // namespace ifc::testing
