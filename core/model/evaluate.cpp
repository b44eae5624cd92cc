#include "ifc/evaluate.hpp"

#include <algorithm>

#include "base/record_json.hpp"
#include "base/results.hpp"
#include "data/runs.hpp"
#include "model/dataset_columns.hpp"
#include "model/error_tally.hpp"

namespace ifc {
namespace {

void reorder_channels(std::vector<double>& field, const std::vector<std::size_t>& positions) {
  if (std::is_sorted(positions.begin(), positions.end())) return;
  const std::vector<double> given = field;
  const std::size_t nodes = field.size() / positions.size();
  for (std::size_t channel = 0; channel < positions.size(); ++channel) {
    std::copy_n(&given[positions[channel] * nodes], nodes, &field[channel * nodes]);
  }
}

}  // namespace

std::vector<LevelErrors> evaluate(const Model& model, const Dataset& truth) {
  const ModelInfo& info = model.info();
  const DatasetColumns columns = find_columns(info, truth);
  RunPredictor predictor(model);
  std::vector<double> x(columns.inputs.size());
  std::vector<LevelErrors> result;
  const std::vector<std::size_t> order = levels_by_fineness(truth);
  for (auto index = order.begin(); index != order.end();) {
    LevelErrors errors{.label = truth.levels[*index].label};
    ErrorTally tally(info.channel_count(), info.channels);
    for (; index != order.end() && truth.levels[*index].label == errors.label; ++index) {
      const Level& level = truth.levels[*index];
      for (std::size_t row = 0; row < level.runs; ++row) {
        for (std::size_t k = 0; k < x.size(); ++k) {
          x[k] = level.x[row * level.input_count() + columns.inputs[k]];
        }
        FieldComparison& run = predictor.compare(level, row, x, level.label);
        reorder_channels(run.truth, columns.channels);
        tally.add(run);
        errors.extrapolation.runs_outside_inputs += run.extrapolation.runs_outside_inputs;
        errors.extrapolation.beyond_fidelities = run.extrapolation.beyond_fidelities;
        errors.extrapolation.points_outside =
            std::max(errors.extrapolation.points_outside, run.extrapolation.points_outside);
      }
      errors.runs += level.runs;
    }
    errors.overall = tally.overall();
    errors.channels = tally.by_channel();
    result.push_back(std::move(errors));
  }
  return result;
}

std::string to_json(const std::vector<LevelErrors>& errors, const ModelInfo& info) {
  Json json;
  json["fidelity_kind"] = name(info.fidelity_kind);
  json["channels"] = as_json(info.channels);
  json["levels"] = as_json(errors);
  return json_text(json);
}

}  // namespace ifc
