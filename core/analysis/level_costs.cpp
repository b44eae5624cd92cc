#include "analysis/level_costs.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "transform/encoding.hpp"

namespace ifc {
namespace {

/// The least-squares line of log cost against log spacing, through the centre of its runs.
struct CostLaw {
  CostLaw(const FidelityScale& scale, const std::vector<RunCost>& runs) {
    const auto count = static_cast<double>(runs.size());
    for (const auto& [label, cost] : runs) {
      log_spacing += std::log(scale.spacing(label)) / count;
      log_cost += std::log(cost) / count;
    }
    double square = 0;
    for (const auto& [label, cost] : runs) {
      const double offset = std::log(scale.spacing(label)) - log_spacing;
      power += offset * (std::log(cost) - log_cost);
      square += offset * offset;
    }
    power = square > 1e-9 ? power / square : 0;
  }

  [[nodiscard]] double at(double spacing) const {
    return std::exp(log_cost + power * (std::log(spacing) - log_spacing));
  }

  double log_spacing = 0;
  double log_cost = 0;
  double power = 0;
};

FidelityScale scale_of(const Dataset& dataset, const std::vector<double>& labels) {
  std::set<double> all(labels.begin(), labels.end());
  for (const Level& level : dataset.levels) all.insert(level.label);
  for (const RunCost& run : dataset.costs) all.insert(run.label);
  std::vector<double> ordered(all.begin(), all.end());
  if (dataset.fidelity_kind == FidelityKind::spacing) std::reverse(ordered.begin(), ordered.end());
  return FidelityScale::fit(dataset.fidelity_kind, ordered, false);
}

}  // namespace

LevelCosts level_costs(const Dataset& dataset, const std::vector<double>& labels, double finest) {
  // Counts that grow more slowly than this with the mesh are those of a fixed output grid.
  constexpr double kLeastGrowth = -0.5;
  const FidelityScale scale = scale_of(dataset, labels);
  std::vector<RunCost> counts;
  counts.reserve(dataset.levels.size());
  for (const Level& level : dataset.levels)
    counts.push_back({level.label, static_cast<double>(level.grid.nodes())});
  const CostLaw by_nodes(scale, counts);
  const bool nodes_tell = by_nodes.power < kLeastGrowth;
  const bool is_recorded = !dataset.costs.empty();
  if (!nodes_tell) counts = {{finest, 1}};
  const std::vector<RunCost>& known = is_recorded ? dataset.costs : counts;
  CostLaw law(scale, known);
  if (law.power == 0) law.power = nodes_tell ? by_nodes.power : -2;

  const auto cost_at = [&](double label) {
    double sum = 0;
    double count = 0;
    for (const RunCost& run : known) {
      sum += run.label == label ? run.cost : 0;
      count += run.label == label ? 1 : 0;
    }
    return count > 0 ? sum / count : law.at(scale.spacing(label));
  };
  LevelCosts result{{},
                    is_recorded  ? "in the unit of the cost column"
                    : nodes_tell ? "finest runs, by the node counts"
                                 : "finest runs, by the square of the mesh"};
  for (const double label : labels)
    result.costs.push_back(cost_at(label) / (is_recorded ? 1 : cost_at(finest)));
  return result;
}

}  // namespace ifc
