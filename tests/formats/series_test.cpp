#include "data/series.hpp"

#include <catch2/catch.hpp>

#include "formats/series_samples.hpp"

namespace ifc::testing {
namespace {

const ListedSteps kStripSteps{{"0", "s0.vtu"}, {"2", "s2.vtu"}, {"10", "s10.vtu"}};

Folder strip_folder() {
  Folder folder{{"a.pvd", pvd_of(kStripSteps)}, {"a.vtu.series", series_of(kStripSteps)}};
  ListedSteps blocks;
  for (const auto& [time, file] : kStripSteps) {
    folder[file] = strip_vtu(std::stoi(time));
    folder["m" + time + ".vtm"] = strip_vtm(file, "inlet.vtp");
    blocks.emplace_back(time, "m" + time + ".vtm");
  }
  folder["inlet.vtp"] = inlet_vtp();
  folder["a.vtm.series"] = series_of(blocks);
  return folder;
}

Dataset read_one_run(Folder folder, const std::string& file) {
  folder["runs.csv"] = "a,mesh,file\n1,2," + file;
  return read_folder(folder, "runs.csv");
}

Numbers steps_in(const Dataset& dataset, std::size_t run = 0) {
  const Level& level = dataset.levels.at(0);
  return numbers(
      read_steps(*level.series.at(run), dataset.channel_count() * level.grid.nodes(), false));
}

}  // namespace

TEST_CASE("Each form of a series gives the same run") {
  const std::string file = GENERATE("a.pvd", "a.vtu.series", "a.vtm.series", "s*.vtu", "m*.vtm");
  CAPTURE(file);
  const Dataset dataset = read_one_run(strip_folder(), file);
  CHECK(dataset.channels == Names{"T"});
  CHECK(dataset.levels[0].runs == 1);
  CHECK(dataset.levels[0].series.at(0)->times == Numbers{0, 2, 10});
  CHECK(steps_in(dataset) == Numbers{0, 0, 1, 1, 2, 2, 2, 2, 3, 3, 4, 4, 10, 10, 11, 11, 12, 12});
}

TEST_CASE("A table with a time column is a series, in any order of its rows") {
  const Folder folder{{"u.csv", "t [s],x,T\n0,0,1\n0,1,2\n5,1,6\n5,0,5\n2,0,3\n2,1,4\n"}};
  const Dataset dataset = read_one_run(folder, "u.csv");
  CHECK(dataset.time_unit == "s");
  CHECK(dataset.levels[0].series.at(0)->times == Numbers{0, 2, 5});
  CHECK(steps_in(dataset) == Numbers{1, 2, 3, 4, 5, 6});

  CHECK_THROWS_WITH(
      read_one_run({{"u.csv", "time,x,T\n0,0,1\n0,1,2\n0,2,1\n1,0.1,3\n1,1.5,4\n1,3,2\n"}},
                   "u.csv"),
      Catch::Contains("u.csv at time 1 has another mesh"));
  CHECK(read_one_run({{"u.csv", "x,time\n0,0\n1,0\n2,0\n3,1\n4,1\n5,1\n"}}, "u.csv").channels ==
        Names{"time"});
}

TEST_CASE("An array takes stated times, for all its runs or for each") {
  Folder folder{{"x.npy", counting_npy({2, 1})}, {"y.npy", counting_npy({2, 3, 2})}};
  const auto read = [&](const std::string& times) {
    folder["dataset.json"] =
        R"({"levels":[{"mesh":2,"x":"x.npy","y":"y.npy","times":)" + times + "}]}";
    return read_folder(folder);
  };
  CHECK(read("[0, 1, 4]").levels[0].grid.shape == Shape{2});
  CHECK(steps_in(read("[0, 1, 4]"), 1) == Numbers{6, 7, 8, 9, 10, 11});
  folder["t.npy"] = npy_file("'<f8'", "(2, 3)", Numbers{0, 1, 2, 0, 3, NAN});
  CHECK(read("\"t.npy\"").levels[0].series[1]->times == Numbers{0, 3});
  CHECK(steps_in(read("\"t.npy\""), 1) == Numbers{6, 7, 8, 9});
  CHECK_THROWS_WITH(read("[0, 1]"), Catch::Contains("y.npy") && Catch::Contains("times"));
  CHECK_THROWS_WITH(read("[0, 2, 1]"), Catch::Contains("back"));
}

TEST_CASE("Blocks and pieces make one field, with its regions") {
  Folder folder = strip_folder();
  const Dataset blocks = read_one_run(folder, "m2.vtm");
  CHECK(!blocks.has_series());
  CHECK(names_of(blocks.levels[0].grid.regions) == Names{"inlet"});
  CHECK(blocks.levels[0].grid.regions[0].sides.nodes.size() == 2);

  folder["zones.vtu"] = strip_vtu(0, 0, 3);
  const Grid zoned = read_one_run(folder, "zones.vtu").levels[0].grid;
  CHECK(names_of(zoned.regions) == Names{"zone=7", "zone=8"});
  CHECK(zoned.regions[0].cells == std::vector<std::uint32_t>{0, 1});

  folder.insert({{"l.vtu", strip_vtu(0, 0, 1)},
                 {"r.vtu", strip_vtu(0, 1, 1)},
                 {"a.pvtu", strip_pvtu("l.vtu", "r.vtu")}});
  const Level pieces = read_one_run(folder, "a.pvtu").levels[0];
  CHECK(pieces.grid.cells.size() == 2);
  for (std::size_t j = 0; j < pieces.grid.nodes(); ++j)
    CHECK(numbers(pieces.y)[j] == pieces.grid.coords[2 * j]);
}

TEST_CASE("A broken series is refused with its file and the cause") {
  const auto refusal = [](const Folder& changes, const std::string& file = "a.pvd") {
    Folder folder = changes;
    folder.merge(strip_folder());
    try {
      steps_in(read_one_run(folder, file));
    } catch (const Error& error) {
      return std::string(error.what());
    }
    return std::string("none");
  };
  using Catch::Contains;
  CHECK_THAT(refusal({{"a.pvd", pvd_of({{"0", "s0.vtu"}, {"1", "lost.vtu"}})}}),
             Contains("a.pvd at time 1") && Contains("lost.vtu"));
  CHECK_THAT(refusal({{"s10.vtu", strip_vtu(10).substr(0, 300)}}),
             Contains("s10.vtu") && Contains("cut"));
  CHECK_THAT(refusal({{"a.pvd", pvd_of(kStripSteps).substr(0, 90)}}),
             Contains("a.pvd") && Contains("cut"));
  CHECK_THAT(refusal({{"a.vtu.series", series_of(kStripSteps).substr(0, 60)}}, "a.vtu.series"),
             Contains("a.vtu.series") && Contains("JSON"));
  CHECK_THAT(refusal({{"a.pvd", pvd_of({{"0", "s0.vtu"}, {"2", "s2.vtu"}, {"1", "s10.vtu"}})}}),
             Contains("a.pvd") && Contains("back"));
  CHECK_THAT(refusal({{"a.pvd", pvd_of({{"0", "s0.vtu"}, {"2", "s2.vtu"}, {"2", "s10.vtu"}})}}),
             Contains("a.pvd") && Contains("2"));
  for (const std::string& other : {strip_vtu(0, 0, 1), strip_vtu(0, 0, 2, 3)})
    CHECK_THAT(refusal({{"s0.vtu", other}}), Contains("s0.vtu has another mesh than s2.vtu"));
  CHECK_THAT(refusal({{"a.pvd", pvd_of({{"soon", "s0.vtu"}})}}),
             Contains("\"soon\", which is no number"));
  CHECK_THAT(refusal({{"a.pvd", pvd_of({{"0", "a.pvd"}})}}), Contains("a series within a series"));
  CHECK_THAT(refusal({{"m2.vtm", strip_vtm("m2.vtm", "inlet.vtp")}}, "m2.vtm"),
             Contains("a list within a list"));
  CHECK_THAT(refusal({}, "q*.vtu"), Contains("no file fits q*.vtu"));

  std::string nested;
  for (int depth = 0; depth < 100'000; ++depth) nested += "<Block>";
  CHECK_THAT(refusal({{"m2.vtm", "<VTKFile>" + nested}}, "m2.vtm"),
             Contains("m2.vtm is past the limit"));
  CHECK_THAT(refusal({{"a.vtu.series", std::string(100'000, '[')}}, "a.vtu.series"),
             Contains("a.vtu.series") && Contains("nest"));
}

}  // namespace ifc::testing
