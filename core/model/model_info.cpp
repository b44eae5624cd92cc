#include "ifc/model_info.hpp"

#include <algorithm>
#include <limits>

#include "base/message.hpp"
#include "base/record_json.hpp"
#include "base/results.hpp"
#include "data/runs.hpp"
#include "ifc/limits.hpp"
#include "model/derived_channels.hpp"
#include "model/info_json.hpp"

namespace ifc {
namespace {

void require_valid(bool holds, const char* key) { require_value(holds, key, "valid"); }

void check_info_levels(const ModelInfo& info) {
  require_valid(!info.levels.empty() && info.levels.size() <= limits::kLevels, "levels");
  double coarser = -std::numeric_limits<double>::infinity();
  for (const LevelInfo& level : info.levels) {
    const double own = fineness(info.fidelity_kind, level.label);
    const bool any_sign = info.fidelity_kind == FidelityKind::fidelity;
    const std::size_t errors = level.rms_error.size();
    require_valid(own > coarser && (any_sign || level.label > 0) && level.runs <= limits::kRuns &&
                      (errors == 0 || errors == info.channel_count()),
                  "levels");
    coarser = own;
  }
}

void check_derived(const ModelInfo& info) {
  std::size_t least = 0;
  for (const DerivedChannel& derived : info.derived) {
    bool valid = derived.channel >= least &&
                 derived.channel <= std::max(least, info.channels.size()) && derived.normals >= 2 &&
                 derived.normals <= derived.components.size();
    for (const std::size_t component : derived.components) {
      valid = valid && component < info.channels.size();
    }
    require_valid(valid, "derived");
    least = derived.channel + 1;
  }
  require_valid(learned_channel_count(info) > 0, "derived");
}

void check_info(const ModelInfo& info) {
  require_valid(!info.inputs.empty() && info.inputs.size() <= limits::kInputs, "inputs");
  for (const InputInfo& input : info.inputs) require_valid(input.low <= input.high, "inputs");
  require_valid(info.channels.size() <= limits::kChannels, "channels");
  check_info_levels(info);
  check_derived(info);
  require_valid(info.grid.shape.size() <= limits::kAxes, "shape");
  std::size_t most = limits::kFieldValues / info.channel_count();
  for (const std::size_t length : info.grid.shape) {
    require_valid(length >= 1 && length <= most, "shape");
    most /= length;
  }
}

}  // namespace

std::string to_json(const ModelInfo& info) { return as_json_text(info); }

ModelInfo parse_model_info(std::string_view text) {
  try {
    ModelInfo info;
    read_json(parse_json(text), "description", info);
    check_info(info);
    return info;
  } catch (const InvalidValue& fault) {
    fail("the model file is damaged: its \"", fault.key(), "\" is not valid; train again");
  }
}

}  // namespace ifc
