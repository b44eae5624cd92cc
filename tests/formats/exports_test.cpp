#include <catch2/catch.hpp>

#include "export_samples.hpp"
#include "folder.hpp"

namespace ifc::testing {
namespace {

using Catch::Contains;

/// Three runs of 9 rows and three of 17, whose first column runs from 0 to 1.
std::vector<std::string> unnamed_tables(const std::string& header, int columns) {
  std::vector<std::string> files;
  for (int run = 0; run < 6; ++run) {
    std::string& text = files.emplace_back(header);
    for (int row = 0, last = run < 3 ? 8 : 16; row <= last; ++row) {
      text += std::to_string(1.0 * row / last);
      for (int column = 1; column < columns; ++column)
        text += " " + std::to_string(run + row * column + 0.5);
      text += "\n";
    }
  }
  return files;
}

}  // namespace

TEST_CASE("Each program's export gives its positions and its channel") {
  const std::string text = GENERATE(from_range(exports_of_three_nodes()));
  CAPTURE(text);
  const Dataset dataset = read_exports({text});
  REQUIRE(dataset.channels.size() == 1);
  CHECK(keyword(dataset.channels[0]) == "t");
  CHECK(dataset.channels[0].find('@') == std::string::npos);
  CHECK(dataset.levels[0].grid.coords == Numbers{0, 0, 2, 0, 0, 1});
  CHECK(dataset.levels[0].grid.axis_names == Names{"x", "y"});
  CHECK(numbers(dataset.levels[0].y) == Numbers{1, 2, 3});
}

TEST_CASE("What was understood is said, and units and cells are kept") {
  const auto files = exports_of_three_nodes();
  CHECK(
      read_exports({files[2]}).notes ==
      Names{
          R"note(u0 has 3 nodes at "X Location (m)", "Y Location (m)", "Z Location (m)", of which only "x", "y" vary; left out "Node Number" (a manifest's "channels" keep numbers))note"});
  CHECK(read_exports({files[2]}).levels[0].grid.axis_units == Names{"m", "m"});
  CHECK(read_exports({files[12]}).levels[0].grid.axis_units == Names{"mm", "mm"});
  CHECK(read_exports({files[8]}).levels[0].grid.cells ==
        Cells{{CellType::triangle}, {0, 1, 2}, {3}});
  CHECK_THROWS_WITH(read_exports({"x T\nm K\n0 1\n1 2\n", "x T\nm degC\n0 1\n1 2\n"}),
                    Contains("same units"));
  CHECK_THROWS_WITH(check(read_exports({"x [m],T\n0,1\n1,2\n", "x [mm],T\n0,1\n1,2\n"})),
                    Contains("\"mm\""));
}

TEST_CASE("Time is the axis of a history") {
  const std::string text = GENERATE(from_range(exports_of_a_history()));
  CAPTURE(text);
  const Level level = read_exports({text}).levels[0];
  CHECK(level.grid.coords == Numbers{0, 2, 5});
  CHECK(level.grid.axis_names == Names{"t"});
  CHECK(Numbers{level.value(0), level.value(1), level.value(2)} == Numbers{1, 2, 3});
}

TEST_CASE("OpenFOAM's vectors in brackets become named channels") {
  const auto [text, first, last, count] = GENERATE(from_range(openfoam_histories()));
  CAPTURE(text);
  const Dataset dataset = read_exports({text});
  REQUIRE(dataset.channels.size() == count);
  CHECK(dataset.channels.front() == first);
  CHECK(dataset.channels.back() == last);
  CHECK(dataset.levels[0].grid.axis_names == Names{"t"});
  CHECK(dataset.levels[0].grid.coords == Numbers{1, 2});
  for (std::size_t c = 0; c < count; ++c) CHECK(dataset.levels[0].value(2 * c + 1) == c + 1);
}

TEST_CASE("A history that a solver is still writing is refused at its last line") {
  CHECK_THROWS_WITH(read_exports({"# Time U\n#\n1 (1 2 3)\n2 (1 2"}),
                    Contains("line 4 has 3 values"));
}

TEST_CASE("The values tell a time from a temperature") {
  CHECK(read_exports({"x,t\n0,1\n1,2\n2,3\n"}).channels == Names{"t"});
  CHECK(read_exports({"T,x\n1,0\n2,1\n3,2\n"}).channels == Names{"T"});
  const std::string long_form = "t,x,u\n0,0,1\n0,1,2\n5,0,3\n5,1,4\n";
  CHECK(read_exports({long_form}).levels[0].series.at(0)->times == Numbers{0, 5});
  CHECK(read_exports({long_form}, R"("axes": ["t", "x"],)").levels[0].grid.axis_names ==
        Names{"t", "x"});
  const Dataset wide_form =
      read_exports({"% x  u (m) @ t=0, a=1  u (m) @ t=5, a=1\n0  1  3\n1  2  4\n"});
  CHECK(wide_form.channels == Names{"u (m) @ t=0", "u (m) @ t=5"});
}

TEST_CASE("A manifest's columns and channels settle the rest") {
  const std::string text = "Node,p,q,y\n1,0,5,1\n2,1,6,2\n";
  for (const std::string columns : {R"(["node", "x", "a", "b"])", R"(["x", "a", "b"])"}) {
    const Dataset dataset = read_exports({text}, R"("columns": )" + columns + ",");
    CHECK(dataset.channels == Names{"a", "b"});
    CHECK(dataset.levels[0].grid.coords == Numbers{0, 1});
  }
  CHECK(read_exports({"x,y,u\n0,5,1\n1,6,2\n"}, R"("channels": ["y"],)").levels[0].grid.coords ==
        Numbers{0, 1});
}

TEST_CASE("A table of nodes is never taken for an image or a line") {
  CHECK_THROWS_WITH(read_exports(unnamed_tables("", 8)),
                    Contains("names no positions") && Contains("\"columns\""));
  CHECK_THROWS_WITH(read_exports(unnamed_tables("eta T\n", 2)), Contains("names no positions"));
  const Grid grid =
      read_exports(unnamed_tables("", 8), R"("axes": ["x", "t [s]"],)").levels[0].grid;
  CHECK(grid == Grid{.shape = {9, 8}, .axis_names = {"x", "t"}, .axis_units = {"", "s"}});
}

TEST_CASE("A damaged export is refused with its line") {
  CHECK_THROWS_WITH(read_exports({"x,y,T\n0,0,1\n1,0,oops\n0,1,3\n"}),
                    Contains("line 3") && Contains("oops"));
  CHECK_THROWS_WITH(read_exports({"x,y,T\n0,0,oops\n1,0,2\n"}),
                    Contains("line 2") && Contains("oops"));
  CHECK_THROWS_WITH(read_exports({"x,y,T\n0,0\n1,0,2\n0,1,3\n"}), Contains("line 2"));
  CHECK_THROWS_WITH(read_exports({"VARIABLES = X T\nZONE I=3\n0 1\n1 2\n"}),
                    Contains("do not fit"));
  CHECK_THROWS_WITH(read_exports({"x p\n0 1K\n1 2K\n"}), Contains("\"p\" holds no numbers"));
}

TEST_CASE("Dakota's table of runs loses its numbering") {
  const Dataset dataset =
      read_folder({{"dataset.json", R"({"runs": "d.dat", "outputs": ["f"]})"},
                   {"d.dat", "%eval_id interface a mesh f\n1 NO_ID 0.5 8 2\n2 NO_ID 0.7 8 3\n"}});
  CHECK(dataset.inputs == Names{"a"});
  CHECK(numbers(dataset.levels[0].y) == Numbers{2, 3});
}

TEST_CASE("A column that restates the mesh is left out and named") {
  const auto inputs_of = [](const std::string& name, const Numbers& column) {
    std::string table = "a," + name + ",mesh,output\n";
    for (std::size_t i = 0; i < column.size(); ++i) {
      table += std::to_string(i % 3) + ".5," + std::to_string(column[i]) +
               (i < 3 ? ",8,1\n" : ",16,1\n");
    }
    return read_folder({{"runs.csv", table}});
  };
  const Dataset dataset = inputs_of("h", {0.5, 0.5, 0.5, 0.25, 0.25});
  CHECK(dataset.inputs == Names{"a"});
  CHECK(dataset.levels[1].x == Numbers{0.5, 1.5});
  CHECK_THAT(dataset.notes.at(0), Contains("\"h\""));
  CHECK(inputs_of("elements", {61, 64, 70, 250, 262}).inputs == Names{"a"});
  CHECK(inputs_of("load", {61, 64, 70, 250, 262}).inputs == Names{"a", "load"});
  CHECK(inputs_of("cells", {3, 5, 7, 3, 5}).inputs == Names{"a", "cells"});
}

}  // namespace ifc::testing
