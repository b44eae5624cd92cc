#include "ifc/evaluate.hpp"

#include <algorithm>
#include <numeric>

#include "data/runs.hpp"
#include "model/error_tally.hpp"
#include "model/errors_json.hpp"
#include "support/message.hpp"

namespace ifc {
namespace {

/// Where the dataset holds each of the model's inputs or channels: by name where it has all the
/// model's names, and by position where no name says otherwise.
std::vector<std::size_t> positions_by_name(const std::vector<std::string>& wanted,
                                           const std::vector<std::string>& given, std::size_t count,
                                           const char* thing) {
  std::vector<std::size_t> positions(count);
  std::iota(positions.begin(), positions.end(), 0);
  const bool same_names =
      std::is_permutation(wanted.begin(), wanted.end(), given.begin(), given.end());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const auto found = std::find(given.begin(), given.end(), wanted[i]);
    if (found == given.end()) continue;
    positions[i] = static_cast<std::size_t>(found - given.begin());
    if (positions[i] != i && !same_names) {
      fail("\"", wanted[i], "\" is ", thing, " ", i + 1, " of the model but ", thing, " ",
           positions[i] + 1, " of the dataset; use the model's names or its order");
    }
  }
  return positions;
}

void check_comparable(const ModelInfo& info, const Dataset& truth) {
  check(truth);
  if (truth.levels[0].input_count() != info.inputs.size()) {
    fail(x_name(truth, 0), " has ", truth.levels[0].input_count(), " inputs but the model has ",
         info.inputs.size(), "; give the columns that it was trained on");
  }
  if (truth.channel_count() != info.channel_count()) {
    fail("the dataset has ", truth.channel_count(), " channels but the model has ",
         info.channel_count(), "; name the same \"channels\" as in training");
  }
  if (truth.fidelity_kind != info.fidelity_kind) {
    fail("the dataset's levels are labelled by ", name(truth.fidelity_kind), " but the model's by ",
         name(info.fidelity_kind), "; label them as in training");
  }
  if (truth.centering != info.centering) {
    fail("the dataset's \"centering\" is ", name(truth.centering), " but the model's is ",
         name(info.centering), "; set it as in training");
  }
}

void reorder_channels(std::vector<double>& field, const std::vector<std::size_t>& positions) {
  if (std::is_sorted(positions.begin(), positions.end())) return;
  const std::vector<double> given = field;
  const std::size_t nodes = field.size() / positions.size();
  for (std::size_t channel = 0; channel < positions.size(); ++channel) {
    std::copy_n(&given[positions[channel] * nodes], nodes, &field[channel * nodes]);
  }
}

Json metrics_json(const ErrorMetrics& metrics) {
  Json json;
  json["relative"] = metrics.relative;
  json["rms"] = metrics.rms;
  json["largest"] = metrics.largest;
  json["nrmse"] = metrics.nrmse;
  json["coverage"] = metrics.coverage;
  return json;
}

}  // namespace

std::vector<LevelErrors> evaluate(const Model& model, const Dataset& truth) {
  const ModelInfo& info = model.info();
  check_comparable(info, truth);
  std::vector<std::string> input_names;
  for (const InputInfo& input : info.inputs) input_names.push_back(input.name);
  const auto columns = positions_by_name(input_names, truth.inputs, info.inputs.size(), "input");
  const auto channels =
      positions_by_name(info.channels, truth.channels, info.channel_count(), "channel");

  RunPredictor predictor(model);
  std::vector<double> x(columns.size());
  std::vector<LevelErrors> result;
  const std::vector<std::size_t> order = levels_by_fineness(truth);
  for (auto index = order.begin(); index != order.end();) {
    LevelErrors errors{.label = truth.levels[*index].label};
    ErrorTally tally(channels.size());
    for (; index != order.end() && truth.levels[*index].label == errors.label; ++index) {
      const Level& level = truth.levels[*index];
      for (std::size_t row = 0; row < level.runs; ++row) {
        for (std::size_t k = 0; k < x.size(); ++k) x[k] = level.x[row * x.size() + columns[k]];
        FieldComparison& run = predictor.compare(level, row, x, level.label);
        reorder_channels(run.truth, channels);
        tally.add(run);
        errors.extrapolation.runs_outside_inputs += run.extrapolation.runs_outside_inputs;
        errors.extrapolation.beyond_fidelities = run.extrapolation.beyond_fidelities;
      }
      errors.runs += level.runs;
    }
    errors.overall = tally.overall();
    errors.channels = tally.by_channel();
    result.push_back(std::move(errors));
  }
  return result;
}

Json errors_json(const ErrorMetrics& overall, const std::vector<ErrorMetrics>& channels,
                 const std::vector<std::string>& names) {
  Json json;
  json["overall"] = metrics_json(overall);
  json["channels"] = json_array(channels, metrics_json);
  for (std::size_t i = 0; i < std::min(names.size(), channels.size()); ++i) {
    json["channels"][i]["name"] = names[i];
  }
  return json;
}

std::string to_json(const std::vector<LevelErrors>& errors, const ModelInfo& info) {
  Json json;
  json["fidelity_kind"] = name(info.fidelity_kind);
  json["channels"] = json_array(info.channels);
  json["levels"] = json_array(errors, [&](const LevelErrors& level) {
    Json entry = errors_json(level.overall, level.channels, info.channels);
    entry["label"] = level.label;
    entry["runs"] = level.runs;
    entry["extrapolation"]["runs_outside_inputs"] = level.extrapolation.runs_outside_inputs;
    entry["extrapolation"]["beyond_fidelities"] = level.extrapolation.beyond_fidelities;
    return entry;
  });
  return json_text(json);
}

}  // namespace ifc
