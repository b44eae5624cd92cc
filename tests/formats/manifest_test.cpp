#include <catch2/catch.hpp>

#include "folder.hpp"

namespace ifc::testing {
namespace {

using Catch::Contains;

/// Two runs of three inputs, with fields in y.npy.
Folder one_level(const std::string& level_keys, const Shape& y_shape,
                 const std::string& top_keys = "") {
  return {{"dataset.json", "{" + top_keys + R"("levels": [{"mesh": 8, "x": "x.npy", "y": "y.npy")" +
                               level_keys + "}]}"},
          {"x.npy", counting_npy({2, 3})},
          {"y.npy", counting_npy(y_shape)}};
}

}  // namespace

TEST_CASE("A manifest's levels, names and paths are read") {
  const Dataset dataset = read_folder({
      {"study/dataset.json",
       "\xEF\xBB\xBF"
       R"({"inputs": ["a", "b"], "centering": "cell", // Note
         "levels": [{"spacing": 0.1, "x": "fine\\x.csv", "y": "../y.npy"},
                    {"spacing": 0.5, "x": "./all.npz:x", "y": "all.npz:y"}]})"},
      {"study/test.json", "{}"},
      {"study/fine/x.csv", "b,time,a\n2,99,1\n"},
      {"y.npy", counting_npy({1, 4, 6})},
      {"study/all.npz/x.npy", counting_npy({3, 2})},
      {"study/all.npz/y.npy", counting_npy({3, 2, 3})},
  });
  CHECK(dataset.inputs == Names{"a", "b"});
  CHECK(dataset.centering == Centering::cell);
  CHECK(dataset.fidelity_kind == FidelityKind::spacing);
  REQUIRE(dataset.levels.size() == 2);
  CHECK(dataset.levels[0].label == 0.1);
  CHECK(dataset.levels[0].x == Numbers{1, 2});
  CHECK(dataset.levels[0].grid.shape == Shape{4, 6});
  CHECK(dataset.levels[1].runs == 3);
  CHECK(dataset.levels[1].y_source == "study/all.npz:y");
}

TEST_CASE("One input, one run and one output may each lack their axis") {
  Folder folder = one_level("", GENERATE(Shape{2}, Shape{2, 1}));
  folder["x.npy"] = counting_npy(GENERATE(Shape{2}, Shape{2, 1}));
  const Level level = read_folder(folder).levels.at(0);
  CHECK(level.runs == 2);
  CHECK(level.input_count() == 1);
  CHECK(level.grid.shape.empty());

  folder["x.npy"] = counting_npy({3});
  folder["y.npy"] = counting_npy({1, 5});
  CHECK(read_folder(folder).levels.at(0).input_count() == 3);
}

TEST_CASE("Runs in columns are transposed when the manifest says so, and suggested otherwise") {
  CHECK_THROWS_WITH(read_folder(one_level("", {3, 2})),
                    Contains("x.npy has 2 runs") && Contains(R"("runs_in_columns": "y")"));
  Folder folder = one_level(R"(, "runs_in_columns": "y")", {3, 1, 2});
  CHECK(numbers(read_folder(folder).levels[0].y) == Numbers{0, 2, 4, 1, 3, 5});

  CHECK_THROWS_WITH(read_folder(one_level("", {4, 3})), Contains(R"("runs_in_columns": true)"));
  folder = one_level("", {4, 3}, R"("runs_in_columns": true,)");
  CHECK(read_folder(folder).levels[0].x == Numbers{0, 3, 1, 4, 2, 5});
}

TEST_CASE("Flat fields take the manifest's shape, in either order") {
  const Level rows = read_folder(one_level(R"(, "shape": [2, 3])", {2, 6})).levels[0];
  CHECK(rows.grid.shape == Shape{2, 3});
  const Level columns =
      read_folder(one_level(R"(, "shape": [2, 3], "order": "F")", {2, 6})).levels[0];
  CHECK(columns.grid.shape == Shape{2, 3});
  CHECK(numbers(columns.y) == Numbers{0, 2, 4, 1, 3, 5, 6, 8, 10, 7, 9, 11});
}

TEST_CASE("Channels may be the first or the last axis, or a table's header") {
  const std::string channels = R"("channels": ["u", "p"],)";
  CHECK(read_folder(one_level("", {2, 2, 5}, channels)).levels[0].grid.shape == Shape{5});
  CHECK(read_folder(one_level("", {2, 2}, channels)).levels[0].grid.shape.empty());
  CHECK(numbers(read_folder(one_level("", {2, 3, 2}, channels)).levels[0].y) ==
        Numbers{0, 2, 4, 1, 3, 5, 6, 8, 10, 7, 9, 11});

  Folder folder = one_level("", {1});
  folder["dataset.json"] = R"({"levels": [{"mesh": 8, "x": "x.npy", "y": "y.csv"}]})";
  folder["y.csv"] = "drag,lift\n1,2\n3,4\n";
  CHECK(read_folder(folder).channels == Names{"drag", "lift"});
  folder["y.csv"] = "t=0.5,t=1\n1,2\n3,4\n";
  CHECK(read_folder(folder).levels[0].grid.shape == Shape{2});
}

TEST_CASE("Node positions may be in rows or in columns") {
  Folder folder = one_level(R"(, "coords": "nodes.npy")", {2, 4});
  folder["nodes.npy"] = counting_npy({4, 2});
  CHECK(read_folder(folder).levels[0].grid == Grid{{4}, {0, 1, 2, 3, 4, 5, 6, 7}});
  folder["nodes.npy"] = counting_npy({2, 4});
  CHECK(read_folder(folder).levels[0].grid == Grid{{4}, {0, 4, 1, 5, 2, 6, 3, 7}});
  folder["nodes.npy"] = counting_npy({5, 2});
  CHECK_THROWS_WITH(read_folder(folder), Contains("y.npy") && Contains("5 nodes"));
}

TEST_CASE("Each run may have its own file and its own mesh") {
  Folder folder = {{"dataset.json", R"({"levels": [{"mesh": [8, 9, 8], "x": "x.npy",
                                                     "y": ["a.txt", "b.txt", "c.npy"]}]})"},
                   {"x.npy", counting_npy({3})},
                   {"a.txt", "1\n2\n"},
                   {"b.txt", "3 4 5\n"},
                   {"c.npy", npy_file("'<f4'", "(2,)", std::vector{6.0F, 7.0F})}};
  const Dataset dataset = read_folder(folder);
  REQUIRE(dataset.levels.size() == 2);
  CHECK(dataset.levels[0].x == Numbers{0, 2});
  CHECK(numbers(dataset.levels[0].y) == Numbers{1, 2, 6, 7});
  CHECK(dataset.levels[1].label == 9);
  CHECK(dataset.levels[1].grid.shape == Shape{3});

  folder["dataset.json"] = R"({"levels": [{"mesh": "m.npy", "x": "x.npy", "y": "y.npy"}]})";
  folder["m.npy"] = counting_npy({3}, 10);
  folder["y.npy"] = counting_npy({3, 2});
  const Level last = read_folder(folder).levels.at(2);
  CHECK(last.label == 12);
  CHECK(numbers(last.y) == Numbers{4, 5});
}

TEST_CASE("Input columns are matched between levels by name") {
  Folder folder = {{"dataset.json", R"({"levels": [{"mesh": 8, "x": "a.csv", "y": "y.npy"},
                                                   {"mesh": 9, "x": "b.csv", "y": "y.npy"}]})"},
                   {"a.csv", "E [GPa],nu\n200,0.3\n"},
                   {"b.csv", "Nu,E [GPa]\n0.3,200\n"},
                   {"y.npy", counting_npy({1, 2})}};
  CHECK(read_folder(folder).levels[1].x == Numbers{200, 0.3});
  folder["b.csv"] = "E [MPa],nu\n200000,0.3\n";
  CHECK_THROWS_WITH(read_folder(folder), Contains("same units"));
  folder["b.csv"] = "poisson,young\n0.3,200\n";
  CHECK_THROWS_WITH(read_folder(folder), Contains("b.csv") && Contains("earlier level"));
}

TEST_CASE("A fault in a manifest is named with its place and cure") {
  const auto [level_keys, top_keys, cause] = GENERATE(table<std::string, std::string, std::string>({
      {R"(, "cords": "c.npy")", "",
       R"(level 1 has the unknown key "cords". Did you mean "coords")"},
      {"", R"("Inputs": ["a"],)", R"(Did you mean "inputs")"},
      {"", R"("solver": "mine",)", "The keys here are"},
      {R"(, "mesh": 9)", "", R"(the key "mesh" twice)"},
      {R"(, "spacing": 1)", "", "exactly one of"},
      {R"(, "coords": "c.npy")", "", "level 1: c.npy is not among the files"},
      {R"(, "coords": "c.mat:p")", "", "only the ifc command"},
      {R"(}, {"spacing": 1, "x": "x.npy", "y": "y.npy")", "", "label every level the same way"},
      {R"(}, {"mesh": "n/a", "x": "x.npy", "y": "y.npy")", "", "is not a number"},
      {R"(}, {"mesh": 9, "x": "x.npy")", "", R"(level 2 lacks the key "y")"},
      {R"(, "shape": [2, 2])", "", "do not fit the shape (2, 2)"},
      {R"(, "shape": [-1])", "", "one to three lengths"},
      {"", R"("channels": ["u", "v"],)", "must hold the 2 channels"},
      {"", R"("centering": "face",)", R"("node" or "cell")"},
      {",", "", "line 1, column"},
  }));
  CHECK_THROWS_WITH(read_folder(one_level(level_keys, {2, 5}, top_keys)), Contains(cause));
}

TEST_CASE("Too many axes or runs are refused") {
  CHECK_THROWS_WITH(read_folder(one_level("", {2, 2, 2, 2, 2})), Contains("limit of 3 axes"));
  Folder folder = one_level("", {100'001});
  folder["x.npy"] = folder["y.npy"];
  CHECK_THROWS_WITH(read_folder(folder), Contains("limit of 100000 runs"));
}

TEST_CASE("The entry must be clear") {
  CHECK_THROWS_WITH(read_folder({{"a.json", ""}, {"b.json", ""}}), Contains("name one"));
  CHECK_THROWS_WITH(read_folder({{"x.npy", ""}}), Contains("no dataset.json"));
}

}  // namespace ifc::testing
