#include "model/model_parts.hpp"

#include <catch2/catch.hpp>
#include <cmath>
#include <string>

#include "base/json.hpp"

namespace ifc {
namespace {

ModelInfo sample_info() {
  ModelInfo info;
  info.kind = ModelKind::gpode_svi;
  info.rank = 7;
  info.inputs = {{"<b>\"load\"</b>", 1e-9, 0.1 + 0.2}, {"E", -2e11, 2e11}};
  info.channels = {"u", "p"};
  info.fidelity_kind = FidelityKind::spacing;
  info.levels = {{0.5, 30, 0.01, {1, 2}}, {0.25, 3, NAN, {3, 4}}};
  info.grid = {{2}, {0, 0, 1, 1}};
  info.centering = Centering::cell;
  info.has_limit = false;
  info.order = 1.9;
  info.training = {StopReason::converged, 12, -3.5, 0xffffffffffffffffU, {"few runs"}};
  info.made_of = {"kernel regression"};
  info.options = {.rank = 9, .ingredients = {.fine_scale = false}};
  info.data_digest = "0123456789abcdef";
  return info;
}

TEST_CASE("a model's description survives JSON exactly") {
  const ModelInfo info = sample_info();
  ModelInfo parsed = parse_model_info(to_json(info));
  parsed.grid.coords = info.grid.coords;  // These are a tensor of the file.
  CHECK(to_json(parsed) == to_json(info));
  CHECK(parsed.inputs[0].high == info.inputs[0].high);
  CHECK(parsed.training.seed == info.training.seed);
  CHECK(parsed.grid.shape == info.grid.shape);
  CHECK(parsed.options.value_or(TrainOptions()).rank == 9);
  CHECK(parsed.order == 1.9);
  CHECK(std::isnan(parsed.levels[1].relative_error));
}

TEST_CASE("what format 1 did not record is absent") {
  Json json = parse_json(to_json(sample_info()));
  for (const char* key : {"made_of", "options", "data_digest"}) REQUIRE(json.erase(key) == 1);
  const ModelInfo parsed = parse_model_info(json_text(json));
  CHECK(parsed.made_of.empty());
  CHECK_FALSE(parsed.options);
  CHECK_FALSE(parsed.data_digest);
}

TEST_CASE("a name that is not UTF-8 is mended") {
  ModelInfo info = sample_info();
  info.inputs[0].name = "\xb5m";
  CHECK(parse_model_info(to_json(info)).inputs[0].name == "\uFFFDm");
}

TEST_CASE("an inconsistent description is refused by its key") {
  const auto [from, to, key] = GENERATE(table<std::string, std::string, std::string>({
      {"gpode-svi", "gpode-2", "kind"},
      {"\"rank\":7", "\"rank\":-7", "rank"},
      {"\"low\":1e-09", "\"low\":1", "inputs"},
      {"\"label\":0.25", "\"label\":0.75", "levels"},
      {"\"label\":0.25", "\"label\":0", "levels"},
      {"[3.0,4.0]", "[3.0]", "levels"},
      {"\"shape\":[2]", "\"shape\":[100000,100000]", "shape"},
      {"\"low\":1e-09", "\"low\":null", "inputs"},
      {"\"label\":0.25", "\"label\":null", "levels"},
      {"\"fast\":false", "\"fast\":0", "fast"},
      {"{", "[", "description"},
  }));
  const ModelInfo info = sample_info();
  std::string text = to_json(info);
  text.replace(text.find(from), from.size(), to);
  CHECK_THROWS_WITH(parse_model_info(text), Catch::Contains('"' + key + '"'));
}

TEST_CASE("model kinds are parsed by name") {
  CHECK(parse_model_kind("gpode-plain") == ModelKind::gpode_plain);
  CHECK_THROWS_WITH(parse_model_kind("ode"), Catch::Contains("choose gpode, gpode-plain, ode2"));
}

}  // namespace
}  // namespace ifc
