#include <algorithm>
#include <limits>
#include <variant>

#include "data/channel_groups.hpp"
#include "data/runs.hpp"
#include "fit/prepare.hpp"
#include "fit/regression/stage_plan.hpp"
#include "fit/study/correspondence.hpp"
#include "ifc/train.hpp"
#include "model/history.hpp"

namespace ifc {

std::size_t estimate_training_memory(const Dataset& dataset, const TrainOptions& options) {
  if (dataset.levels.empty()) return 0;
  // In doubles, since the count can overflow a 32-bit size.
  double bytes = 0;
  double runs = 0;
  for (const Level& level : dataset.levels) {
    const auto stored = [](const auto& y) { return y.size() * sizeof(y[0]); };
    bytes += static_cast<double>(std::visit(stored, level.y)) +
             16 * static_cast<double>(level.x.size() + level.grid.coords.size());
    runs += static_cast<double>(level.runs);
  }
  const double held = bytes;
  const Grid& finest = dataset.levels[levels_by_fineness(dataset).back()].grid;
  const auto outputs = static_cast<double>(dataset.channel_count() * finest.nodes());
  const auto inputs = static_cast<double>(dataset.levels.front().input_count());
  const double stages =
      std::min<double>(static_cast<double>(dataset.levels.size()), FidelityCurve::kMostStages);
  const double components = std::min({runs, outputs, static_cast<double>(kMaxSpannedRuns)});
  const auto parts = static_cast<double>(std::min(dataset.channel_count(), kMaxParts));
  const double all_components = std::min(parts * components, outputs);
  const double features = inputs + std::min<double>(runs * stages, StagePlan::kWhole.features);

  // The resampled fields and the stored basis as floats, and a few vectors over the nodes.
  bytes += outputs * (4 * (runs + components + stages) + 64);
  // A stencil for each node and a box for each cell, from one unstructured mesh at a time.
  if (finest.unstructured()) bytes += 400 * static_cast<double>(finest.nodes());
  bytes += 100 * static_cast<double>(finest.cells.size());
  // The runs once more without their derived channels, or on the reference shape with its points.
  if (is_meshed_run_by_run(dataset) && !finest.cells.empty()) {
    bytes += runs * (8 * outputs + 32 * static_cast<double>(finest.points().size()));
  } else if (!find_channel_groups(dataset.channels).empty()) {
    bytes += held;
  }
  if (dataset.has_series()) {
    // A block of steps, and the modes twice; then their amplitudes in several forms.
    double steps = 0;
    for (const Level& level : dataset.levels) {
      for (const auto& series : level.series) steps += static_cast<double>(series->times.size());
    }
    const double modes =
        std::min({steps, static_cast<double>(kMaxModes), static_cast<double>(finest.nodes())});
    bytes += 4 * outputs * (64 + 2 * modes) +
             32 * steps * modes * static_cast<double>(dataset.channel_count());
  }
  const auto filter = [&](double size) {
    return 8 * size * (8 * size + (2 * stages + 3) * all_components);
  };
  const double sample = std::min(runs, 200.0);
  const double trial = filter(std::min<double>(features, inputs + StagePlan::kTrial.features)) +
                       8 * stages * sample * (18 * sample + 8 * all_components);
  // Six regressions at a time, of which about half go on to see every run.
  const double staged =
      8 * runs * (8 * all_components + 4 * inputs) + 6 * trial + 3 * filter(features);
  const auto rank = static_cast<double>(options.rank);
  const double network = runs * (16 * stages * (rank + inputs + 1) + 16 * components) + 25e6;
  // The default may add a network; the others fit a second one.
  bytes += options.model == ModelKind::gpode ? staged + network : 2 * network;
  // IFC-ODE2 compares whole fields, and has a basis and its gradient over the nodes.
  if (options.model == ModelKind::ode2) bytes += 4 * outputs * (runs + 2 * (rank + 1));
  if (options.model != ModelKind::gpode) bytes += 4 * outputs * std::min(components, 4 * rank);
  constexpr auto kMost = static_cast<double>(std::numeric_limits<std::size_t>::max()) / 2;
  return bytes < 2 * kMost ? static_cast<std::size_t>(bytes)
                           : std::numeric_limits<std::size_t>::max();
}

}  // namespace ifc
