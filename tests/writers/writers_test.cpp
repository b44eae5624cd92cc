#include <array>
#include <bit>
#include <catch2/catch.hpp>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "field_writer.hpp"
#include "formats/vtk_runs.hpp"
#include "space/cell_meshes.hpp"
#include "space/quadrature.hpp"

namespace ifc::command {
namespace {

using Catch::Contains;

const Grid kDuct{.shape = {3, 2},
                 .extent = {2, 8, -1, 0},
                 .axis_names = {"s", "a,\nb"},
                 .axis_units = {"mm", ""}};
const std::vector<double> kDuctValues{1, 2, 3, 4, 5, 6};

std::string csv_of(const FieldSet& fields, const std::vector<double>& values) {
  std::string text;
  csv_writer([&](std::string_view piece) { text += piece; }, fields)(0, values);
  return text;
}

std::string vtk_of(const FieldSet& fields, const std::vector<double>& values, bool as_xml = false) {
  const auto path = std::filesystem::temp_directory_path() /
                    ("ifc-" + std::to_string(std::random_device()()) + ".vtk");
  AtomicFile file(path);
  (as_xml ? vtu_writer : vtk_writer)(file, fields)(0, values);
  file.commit();
  std::ifstream stream(path, std::ios::binary);
  std::string bytes(std::istreambuf_iterator<char>(stream), {});
  std::filesystem::remove(path);
  return bytes;
}

template <class Number>
std::string big_endian(std::initializer_list<Number> numbers) {
  std::string text;
  for (const Number number : numbers) {
    const auto bytes = std::bit_cast<std::array<char, sizeof number>>(number);
    text.append(bytes.rbegin(), bytes.rend());
  }
  return text;
}

TEST_CASE("a table gives the positions in an extent, under the axes' titles") {
  CHECK_THAT(csv_of({1, kDuct}, kDuctValues),
             Catch::StartsWith("run,s [mm],\"a, b\",value\n1,2,-1,1\n1,2,0,2\n1,5,-1,3\n"));
  CHECK_THAT(csv_of({1, kDuct, {}, Centering::cell}, kDuctValues),
             Catch::EndsWith("\n1,7,-0.25,6\n"));
}

TEST_CASE("VTK's x is the first axis of a grid with an extent") {
  const std::string nodes = vtk_of({1, kDuct}, kDuctValues);
  CHECK_THAT(nodes, Contains("; axes: s [mm], a, b\nBINARY\n"));
  CHECK_THAT(nodes, Contains("DIMENSIONS 3 2 1\nORIGIN 2 -1 0\nSPACING 3 1 1\nPOINT_DATA 6\n"));
  CHECK_THAT(nodes, Contains(big_endian<double>({1, 3, 5, 2, 4, 6})));
  CHECK_THAT(vtk_of({1, kDuct, {}, Centering::cell}, kDuctValues),
             Contains("DIMENSIONS 4 3 1\nORIGIN 2 -1 0\nSPACING 2 0.5 1\nCELL_DATA 6\n"));
}

TEST_CASE("a VTK file holds the cells, or else a vertex for each node") {
  Grid mesh{{3}, {0, 0, 1, 0, 0, 1}};
  CHECK_THAT(vtk_of({1, mesh}, {7, 8, 9}), Contains("CELLS 3 6\n" + big_endian({1, 0, 1, 1, 1, 2}) +
                                                    "\nCELL_TYPES 3\n" + big_endian({1, 1, 1})));
  mesh.cells = {{CellType::triangle}, {2, 0, 1}, {3}};
  CHECK_THAT(vtk_of({1, mesh}, {7, 8, 9}),
             Contains("CELLS 1 4\n" + big_endian({3, 2, 0, 1}) + "\nCELL_TYPES 1\n" +
                      big_endian({5}) + "\nPOINT_DATA 3\n"));
}

TEST_CASE("cells of every type are read back as they were written") {
  const Filling filling = GENERATE(from_range(all_fillings()));
  const bool as_xml = GENERATE(false, true);
  CAPTURE(filling.type, as_xml);
  const Grid mesh = filled_cube(filling, 2, sheared);
  const auto field_on = [](const Grid& grid) {
    std::vector<double> values(grid.nodes());
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = inner_product(node_position(grid, i), {1, 2, 3});
    return values;
  };
  const Level back = testing::read_vtk_run(vtk_of({1, mesh}, field_on(mesh), as_xml)).levels[0];
  REQUIRE(back.grid.nodes() == mesh.nodes());
  CHECK_THAT(testing::numbers(back.y), Catch::Approx(field_on(back.grid)));
  const auto weights = quadrature_weights(back.grid, Centering::node);
  CHECK(std::accumulate(weights.begin(), weights.end(), 0.0) == Approx(2));
  // A polygon of four nodes is a quad, and apexes are numbered last.
  if (filling.type != CellType::polygon) CHECK(back.grid.cells.types == mesh.cells.types);
  if (filling.type != CellType::polyhedron) CHECK(back.grid.cells.nodes == mesh.cells.nodes);
}

}  // namespace
}  // namespace ifc::command
