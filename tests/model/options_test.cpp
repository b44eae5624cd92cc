#include "base/options.hpp"

#include <algorithm>
#include <catch2/catch.hpp>
#include <fstream>
#include <sstream>

#include "base/record_json.hpp"

namespace ifc {
namespace {

using Catch::Contains;

std::string docs_page(const std::string& name) {
  std::ostringstream text;
  text << std::ifstream(IFC_TESTS_FOLDER "/../docs/" + name).rdbuf();
  return text.str();
}

std::string as_flag(std::string key) {
  std::replace(key.begin(), key.end(), '_', '-');
  return key;
}

std::string in_camel_case(std::string key) {
  for (std::size_t gap = 0; (gap = key.find('_')) != key.npos;) {
    key.replace(gap, 2, 1, static_cast<char>(std::toupper(key[gap + 1])));
  }
  return key;
}

TEST_CASE("the tables of the docs have a row for every option") {
  const auto check_rows = []<class Value>(const Field& field, const Value& initial) {
    std::string flag = as_flag(field.key);
    if constexpr (Record<Value>) flag = "without";
    if constexpr (std::same_as<Value, bool>) flag.insert(0, initial ? "no-" : "");
    CHECK_THAT(docs_page("command.md"), Contains("\n| `--" + flag));
    CHECK_THAT(docs_page("cpp-api.md"), Contains("\n| `" + std::string(field.key) + "`"));
    CHECK_THAT(docs_page("javascript.md"), Contains("\n| `" + in_camel_case(field.key) + "`"));
  };
  const ValidateOptions defaults;
  for_each_field(defaults, check_rows);
  for_each_field(defaults.training, check_rows);
  for_each_field(defaults.training.ingredients, [](const Field& field, bool) {
    CHECK_THAT(docs_page("method.md"), Contains("\n| `" + as_flag(field.key) + "`"));
  });
}

TEST_CASE("settings change the options that they name, and no others") {
  ValidateOptions options{{.rank = 7, .ingredients = {.regression = false}}};
  set_options(parse_json(R"({"model": "ode2", "seed": 18446744073709551615, "folds": 3,
                             "ingredients": {"fine_scale": false}})"),
              options);
  const TrainOptions expected{.model = ModelKind::ode2,
                              .rank = 7,
                              .seed = UINT64_MAX,
                              .ingredients = {.regression = false, .fine_scale = false}};
  CHECK(as_json_text(options.training) == as_json_text(expected));
  CHECK(options.training.seed == UINT64_MAX);
  CHECK(options.folds == 3);
}

TEST_CASE("a bad setting is refused by its key") {
  const auto [settings, cause] = GENERATE(table<std::string, std::string>({
      {R"({"rank": 0})", "rank is 0; it must be from 1 to 512"},
      {R"({"rank": 513})", "rank is 513"},
      {R"({"rank": -1})", R"("rank" must be a whole number)"},
      {R"({"rank": 2.5})", R"("rank" must be a whole number)"},
      {R"({"fast": "no"})", R"("fast" must be true or false)"},
      {R"({"model": "gp"})", R"(no model "gp"; choose gpode, gpode-plain, ode2 or gpode-svi)"},
      {R"({"folds": 3})", R"(no option "folds")"},
      {R"({"ingredients": {"salt": false}})", R"(no option "salt")"},
      {R"({"ingredients": false})", R"("ingredients" must be an object)"},
      {"[]", "must be an object"},
  }));
  TrainOptions options;
  CHECK_THROWS_WITH(set_options(parse_json(settings), options), Contains(cause));
}

}  // namespace
}  // namespace ifc
