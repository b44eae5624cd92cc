#include <Eigen/Core>
#include <map>
#include <utility>

#include "base/message.hpp"
#include "data/runs.hpp"
#include "ifc/model_info.hpp"

namespace ifc {
namespace {

bool outputs_differ(const Dataset& dataset, RunId a, RunId b) {
  const Grid& grid = dataset.levels[a.level].grid;
  if (a.level != b.level && grid != dataset.levels[b.level].grid) return false;
  const auto field_of = [&](RunId run) {
    Eigen::ArrayXXd field(grid.nodes(), dataset.channel_count());
    dataset.levels[run.level].read_field(run.row, std::span(field.data(), field.size()));
    return field;
  };
  const Eigen::ArrayXXd first = field_of(a);
  return ((first - field_of(b)).abs().colwise().maxCoeff() >
          1e-6 * first.abs().colwise().maxCoeff())
      .any();
}

std::string name_pair(const Dataset& dataset, RunId a, RunId b) {
  if (a.level == b.level) {
    return message("rows ", a.row + 1, " and ", b.row + 1, " of ", x_name(dataset, a.level));
  }
  return message(run_name(dataset, a), " and ", run_name(dataset, b));
}

void warn_of_repeats(const Dataset& dataset, std::vector<std::string>& warnings) {
  constexpr std::size_t kMaxNamed = 5;
  const auto points = design_points(dataset, 1e-9, 0);
  std::map<std::pair<double, std::size_t>, RunId> seen;
  std::size_t conflicts = 0;
  std::string named;
  for (std::size_t level = 0; level < points.size(); ++level) {
    for (std::size_t row = 0; row < points[level].size(); ++row) {
      const auto [entry, is_new] =
          seen.try_emplace({dataset.levels[level].label, points[level][row]}, RunId{level, row});
      const RunId first = entry->second;
      if (is_new || !outputs_differ(dataset, first, {level, row})) continue;
      if (++conflicts > kMaxNamed) continue;
      named += message(conflicts == 1 ? "" : "; ", name_pair(dataset, first, {level, row}));
    }
  }
  if (conflicts == 0) return;
  if (conflicts > kMaxNamed) named += message("; ", conflicts - kMaxNamed, " more pairs");
  warnings.push_back(message("some runs have the same inputs but different outputs (", named,
                             "); the difference is treated as noise, so add any input that is "
                             "missing"));
}

void warn_of_weak_levels(const Dataset& dataset, std::vector<std::string>& warnings) {
  const auto order = levels_by_fineness(dataset);
  const Level& coarsest = dataset.levels[order.front()];
  const Level& finest = dataset.levels[order.back()];
  const std::string_view kind = name(dataset.fidelity_kind);
  if (coarsest.label == finest.label) {
    warnings.push_back(message("all runs are at ", kind, " ", finest.label,
                               ", so the model is an ordinary surrogate that predicts only there"));
  }
  if (const std::size_t fine = finest_runs(dataset).size(); fine <= 2) {
    warnings.push_back(message(fine == 1 ? "only 1 run is" : "only 2 runs are", " at the finest ",
                               kind, ", ", finest.label,
                               ", so its error is poorly known and the bands are wide; add more"));
  }
  if (coarsest.label != finest.label && coarsest.grid.nodes() > finest.grid.nodes()) {
    warnings.push_back(message(
        kind, " ", finest.label, " counts as the finest level, yet it has fewer nodes than ", kind,
        " ", coarsest.label,
        "; \"mesh\" and \"fidelity\" grow with accuracy, \"spacing\" shrinks"));
  }
}

}  // namespace

std::vector<std::string> dataset_warnings(const Dataset& dataset) {
  std::vector<std::string> warnings;
  warn_of_weak_levels(dataset, warnings);
  warn_of_repeats(dataset, warnings);
  return warnings;
}

}  // namespace ifc
