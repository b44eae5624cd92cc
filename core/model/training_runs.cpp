#include <algorithm>
#include <cmath>
#include <map>

#include "base/message.hpp"
#include "data/digest.hpp"
#include "data/runs.hpp"
#include "model/evaluation.hpp"
#include "space/transfer.hpp"

// Whether a dataset holds the runs that a model was trained on.
namespace ifc {
namespace {

void require_trained_levels(const ModelInfo& info, const Dataset& dataset) {
  const std::string_view kind = name(info.fidelity_kind);
  std::map<double, std::size_t> runs;
  for (const Level& level : dataset.levels) runs[level.label] += level.runs;
  for (const LevelInfo& level : info.levels) {
    if (runs[level.label] != level.runs) {
      fail("the model had ", level.runs, " runs at ", kind, " ", level.label, ", not ",
           runs[level.label]);
    }
    runs.erase(level.label);
  }
  if (!runs.empty()) fail("the model had no runs at ", kind, " ", runs.begin()->first);
}

void require_trained_ranges(const ModelInfo& info, const Dataset& dataset) {
  for (std::size_t i = 0; i < info.inputs.size(); ++i) {
    double low = INFINITY;
    double high = -low;
    for (const Level& level : dataset.levels) {
      for (std::size_t k = i; k < level.x.size(); k += info.inputs.size()) {
        low = std::min(low, level.x[k]);
        high = std::max(high, level.x[k]);
      }
    }
    const InputInfo& input = info.inputs[i];
    if ((low == input.low && high == input.high) || input.kind > InputKind::whole) continue;
    fail("the model's \"", input.name, "\" ran from ", input.low, " to ", input.high, ", not from ",
         low, " to ", high);
  }
}

/// Root mean squares of one channel over the runs with one label, on the model's grid.
struct ChannelSizes {
  double error = 0;
  double truth = 0;
  double deviation = 0;
};

/// Measures as training does: each run is carried to the model's grid, and compared there.
std::vector<ChannelSizes> measure_level(const ModelInfo& info, Workspace& workspace,
                                        const Dataset& dataset, const LevelInfo& trained) {
  const std::size_t nodes = info.grid.nodes();
  const double share =
      1 / std::sqrt(static_cast<double>(nodes) * static_cast<double>(trained.runs));
  std::vector<ChannelSizes> sizes(info.channel_count());
  std::vector<double> predicted(workspace.field_size());
  std::vector<double> deviation(predicted.size());
  std::vector<double> truth(nodes);
  for (std::size_t index = 0; index < dataset.levels.size(); ++index) {
    const Level& level = dataset.levels[index];
    if (level.label != trained.label) continue;
    const Transfer transfer(level.grid, info.grid, info.centering);
    const std::size_t own_nodes = level.grid.nodes();
    std::vector<double> own(sizes.size() * own_nodes);
    std::vector<double> scratch(transfer.scratch_size());
    for (std::size_t row = 0; row < level.runs; ++row) {
      level.read_field(row, own);
      workspace.predict(inputs_of(dataset, {index, row}), level.label, std::span(predicted),
                        std::span(deviation));
      for (std::size_t c = 0; c < sizes.size(); ++c) {
        transfer.apply(std::span(own).subspan(c * own_nodes, own_nodes), truth, scratch);
        for (std::size_t j = 0; j < nodes; ++j) {
          // A sum of squares could overflow in the user's units.
          ChannelSizes& size = sizes[c];
          size.error = std::hypot(size.error, share * (predicted[c * nodes + j] - truth[j]));
          size.truth = std::hypot(size.truth, share * truth[j]);
          size.deviation = std::hypot(size.deviation, share * deviation[c * nodes + j]);
        }
      }
    }
  }
  return sizes;
}

/// The test for a file of format 1, which has no digest.
void require_recorded_errors(const Model& model, const Dataset& dataset) {
  // Its errors were summed in floats, over runs that the basis held to about a millionth.
  constexpr double kShareOfError = 1e-3;
  constexpr double kShareOfField = 1e-5;
  // Past this many runs, the basis could miss more: the record leaves that out, and the band has
  // it.
  constexpr std::size_t kRunsHeldWhole = 600;
  constexpr double kDeviations = 3;

  const ModelInfo& info = model.info();
  std::size_t runs = 0;
  for (const LevelInfo& level : info.levels) runs += level.runs;
  Workspace workspace(model, 1);
  for (const LevelInfo& level : info.levels) {
    const std::vector<ChannelSizes> sizes = measure_level(info, workspace, dataset, level);
    for (std::size_t c = 0; c < level.rms_error.size(); ++c) {
      const double recorded = level.rms_error[c];
      const double slack = kShareOfError * recorded + kShareOfField * sizes[c].truth +
                           (runs > kRunsHeldWhole ? kDeviations * sizes[c].deviation : 0);
      if (std::abs(sizes[c].error - recorded) > slack) {
        fail("the model's RMS error on its own runs at ", name(info.fidelity_kind), " ",
             level.label, " was ", recorded, ", not ", sizes[c].error);
      }
    }
  }
}

}  // namespace

void require_training_runs(const Model& model, const Dataset& dataset) {
  const ModelInfo& info = model.info();
  const DatasetColumns columns = find_columns(info, dataset);
  if (dataset.levels[0].input_count() != info.inputs.size()) fail("the model had fewer inputs");
  if (!std::is_sorted(columns.inputs.begin(), columns.inputs.end()) ||
      !std::is_sorted(columns.channels.begin(), columns.channels.end())) {
    fail("the model had its inputs or channels in another order");
  }
  // The digest comes first, since the levels and ranges do not count runs that failed.
  if (data_digest(dataset) == info.data_digest) return;
  require_trained_levels(info, dataset);
  require_trained_ranges(info, dataset);
  if (!info.data_digest) return require_recorded_errors(model, dataset);
  fail("the model had as many runs, but with other values or on other nodes");
}

}  // namespace ifc
