#include <set>

#include "analysis/design_levels.hpp"
#include "analysis/doubt.hpp"
#include "analysis/ranges.hpp"
#include "analysis/run_costs.hpp"
#include "base/options.hpp"
#include "data/match_names.hpp"
#include "data/runs.hpp"
#include "ifc/design.hpp"
#include "model/dataset_columns.hpp"
#include "model/query.hpp"

namespace ifc {
namespace {

constexpr std::size_t kTargets = 256;
constexpr std::size_t kNewInputs = 384;
constexpr std::size_t kMostRepeatedInputs = 128;

using Inputs = std::vector<double>;

/// The trained ones; or where nearly every run has its own, a few that span them.
std::vector<double> offered_labels(const ModelInfo& info, const SuggestOptions& options) {
  if (const std::optional<GivenLevels> given = given_levels(options)) {
    if (given->kind == info.fidelity_kind) return given->labels;
    fail("this study is labelled by ", name(info.fidelity_kind), ", not by ", name(given->kind));
  }
  constexpr std::size_t kMostOffered = 6;
  const std::size_t count = std::min(kMostOffered, info.levels.size());
  std::vector<double> labels(count);
  for (std::size_t k = 0; k < count; ++k)
    labels[k] =
        info.levels[k * (info.levels.size() - 1) / std::max<std::size_t>(count - 1, 1)].label;
  return labels;
}

/// The runs that were made, as a label and inputs in the model's order, the finest first.
std::vector<std::pair<double, Inputs>> made_runs(const ModelInfo& info, const Dataset& dataset) {
  const std::vector<std::size_t> columns = find_columns(info, dataset).inputs;
  const std::vector<std::size_t> order = levels_by_fineness(dataset);
  std::vector<std::pair<double, Inputs>> runs;
  for (auto level = order.rbegin(); level != order.rend(); ++level) {
    for (std::size_t row = 0; row < dataset.levels[*level].runs; ++row) {
      Inputs& x = runs.emplace_back(dataset.levels[*level].label, Inputs()).second;
      for (const std::size_t column : columns)
        x.push_back(inputs_of(dataset, {*level, row})[column]);
    }
  }
  return runs;
}

/// A regression is least sure at the edges of its ranges, so many candidates lie on those.
std::set<Inputs> candidate_inputs(const std::vector<NamedRange>& ranges,
                                  const std::vector<std::pair<double, Inputs>>& made,
                                  std::uint64_t seed) {
  std::set<Inputs> inputs;
  for (const auto& [label, x] : made) {
    bool inside = inputs.size() < kMostRepeatedInputs;
    for (std::size_t i = 0; i < x.size(); ++i)
      inside = inside && x[i] >= ranges[i].low && x[i] <= ranges[i].high;
    if (inside) inputs.insert(x);
  }
  const Matrix<double> shares = even_points(kNewInputs, ranges.size(), seed + 1);
  for (std::size_t n = 0; n < kNewInputs; ++n) {
    const double stretch = 1 + std::floor(3 * static_cast<double>(n) / kNewInputs) / 3;
    Inputs x(ranges.size());
    for (std::size_t i = 0; i < x.size(); ++i)
      x[i] = ranges[i].rounded_at(std::clamp(0.5 + stretch * (shares(n, i) - 0.5), 0.0, 1.0));
    inputs.insert(std::move(x));
  }
  return inputs;
}

/// The targets, at the finest level, and then the candidates.
Doubt doubt_over(const ModelParts& model, const std::vector<NamedRange>& ranges,
                 const std::vector<PlannedRun>& candidates, std::uint64_t seed) {
  const Matrix<double> shares = even_points(kTargets, ranges.size(), seed);
  Matrix<double> x(kTargets + candidates.size(), ranges.size());
  std::vector<double> spacings(x.rows());
  for (std::size_t n = 0; n < x.rows(); ++n) {
    spacings[n] = query_spacing(
        model, n < kTargets ? model.info.finest_label() : candidates[n - kTargets].label);
    for (std::size_t i = 0; i < x.cols(); ++i)
      x(n, i) = n < kTargets ? ranges[i].at(shares(n, i)) : candidates[n - kTargets].x[i];
  }
  return {model, x, spacings, kTargets};
}

}  // namespace

Design suggest(const Model& model, const Dataset& dataset, const SuggestOptions& options) {
  check_options(options);
  const ModelInfo& info = model.info();
  const auto made = made_runs(info, dataset);
  const std::vector<NamedRange> ranges = input_ranges(info, options.ranges);
  const std::vector<double> labels = offered_labels(info, options);
  if (!options.costs.empty()) check_costs(options.costs, labels.size());
  const LevelCosts costs = options.costs.empty() ? level_costs(model.parts(), dataset, labels)
                                                 : LevelCosts{options.costs, "in the unit given"};

  const std::set<std::pair<double, Inputs>> known(made.begin(), made.end());
  std::vector<PlannedRun> candidates;
  for (const Inputs& x : candidate_inputs(ranges, made, options.seed)) {
    for (std::size_t t = 0; t < labels.size(); ++t) {
      if (!known.contains({labels[t], x})) candidates.push_back({x, labels[t], costs.costs[t]});
    }
  }
  Doubt doubt = doubt_over(model.parts(), ranges, candidates, options.seed);
  if (info.kind != ModelKind::gpode || !doubt.can_fall())
    fail("suggesting runs needs a default model, of fields that vary");

  constexpr std::size_t kUsualCount = 5;
  constexpr std::size_t kMostForABudget = 500;
  const std::size_t count = options.count > 0    ? options.count
                            : options.budget > 0 ? kMostForABudget
                                                 : kUsualCount;
  const double budget = options.budget > 0 ? options.budget * (1 + 1e-9) : HUGE_VAL;
  const double before = doubt.square();
  Design design{names_of(ranges), info.fidelity_kind, {}, 0, costs.unit};
  std::vector<bool> taken(candidates.size());
  while (design.runs.size() < count) {
    const std::vector<double> gains = doubt.gains();
    const auto worth = [&](std::size_t n) { return gains[kTargets + n] / candidates[n].cost; };
    std::optional<std::size_t> best;
    for (std::size_t n = 0; n < candidates.size(); ++n) {
      if (!taken[n] && design.cost + candidates[n].cost <= budget &&
          (!best || worth(n) > worth(*best)))
        best = n;
    }
    if (!best) break;
    taken[*best] = true;
    doubt.add_run(kTargets + *best);
    design.runs.emplace_back(candidates[*best]).error_left = std::sqrt(doubt.square() / before);
    design.cost += candidates[*best].cost;
  }
  if (design.runs.empty()) fail("no new run fits within these ranges and this budget");
  return design;
}

}  // namespace ifc
