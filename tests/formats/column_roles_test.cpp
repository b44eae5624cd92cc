#include <catch2/catch.hpp>
#include <cmath>
#include <functional>

#include "base/message.hpp"
#include "folder.hpp"

namespace ifc::testing {
namespace {

using Catch::Contains;

/// The column beside an input `a`. The last `fine` rows are on a second mesh, and repeat the first.
std::string table_with(const std::string& name, const Numbers& column, std::size_t fine = 0) {
  std::string table = name + ",a,mesh,output\n";
  for (std::size_t i = 0, coarse = column.size() - fine; i < column.size(); ++i)
    table += message(column[i], ",", std::sin(i % coarse + 1), i < coarse ? ",8,1\n" : ",16,2\n");
  return table;
}

Dataset read_runs(const std::string& table, const ModelColumns& model = {}) {
  return read_folder({{"runs.csv", table}}, {}, model);
}

/// Six rows of an export, from the run's number and the row's.
std::vector<std::string> exports_of(const std::string& header,
                                    const std::function<std::string(int, int)>& row) {
  std::vector<std::string> files(3, header + "\n");
  for (int i = 0; i < 18; ++i) files[i / 6] += row(i / 6, i % 6) + "\n";
  return files;
}

}  // namespace

TEST_CASE("A real input stays one, whatever it is called") {
  const std::string name = GENERATE("interface", "Interface [mm]", "case", "sample", "node", "id",
                                    "run", "index", "no", "step", "time", "cost", "size", "level");
  CAPTURE(name);
  const Names both{name, "a"};
  CHECK(read_runs(table_with(name, {0.3, 0.9, 0.1, 0.5, 0.3, 0.9}, 2)).inputs == both);
  CHECK(read_runs(table_with(name, {1, 2, 3, 1, 2, 3, 1, 2, 3}, 3)).inputs == both);
  CHECK(read_runs(table_with(name, {10, 20, 30, 40, 10, 20}, 2)).inputs == both);
  CHECK(read_runs(name + ",mesh,output\n1,8,0\n2,8,0\n3,8,0\n4,8,0\n5,8,0\n6,8,0\n").inputs ==
        Names{name});
  if (name == "cost") return;
  CHECK(read_runs(name + ",a,mesh,output\n1,5,8,0\n2,5,8,0\n3,5,8,0\n4,5,8,0\n").inputs == both);
}

TEST_CASE("A column that numbers the runs is left out, with a note that says how to keep it") {
  const std::string name = GENERATE("run", "Case", "sample", "id", "index", "No.", "Run (#)");
  const Numbers column = GENERATE(Numbers{1, 2, 3, 4, 5, 6}, Numbers{0, 1, 2, 3, 0, 1},
                                  Numbers{104, 101, 102, 107, 104, 101});
  CAPTURE(name, column);
  const std::string table = table_with(name, column, 2);
  const Dataset dataset = read_runs(table);
  CHECK(dataset.inputs == Names{"a"});
  REQUIRE(dataset.notes.size() == 1);
  CHECK_THAT(dataset.notes[0], Contains(name) && Contains("\"inputs\""));
  const std::string manifest = R"({"runs": "t.csv", "inputs": [")" + name + R"(", "a"]})";
  CHECK(read_folder({{"dataset.json", manifest}, {"t.csv", table}}).inputs == Names{name, "a"});
}

TEST_CASE("A unit shows a measurement, and counting on through the levels shows a counter") {
  CHECK(read_runs(table_with("Sample [mm]", {1, 2, 3, 4})).inputs.size() == 2);
  CHECK(read_runs(table_with("design", {1, 2, 3, 4, 5, 6}, 2)).inputs == Names{"a"});
  const Dataset one_level = read_runs(table_with("design", {1, 2, 3, 4, 5, 6}));
  CHECK(one_level.inputs.size() == 2);
  CHECK_THAT(one_level.notes.at(0), Contains("\"design\" for input"));
  CHECK(read_runs(table_with("cost", {3, 4, 3, 4, 30, 41}, 2)).costs.size() == 6);
}

TEST_CASE("A test table has the roles of its model, even with one row or two") {
  for (const std::string name : {"case", "id", "cost", "status"}) {
    for (const Numbers& column : {Numbers{1}, Numbers{1, 2}}) {
      CHECK(read_runs(table_with(name, column), {{name, "a"}}).inputs == Names{name, "a"});
      CHECK(read_runs(table_with(name, column), {{"a"}}).inputs == Names{"a"});
    }
  }
  const Dataset bare =
      read_runs("a,solver,mesh,lift,drag\n1,sst,8,2,3\n", {{"a"}, {"drag", "lift"}});
  CHECK(bare.channels == Names{"drag", "lift"});
  CHECK(numbers(bare.levels[0].y) == Numbers{3, 2});
  CHECK(read_exports({"x,T,cell,p\n0,1,0,5\n1,2,0,5\n"}, "", {{"a"}, {"T", "cell"}}).channels ==
        Names{"T", "cell"});
}

TEST_CASE("The tables of a manifest's levels agree on their labels") {
  const auto inputs_of = [](const std::string& coarse, const std::string& fine) {
    return read_folder({{"dataset.json", R"({"levels": [{"mesh": 9, "x": "f.csv", "y": "f.npy"},
                                                        {"mesh": 4, "x": "c.csv", "y": "c.npy"}]})"},
                        {"c.csv", "id,a\n" + coarse},
                        {"f.csv", "id,a\n" + fine},
                        {"c.npy", counting_npy({5})},
                        {"f.npy", counting_npy({2})}})
        .inputs;
  };
  CHECK(inputs_of("1,.1\n2,.2\n3,.3\n4,.4\n5,.5\n", "1,.1\n5,.5\n") == Names{"a"});
  CHECK(inputs_of("1,.1\n2,.2\n1.5,.3\n4,.4\n5,.5\n", "1,.1\n2,.2\n") == Names{"id", "a"});
}

TEST_CASE("A channel that is zero in one run stays one, whatever it is called") {
  const std::string name = GENERATE("NO", "n", "id", "cell", "index", "interface", "sample", "step",
                                    "time", "status", "Y", "r");
  const int zero_run = GENERATE(0, 1, 2);
  CAPTURE(name, zero_run);
  const Dataset dataset = read_exports(exports_of("x,T," + name, [&](int run, int row) {
    return message(row, ",", 300 + row, ",", (run - zero_run) * std::sin(row));
  }));
  CHECK(dataset.channels == Names{"T", name});
  CHECK(dataset.levels.size() == 1);
  CHECK(dataset.notes.size() == 1);
}

TEST_CASE("Numbering in an export is left out in every run") {
  for (const std::string name : {"No.", "n", "id", "cell", "Node Label", "sample"}) {
    const auto files = exports_of(
        name + ",x,T", [](int run, int row) { return message(row + 1, ",", row / 2.0, ",", run); });
    CHECK(read_exports(files).channels == Names{"T"});
    CHECK_THAT(read_exports(files).notes.at(0), Contains("left out \"" + name));
    CHECK(read_exports(files, R"("channels": [")" + name + "\"],").channels == Names{name});
  }
  const auto in_ppm =
      exports_of("x,NO", [](int run, int row) { return message(row, ",", run * row); });
  CHECK(read_exports(in_ppm).channels == Names{"NO"});
  const auto steps = exports_of("Time Step,flow-time,x", [](int run, int row) {
    return message(10 * row, ",", row / 4.0, ",", run);
  });
  CHECK(read_exports(steps).channels == Names{"x"});
}

TEST_CASE("An x that moves along a fixed line is a value, unless the axes are stated") {
  const auto quality = exports_of("z,x,T", [](int run, int row) {
    return message(row, ",", (run + 1) * row / 20.0, ",", row);
  });
  CHECK(read_exports(quality).channels == Names{"x", "T"});
  CHECK_THAT(read_exports(quality).notes.at(0), Contains("\"axes\""));
  CHECK(read_exports(quality, R"("axes": ["z", "x [m]"],)").channels == Names{"T"});
  const auto diagonal = exports_of(
      "x,y,T", [](int run, int row) { return message(row, ",", 2 * row + run * 1e-7, ",", run); });
  CHECK(read_exports(diagonal).channels == Names{"T"});
  const auto shifted =
      exports_of("x,y,T", [](int run, int row) { return message(row, ",", run, ",", run); });
  CHECK(read_exports(shifted).channels == Names{"T"});
}

TEST_CASE("On a plane, only a name that does not go with the other positions' can be a value") {
  const auto channels_of = [](const std::string& header) {
    const auto row = [](int run, int i) {
      return message(i % 3, ",", i / 3, ",", run * i / 8.0, ",1");
    };
    return read_exports(exports_of(header, row)).channels;
  };
  CHECK(channels_of("x,y,Z,T") == Names{"Z", "T"});
  CHECK(channels_of("X,Y,x,T") == Names{"x", "T"});
  CHECK(channels_of("r,z,x,T") == Names{"x", "T"});
  CHECK(channels_of("x,y,z,T") == Names{"T"});
}

TEST_CASE("A constant position goes only if it is so in every run, and is never a value") {
  const std::string flat = "x,y,z,T\n0,0,0,1\n1,0,0,2\n0,1,0,3\n";
  const std::string tilted = "x,y,z,T\n0,0,0,1\n1,0,0.5,2\n0,1,0,3\n";
  const Dataset both = read_exports({flat, tilted});
  for (const Level& level : both.levels) CHECK(level.grid.dimensions() == 3);
  const Dataset titled = read_exports({flat}, R"("axes": ["x [m]", "y [m]"],)");
  CHECK(titled.channels == Names{"T"});
  CHECK(titled.levels[0].grid.axis_units == Names{"m", "m"});
}

TEST_CASE("Time is the axis beside a state called x, though times recur") {
  const auto [times, rows_apart] = GENERATE(
      table<Numbers, double>({{{0, 1, 1, 2, 2, 3, 3}, 0},       // Each written twice.
                              {{0, 0, 1, 1, 2, 2, 3, 3}, 0.1},  // Both sides of each event.
                              {{0, 1, 2, 3, 4, 5, 3, 4, 5, 6, 7, 8, 9}, 0.1}}));  // A restart.
  const std::string axis = GENERATE("time", "t", "freq (Hz)");
  std::vector<std::string> files(2, axis + ",x,v\n");
  for (std::size_t row = 0; row < times.size(); ++row) {
    files[0] += message(times[row], ",0,0\n");
    files[1] += message(times[row], ",",
                        std::tanh(times[row]) + rows_apart * static_cast<double>(row), ",1\n");
  }
  const Dataset dataset = read_exports(files);
  CHECK(dataset.channels == Names{"x", "v"});
  CHECK(dataset.levels[0].grid.coords == times);
}

}  // namespace ifc::testing
