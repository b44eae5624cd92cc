#include <algorithm>
#include <catch2/catch.hpp>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "base/tensor_file.hpp"
#include "ifc/quantities.hpp"

namespace ifc {
namespace {

std::vector<std::filesystem::path> released_models() {
  std::vector<std::filesystem::path> paths;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(IFC_TESTS_FOLDER "/compatibility")) {
    if (entry.path().extension() == ".safetensors") paths.push_back(entry.path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

std::string contents(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::vector<double> flattened(const Json& rows) {
  std::vector<double> values;
  for (const Json& row : rows) values.insert(values.end(), row.begin(), row.end());
  return values;
}

double label_of(const Json& answer) { return std::stod(answer["label"].get<std::string>()); }

Grid grid_of(const Json& answer, const Model& model) {
  if (answer.contains("shape")) return {answer["shape"].get<std::vector<std::size_t>>()};
  if (answer.contains("coords")) return {{answer["coords"].size()}, flattened(answer["coords"])};
  return model.info().grid;
}

void check_fields(const Model& model, const Json& record) {
  for (const Json& answer : record["answers"]) {
    const auto values = answer["y"].get<std::vector<double>>();
    const auto deviations = answer["std"].get<std::vector<double>>();
    std::vector<double> y(values.size()), deviation(values.size());
    const Grid grid = grid_of(answer, model);
    Workspace(model, grid, 2, Derived::all)
        .predict(flattened(record["x"]), label_of(answer), y, deviation);

    // Each channel of each run is held to its own size.
    const auto nodes = static_cast<std::ptrdiff_t>(grid.nodes());
    CAPTURE(label_of(answer), nodes);
    double value_gap = 0, deviation_gap = 0;
    for (std::size_t i = 0; i < y.size(); ++i) {
      const auto channel = values.begin() + static_cast<std::ptrdiff_t>(i) / nodes * nodes;
      const auto [least, most] = std::minmax_element(channel, channel + nodes);
      const double size = std::max({-*least, *most, deviations[i]});
      value_gap = std::max(std::abs(y[i] - values[i]) / size, value_gap);
      deviation_gap =
          std::max(deviation[i] == deviations[i] ? 0 : std::abs(deviation[i] / deviations[i] - 1),
                   deviation_gap);
      REQUIRE(std::isfinite(value_gap + deviation_gap));
    }
    CHECK(value_gap <= 1e-5);
    CHECK(deviation_gap <= 0.01);
  }
}

/// Format 2's release sought a maximum among the nodes alone, and its other quantities ignored the
/// clamp on a sign.
void check_quantities(const Model& model, const Json& record, bool is_clamped) {
  for (const Json& answer : record.value("quantities", Json::array())) {
    const auto text = answer["text"].get<std::string>();
    CAPTURE(text, label_of(answer));
    std::vector<double> y(answer["y"].size()), deviation(y.size());
    Quantities(model, {text}).predict(flattened(record["x"]), label_of(answer), y, deviation);
    for (std::size_t n = 0; n < y.size(); ++n) {
      const auto then = answer["y"][n].get<double>();
      const bool has_risen = y[n] != Approx(then).epsilon(1e-5);
      const bool is_peak = text.starts_with("max");
      if (has_risen) {
        CHECK((is_peak || is_clamped));
        CHECK((y[n] > then && y[n] < then + std::max(0.1 * then, 0.2)));
      }
      if (!has_risen || !is_peak)
        CHECK(deviation[n] == Approx(answer["std"][n].get<double>()).epsilon(0.01));
    }
  }
}

/// Every key that the release described has the same value now.
void check_description(const Json& now, const Json& then) {
  for (const auto& [key, value] : then.items()) {
    CAPTURE(key);
    if (value.is_object()) {
      check_description(now.at(key), value);
    } else if (value.is_array() && !value.empty() && value[0].is_object()) {
      REQUIRE(now.at(key).size() == value.size());
      for (std::size_t k = 0; k < value.size(); ++k) check_description(now.at(key)[k], value[k]);
    } else {
      CHECK(json_text(now.at(key)) == json_text(value));
    }
  }
}

}  // namespace

TEST_CASE("A released model predicts as it did, before and after it is saved again") {
  REQUIRE(released_models().size() >= 32);
  std::filesystem::path path = GENERATE(from_range(released_models()));
  CAPTURE(path.filename());
  const std::string file = contents(path);
  const Json record = parse_json(contents(path.replace_extension(".json")));

  const Model model = Model::load(std::as_bytes(std::span(file)));
  const bool is_clamped = path.stem().string().starts_with("clamp") || path.stem() == "drift";
  if (is_clamped) CHECK(model.info().bounds.at(0).low == 0.0);
  const std::vector<std::byte> saved = model.save();
  CHECK(TensorFileReader(saved).version() == kFormatVersion);
  for (const Model& each : {model, Model::load(saved)}) {
    check_fields(each, record);
    check_quantities(each, record, is_clamped);
    check_description(parse_json(to_json(each.info())), record["info"]);
    CHECK_FALSE(each.info().made_of.empty());
  }
}

}  // namespace ifc
