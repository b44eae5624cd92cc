#include "ifc/model_info.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "ifc/limits.hpp"
#include "model/info_json.hpp"
#include "support/json.hpp"
#include "support/message.hpp"

namespace ifc {
namespace {

constexpr std::array<std::string_view, 4> kModelKindNames{"gpode", "gpode-plain", "ode2",
                                                          "gpode-svi"};

Json input_json(const InputInfo& input) {
  Json json;
  json["name"] = input.name;
  json["low"] = input.low;
  json["high"] = input.high;
  return json;
}

Json level_info_json(const LevelInfo& level) {
  Json json;
  json["label"] = level.label;
  json["runs"] = level.runs;
  json["relative_error"] = level.relative_error;
  json["rms_error"] = json_array(level.rms_error);
  return json;
}

/// A value in a model's description, and the key that a message about it names.
class InfoField {
 public:
  InfoField(const Json& value, const char* key) : value_(&value), key_(key) {}

  InfoField operator[](const char* key) const { return {json_member(*value_, key), key}; }

  void require(bool holds) const {
    if (!holds) fail("the model file is damaged: its \"", key_, "\" is not valid; train again");
  }

  [[nodiscard]] std::vector<InfoField> items(std::size_t least, std::size_t most) const {
    require(value_->is_array() && value_->size() >= least && value_->size() <= most);
    std::vector<InfoField> fields;
    for (const Json& item : *value_->get_ptr<const Json::array_t*>()) {
      fields.emplace_back(item, key_);
    }
    return fields;
  }

  [[nodiscard]] const std::string& text() const {
    require(value_->is_string());
    return *value_->get_ptr<const std::string*>();
  }

  [[nodiscard]] std::vector<std::string> texts(std::size_t most) const {
    std::vector<std::string> result;
    for (const InfoField& item : items(0, most)) result.push_back(item.text());
    return result;
  }

  [[nodiscard]] bool flag() const {
    require(value_->is_boolean());
    return value_->get<bool>();
  }

  [[nodiscard]] double number() const {
    require(value_->is_number());
    return value_->get<double>();
  }

  [[nodiscard]] double number_or_nan() const {
    return value_->is_null() ? std::numeric_limits<double>::quiet_NaN() : number();
  }

  [[nodiscard]] std::uint64_t whole() const {
    require(value_->is_number_unsigned());
    return value_->get<std::uint64_t>();
  }

  [[nodiscard]] std::size_t count(std::size_t least, std::size_t most) const {
    require(whole() >= least && whole() <= most);
    return static_cast<std::size_t>(whole());
  }

  /// The enumerator, up to `last`, that has this name.
  template <class Kind>
  [[nodiscard]] Kind choice(Kind last) const {
    int index = 0;
    while (name(static_cast<Kind>(index)) != text()) {
      require(static_cast<Kind>(index) != last);
      ++index;
    }
    return static_cast<Kind>(index);
  }

 private:
  const Json* value_;
  const char* key_;
};

constexpr std::size_t kNoBound = std::numeric_limits<std::size_t>::max();

Grid parse_info_grid(const InfoField& field, std::size_t channels) {
  Grid grid;
  for (const InfoField& length : field["shape"].items(0, limits::kAxes)) {
    grid.shape.push_back(length.count(1, limits::kFieldValues / channels / grid.nodes()));
  }
  return grid;
}

std::vector<LevelInfo> parse_info_levels(const InfoField& field, const ModelInfo& info) {
  const double finer = info.fidelity_kind == FidelityKind::spacing ? -1 : 1;
  std::vector<LevelInfo> levels;
  for (const InfoField& item : field.items(1, limits::kLevels)) {
    LevelInfo level{item["label"].number(), item["runs"].count(0, limits::kRuns),
                    item["relative_error"].number_or_nan()};
    item.require(level.label > 0 || info.fidelity_kind == FidelityKind::fidelity);
    item.require(levels.empty() || finer * level.label > finer * levels.back().label);
    for (const InfoField& rms : item["rms_error"].items(0, info.channel_count())) {
      level.rms_error.push_back(rms.number_or_nan());
    }
    item.require(level.rms_error.empty() || level.rms_error.size() == info.channel_count());
    levels.push_back(std::move(level));
  }
  return levels;
}

}  // namespace

std::string_view name(ModelKind kind) { return kModelKindNames[static_cast<std::size_t>(kind)]; }

std::string_view name(StopReason reason) {
  constexpr std::array<std::string_view, 5> kWords{"converged", "no further descent",
                                                   "iteration limit", "loss not finite", "running"};
  return kWords[static_cast<std::size_t>(reason)];
}

ModelKind parse_model_kind(std::string_view text) {
  const auto* found = std::find(kModelKindNames.begin(), kModelKindNames.end(), text);
  if (found == kModelKindNames.end()) {
    fail("there is no model \"", text, "\"; choose gpode, gpode-plain, ode2 or gpode-svi");
  }
  return static_cast<ModelKind>(found - kModelKindNames.begin());
}

std::string to_json(const ModelInfo& info) {
  Json json;
  json["kind"] = name(info.kind);
  json["rank"] = info.rank;
  json["inputs"] = json_array(info.inputs, input_json);
  json["channels"] = json_array(info.channels);
  json["fidelity_kind"] = name(info.fidelity_kind);
  json["levels"] = json_array(info.levels, level_info_json);
  json["centering"] = name(info.centering);
  json["made_of"] = json_array(info.made_of);
  json["has_limit"] = info.has_limit;
  json["order"] = info.order.value_or(std::numeric_limits<double>::quiet_NaN());

  Json& grid = json["grid"];
  grid["shape"] = json_array(info.grid.shape);
  grid["dimensions"] = info.grid.dimensions();
  grid["unstructured"] = info.grid.unstructured();

  Json& training = json["training"];
  training["stop_reason"] = name(info.training.stop_reason);
  training["iterations"] = info.training.iterations;
  training["loss"] = info.training.loss;
  training["seed"] = info.training.seed;
  training["warnings"] = json_array(info.training.warnings);
  return json_text(json);
}

ModelInfo parse_model_info(std::string_view text) {
  const Json json = parse_json(text);
  const InfoField root(json, "description");
  root.require(json.is_object());

  ModelInfo info;
  info.kind = root["kind"].choice(ModelKind::gpode_svi);
  info.rank = root["rank"].count(0, kNoBound);
  for (const InfoField& item : root["inputs"].items(1, limits::kInputs)) {
    info.inputs.push_back({item["name"].text(), item["low"].number(), item["high"].number()});
    item.require(info.inputs.back().low <= info.inputs.back().high);
  }
  info.channels = root["channels"].texts(limits::kChannels);
  info.fidelity_kind = root["fidelity_kind"].choice(FidelityKind::fidelity);
  info.levels = parse_info_levels(root["levels"], info);
  info.grid = parse_info_grid(root["grid"], info.channel_count());
  info.centering = root["centering"].choice(Centering::cell);
  if (json.contains("made_of")) info.made_of = root["made_of"].texts(kNoBound);
  info.has_limit = root["has_limit"].flag();
  if (const double order = root["order"].number_or_nan(); !std::isnan(order)) info.order = order;

  const InfoField training = root["training"];
  info.training = {training["stop_reason"].choice(StopReason::running),
                   training["iterations"].count(0, kNoBound), training["loss"].number_or_nan(),
                   training["seed"].whole(), training["warnings"].texts(kNoBound)};
  return info;
}

}  // namespace ifc
