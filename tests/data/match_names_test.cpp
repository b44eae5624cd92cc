#include "data/match_names.hpp"

#include <catch2/catch.hpp>

namespace ifc {
namespace {

TEST_CASE("names are matched whatever their case, separators and order") {
  using Places = std::vector<std::size_t>;
  const auto [wanted, given, places] = GENERATE(table<Names, Names, Places>({
      {{"load", "width"}, {"Width", "time", "LOAD"}, {2, 0}},
      {{"flux_left", "E [GPa]"}, {"e (GPa)", "Flux Left [W]"}, {1, 0}},
      {{"T", "t"}, {"t", "T"}, {1, 0}},
      {{"T", "t"}, {"t", "T [K]"}, {1, 0}},
      {{"k(1)", "k(2)"}, {"K (2)", "K (1)"}, {1, 0}},
  }));
  CHECK(match_names(wanted, given, "x.csv") == places);
}

TEST_CASE("columns are left in their order where no name says otherwise") {
  CHECK_FALSE(match_names({"a", "b"}, {}, "x.csv"));
  CHECK_FALSE(match_names({"a", "b"}, {"A", "c"}, "x.csv"));
}

TEST_CASE("names that leave a doubt are refused") {
  const auto [wanted, given, cause] = GENERATE(table<Names, Names, std::string>({
      {{"load"}, {"Load", "LOAD"}, R"(x.csv has both "Load" and "LOAD")"},
      {{"load"}, {"load", "load"}, R"(both "load" and "load")"},
      {{"load"}, {"load [N]", "load [kN]"}, "rename one"},
      {{"Re", "RE"}, {"re", "other"}, R"(both "Re" and "RE" are expected)"},
      {{"load [N]"}, {"Load [kN]"}, "same units"},
      {{"a", "b"}, {"c", "A"}, "correct the names"},
      {{"a", "b"}, {"a", "c", "d"}, "correct the names"},
  }));
  CHECK_THROWS_WITH(match_names(wanted, given, "x.csv"), Catch::Contains(cause));
}

}  // namespace
}  // namespace ifc
