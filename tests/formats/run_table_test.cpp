#include <catch2/catch.hpp>

#include "folder.hpp"

namespace ifc::testing {
namespace {

using Catch::Contains;

Folder with_fields(const std::string& runs) {
  return {{"runs.csv", runs},
          {"out/a.txt", "1 2\n3 4\n"},
          {"out/b.txt", "5 6\n7 8\n"},
          {"out/c d.npy", counting_npy({3, 3})}};
}

Dataset read_one_run(const std::string& field, const std::string& manifest_keys = "") {
  return read_folder({{"dataset.json", "{" + manifest_keys + R"("runs": "t.csv"})"},
                      {"t.csv", "a,mesh,file\n1,8,u.csv\n"},
                      {"u.csv", field}});
}

}  // namespace

TEST_CASE("A run table gives the same dataset however it was saved") {
  const std::string runs = GENERATE(
      "load,E,mesh,file\nkN,GPa,-,\n0.5,1000,2,out/a.txt\n1,2,3,out/c d.npy\n3,4,2,out/b.txt\n",
      "\xEF\xBB\xBFMesh study;;;\r\n;;;\r\nload;E;Mesh;File\r\n0,5;1.000;2;out\\a.txt\r\n"
      "1;2;3;out\\c d.npy\r\n3;4;2;out\\b.txt\r\n;;;\r\n",
      "Run\tField file\tmesh (cells)\tload\tE\tNotes\nA\tout/a.txt\t2\t0.5\t1e3\t1, 2, 3\n"
      "B\tout/c d.npy\t3\t1\t2\t\nC\tout/b.txt\t2.0\t3\t4\t\"two\nlines\"\n",
      "A mesh study\n# load E mesh file\n0.5 1000 2 out/a.txt\n# 9 9 9 gone.txt\n"
      "1 2 3 \"out/c d.npy\"\n3 4 2 out/b.txt",
      ",load, E ,mesh,file\n0,0.5,1000,2, out/a.txt\n1,1,2,3,out/c d.npy\n5,3,4,2,out/b.txt\n");
  CAPTURE(runs);
  const Dataset dataset = read_folder(with_fields(runs));
  CHECK(dataset.inputs == Names{"load", "E"});
  REQUIRE(dataset.levels.size() == 2);
  CHECK(dataset.levels[0].label == 2);
  CHECK(dataset.levels[0].x == Numbers{0.5, 1000, 3, 4});
  CHECK(numbers(dataset.levels[0].y) == Numbers{1, 2, 3, 4, 5, 6, 7, 8});
  CHECK(dataset.levels[1].grid.shape == Shape{3, 3});
}

TEST_CASE("A cost column is no input unless it is listed, and may have gaps") {
  Folder folder = with_fields("a,mesh,file,Cost [s]\n1,2,out/a.txt,7\n2,2,out/b.txt,\n");
  const Dataset dataset = read_folder(folder);
  CHECK(dataset.inputs == Names{"a"});
  REQUIRE(dataset.costs.size() == 1);
  CHECK((dataset.costs[0].label == 2 && dataset.costs[0].cost == 7));
  folder = with_fields("a,mesh,file,cost\n1,2,out/a.txt,7\n2,2,out/b.txt,8\n");
  folder["dataset.json"] = R"({"runs": "runs.csv", "inputs": ["a", "cost"]})";
  CHECK(read_folder(folder).inputs == Names{"a", "cost"});
}

TEST_CASE("A solver's table of nodes gives the positions and the channels") {
  const std::string field =
      GENERATE("x,y,u,p\n0,0,1,4\n1,0,2,5\n0,1,3,6\n", "r z u p\n0 0 1 4\n1 0 2 5\n0 1 3 6\n",
               "% X Y Z u p\n0 0 0 1 4\n1 0 0 2 5\n0 1 0 3 6",
               "\"u\",\"p\",\"Points:0\",\"Points:1\"\n1,4,0,0\n2,5,1,0\n3,6,0,1\n",
               "nodenumber, x-coordinate, y-coordinate, u, p\n1,0,0,1,4\n2,1,0,2,5\n3,0,1,3,6\n");
  const Dataset dataset = read_one_run(field);
  CHECK(dataset.channels == Names{"u", "p"});
  CHECK(dataset.levels[0].grid.coords == Numbers{0, 0, 1, 0, 0, 1});
  CHECK(numbers(dataset.levels[0].y) == Numbers{1, 2, 3, 4, 5, 6});
  CHECK(numbers(read_one_run(field, R"("channels": ["p"],)").levels[0].y) == Numbers{4, 5, 6});
}

TEST_CASE("Numbered or lone value columns beside positions are channels") {
  CHECK(read_one_run("x,T\n0,1\n1,2\n").channels == Names{"T"});
  const Dataset dataset = read_one_run("x,u1,u2\n0,1,3\n1,2,4\n");
  CHECK(dataset.channels == Names{"u1", "u2"});
}

TEST_CASE("A tall table without a header must be explained") {
  std::string field;
  for (int node = 0; node < 16; ++node) field += std::to_string(node) + " 0.5\n";
  CHECK_THROWS_WITH(read_one_run(field), Contains("u.csv") && Contains("a list of nodes"));
  CHECK(read_one_run(field, R"("columns": ["x", "u"],)").levels[0].grid.coords.size() == 16);
  CHECK(read_one_run(field, R"("shape": [16, 2],)").levels[0].grid == Grid{{16, 2}});
}

TEST_CASE("Runs on one mesh size but different nodes become levels of their own") {
  const Dataset dataset = read_folder({
      {"runs.csv", "a,spacing,file,coords\n1,0.5,u.txt,n.txt\n2,0.5,v.txt,m.txt\n"},
      {"u.txt", "1\n2\n"},
      {"v.txt", "3\n4\n"},
      {"n.txt", "0\n1\n"},
      {"m.txt", "0\n0.9\n"},
  });
  CHECK(dataset.fidelity_kind == FidelityKind::spacing);
  REQUIRE(dataset.levels.size() == 2);
  CHECK(dataset.levels[1].grid == Grid{{2}, {0, 0.9}});
}

TEST_CASE("Scalar outputs stand in the table itself") {
  CHECK(numbers(read_folder({{"r.csv", "a,mesh,output\n1,8,0.5\n"}}).levels[0].y) == Numbers{0.5});
  const Dataset dataset = read_folder({
      {"dataset.json", R"({"runs": "r.csv", "inputs": ["a"], "outputs": ["lift", "drag"]})"},
      {"r.csv", "a,solver,mesh,drag,lift\n1,simple,8,0.5,7\n"},
  });
  CHECK(dataset.channels == Names{"lift", "drag"});
  CHECK(numbers(dataset.levels[0].y) == Numbers{7, 0.5});
}

TEST_CASE("A run with NaN is named by its own file or line") {
  Folder folder = with_fields("a,mesh,file\n1,2,out/a.txt\n2,2,out/b.txt\n,3,out/c d.npy\n");
  folder["out/b.txt"] = "5 6\n7 NaN\n";
  Dataset dataset = read_folder(folder);
  CHECK_THROWS_WITH(check(dataset), Contains("out/b.txt") && Contains("runs.csv, line 4"));
  drop_nonfinite_runs(dataset);
  CHECK(dataset.levels.size() == 1);
}

TEST_CASE("Words are categories, in alphabetical order unless they are stated") {
  const std::string rows = "\nzinc,2,1\ntin,2,2\nzinc,3,3\n";
  const Dataset found = read_folder({{"runs.csv", "metal,mesh,output" + rows}});
  CHECK(found.ranges.at(0).categories == Names{"tin", "zinc"});
  CHECK(found.levels[0].x == std::vector<double>{1, 0});
  const Dataset stated =
      read_folder({{"runs.csv", "metal,mesh,output,Range:metal=zinc|lead|tin" + rows}});
  CHECK(stated.levels[0].x == std::vector<double>{0, 2});
  const Dataset flown = read_folder({{"runs.csv", "Range: km,mesh,output\n5,2,1\n7,2,3\n"}});
  CHECK(flown.inputs == Names{"Range: km"});
}

TEST_CASE("A run is done once it has a result, unless its status says otherwise") {
  const Dataset dataset =
      read_folder({{"runs.csv",
                    "a,mesh,output,status\n1,2,1,\n2,2,2,ok\n3,2,,\n"
                    "4,2,4,Running\n5,2,5,FAILED: no licence\n6,2,,crashed\n"}});
  CHECK(dataset.levels[0].x == std::vector<double>{1, 2});
  CHECK((dataset.pending.size() == 2 && dataset.failed.size() == 2));
  CHECK_THAT(dataset.notes.at(0), Contains("2 pending (lines 4, 5) or 2 failed (lines 6, 7)"));
}

TEST_CASE("A status is read by its words, not by its first letters") {
  const auto [status, has_failed] = GENERATE(table<std::string, bool>({
      {"failed to converge", true},
      {"Error 139", true},
      {"TIMED_OUT", true},
      {"FAILURE", true},
      {"timeout after 2 h", true},
      {"ERROR in solver", true},
      {"crash in mesher", true},
      {"diverging", true},
      {"error-free", false},
      {"error below tolerance", false},
      {"fail-safe", false},
      {"crashworthy", false},
  }));
  const Dataset dataset =
      read_folder({{"runs.csv", "a,mesh,output,status\n1,2,1,\n2,2,2,\n3,2,4," + status}});
  CHECK(dataset.failed.size() == (has_failed ? 1 : 0));
  if (has_failed) CHECK_THAT(dataset.notes.at(0), Contains("rename it notes"));
}

TEST_CASE("A fault in a run table is named with its line") {
  const auto [runs, cause] = GENERATE(table<std::string, std::string>({
      {"a,mesh size,file\n1,2,out/a.txt\n", "a column called mesh"},
      {"a,mesh,file\n", "no runs"},
      {"a,mesh\n1,2\n", "a column called file"},
      {"mesh,file\n2,out/a.txt\n", "no column of inputs"},
      {"a,a,mesh,file\n1,1,2,out/a.txt\n", "two columns are called"},
      {"a,mesh,spacing,file\n1,2,3,out/a.txt\n", "the same role"},
      {"a,model,mesh,file\n1,sst,2,out/a.txt\n", "\"model\" holds no numbers"},
      {"a,mesh,file\n1,2,out/a.txt\n0,5,2,out/b.txt\n", "line 3 has 4 cells"},
      {"a,mesh,file\n1,2,out/a.txt\n2,2x2,out/b.txt\n", "line 3, column 2"},
      {"a,mesh,file\n1,2,out/a.txt\n2,,out/b.txt\n", "line 3: the mesh"},
      {"a,mesh,file\n1,2,\n2,2,\n", "no run that is done"},
      {"a,mesh,output\ntin,2,1\nTin,2,2\ntin,3,1\n", "Spell them alike"},
      {"a,mesh,output\n5 mm,2,1\n6 mm,2,2\n5 mm,3,1\n", "\"a\" holds no numbers"},
      {"a,mesh,file\n1,2,out/a.txt\n2,2,out/z.txt\n", "line 3: out/z.txt is not among"},
      {"a,mesh,file\n1,2,out/a.txt\n2,2,out/a.txt\n", "of line 2, which is another run"},
      {"case,mesh,output\n0.5,2,0\n0.7x,2,0\n0.9,2,0\n", "\"0.7x\" is not a number"},
  }));
  CHECK_THROWS_WITH(read_folder(with_fields(runs)), Contains(cause) && Contains("runs.csv"));
}

}  // namespace ifc::testing
