#include "fit/training_errors.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "data/series.hpp"
#include "data/spaces.hpp"
#include "model/evaluation.hpp"
#include "numerics/dense.hpp"
#include "space/geometry.hpp"

namespace ifc {
namespace {

constexpr std::size_t kSampledSteps = 6;

/// A series takes a level of its own, whose y holds a few of its steps.
void append_run(const Dataset& dataset, RunId run, const Places& nodes, Level& to) {
  const Level& from = dataset.levels[run.level];
  const std::span<const double> x = inputs_of(dataset, run);
  to.x.insert(to.x.end(), x.begin(), x.end());
  ++to.runs;
  std::vector<double> field(dataset.channel_count() * from.grid.nodes());
  if (from.series.empty()) {
    from.read_field(run.row, field);
  } else {
    to.series = {thinned(from.series[run.row], kSampledSteps)};
    field = std::get<std::vector<double>>(read_steps(*to.series[0], field.size(), false));
  }
  auto& y = std::get<std::vector<double>>(to.y);
  for (std::size_t first = 0; first < field.size(); first += from.grid.nodes()) {
    for (const std::size_t node : nodes) y.push_back(field[first + node]);
  }
}

/// A coarser level may cover more than the model does. Gives the nodes that are left of `grid`.
Places keep_nodes_within(const ModelInfo& info, Grid& grid) {
  Places nodes = consecutive_places(grid.nodes());
  if (!grid.unstructured() || info.changes_shape()) return nodes;
  const BoundingBox box = bounding_box(info.grid);
  const double margin = kExtentMargin * box.longest_extent();
  const auto is_outside = [&](std::size_t node) {
    return box.distance_squared(node_position(grid, node)) > margin * margin;
  };
  if (std::erase_if(nodes, is_outside) == 0) return nodes;
  Grid within{{nodes.size()}};
  for (const std::size_t node : nodes) {
    const Position position = node_position(grid, node);
    within.coords.insert(within.coords.end(), position.data(), position.data() + grid.dimensions());
  }
  grid = std::move(within);
  return nodes;
}

}  // namespace

std::vector<Level> sample_runs(const Dataset& dataset, std::span<const RunId> runs,
                               const ModelInfo& info) {
  constexpr std::size_t kValuesOfLabel = std::size_t{1} << 18U, kMaxRuns = 256;
  const auto label = [&](RunId run) { return dataset.levels[run.level].label; };
  const std::size_t most =
      std::clamp<std::size_t>(kValuesOfLabel / (dataset.channel_count() * info.grid.nodes()) /
                                  (info.is_series() ? kSampledSteps : 1),
                              1, kMaxRuns);
  std::vector<Level> sample;
  std::optional<std::size_t> last_level;
  Places nodes;
  for (std::size_t first = 0, end = 0; first < runs.size(); first = end) {
    while (end < runs.size() && label(runs[end]) == label(runs[first])) ++end;
    const std::size_t count = std::min(end - first, most);
    for (std::size_t k = 0; k < count; ++k) {
      const RunId run = runs[first + (2 * k + 1) * (end - first) / (2 * count)];
      if (last_level != run.level || info.is_series()) {
        sample.push_back({.label = label(run), .grid = dataset.levels[run.level].grid});
        nodes = keep_nodes_within(info, sample.back().grid);
      }
      last_level = run.level;
      append_run(dataset, run, nodes, sample.back());
    }
  }
  std::erase_if(sample, [](const Level& level) { return level.grid.nodes() == 0; });
  return sample;
}

std::vector<LevelInfo> training_errors(const Model& model, std::span<const Level> sample) {
  const std::size_t channels = model.info().channel_count();
  std::vector<LevelInfo> levels = model.info().levels;
  std::optional<Workspace> workspace;
  auto level = sample.begin();
  for (LevelInfo& info : levels) {
    info.rms_error.assign(channels, 0);
    double whole = 0, values = 0;
    for (; level != sample.end() && level->label == info.label; ++level) {
      if (!workspace || level->grid != (level - 1)->grid)
        workspace.emplace(model, level->grid, std::min<std::size_t>(level->runs, 32));
      if (!level->series.empty()) workspace->set_times(level->series[0]->times);
      std::vector<double> truth = std::get<std::vector<double>>(level->y);
      std::vector<double> errors(truth.size());
      workspace->predict(level->x, info.label, std::span(errors));
      const std::size_t nodes = level->grid.nodes(), size = channels * nodes;
      for (std::size_t first = 0; first < truth.size(); first += size)
        match_signs(model.info(), {&errors[first], size}, {&truth[first], size});
      kernels::axpy(-1, truth, errors);
      for (std::size_t k = 0; k < truth.size() / nodes; ++k) {
        double& sum = info.rms_error[k % channels];
        sum = std::hypot(sum, norm<double>(std::span(errors).subspan(k * nodes, nodes)));
      }
      whole = std::hypot(whole, norm<double>(truth));
      values += static_cast<double>(truth.size()) / static_cast<double>(channels);
    }
    info.relative_error = whole > 0 ? norm<double>(info.rms_error) / whole : 0;
    kernels::scale(1 / std::sqrt(std::max(values, 1.0)), info.rms_error, info.rms_error);
  }
  return levels;
}

}  // namespace ifc
