#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "analysis/design_levels.hpp"
#include "analysis/query_text.hpp"
#include "analysis/term_traces.hpp"
#include "base/message.hpp"
#include "base/options.hpp"
#include "data/match_names.hpp"
#include "data/runs.hpp"
#include "ifc/design.hpp"
#include "model/chain.hpp"
#include "model/evaluation.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

struct LevelCosts {
  std::vector<double> costs;
  std::string unit;
};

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

/// Of one run at each label: by the dataset's own costs, or else by its node counts, or else by the
/// square of the mesh. A label that lacks them follows a power law through those that have.
LevelCosts level_costs(const ModelParts& model, const Dataset& dataset,
                       const std::vector<double>& labels) {
  // Counts that grow more slowly than this with the mesh are those of a fixed output grid.
  constexpr double kLeastGrowth = -0.5;
  const FidelityScale& scale = model.encoding.fidelity;
  std::vector<RunCost> counts;
  counts.reserve(dataset.levels.size());
  for (const Level& level : dataset.levels)
    counts.push_back({level.label, static_cast<double>(level.grid.nodes())});
  const CostLaw by_nodes(scale, counts);
  const bool nodes_tell = by_nodes.power < kLeastGrowth;
  const bool is_recorded = !dataset.costs.empty();
  if (!nodes_tell) counts = {{model.info.finest_label(), 1}};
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
    result.costs.push_back(cost_at(label) / (is_recorded ? 1 : cost_at(model.info.finest_label())));
  return result;
}

/// A model's mean variance over some target inputs, and how runs not yet made would lower it. That
/// depends only on where they are, and not on what they give.
class IntegratedVariance {
 public:
  /// x is (points, inputs) in physical units, each with a spacing. The first `targets` are where
  /// the variance counts, and the rest are the candidates. The model must outlive it.
  IntegratedVariance(const ModelParts& model, const Matrix<double>& x,
                     std::span<const double> spacings, std::size_t targets)
      : points_(x.rows()) {
    Matrix<double> scaled(x.rows(), x.cols());
    model.encoding.scale_inputs(x.values(), scaled);
    for (std::size_t n = 0; n < points_; ++n)
      model.encoding.drift.align(spacings[n], scaled.view().row_range(n, 1));
    const ConstView at_targets = x.view().row_range(0, targets);
    for (const auto& [part, traces] : term_traces(model, at_targets, spacings[0])) {
      Scores scores(model.encoding, {part, 1}, targets);
      scores.ask(x.values().first(targets * x.cols()), spacings[0]);
      const ConstView sizes = scores.variances(0);
      for (std::size_t k = 0; k < sizes.rows; ++k) {
        // No kernel says what a run would teach of an outlier, and it could dwarf the rest.
        if (k == part->decoding.whole_term) continue;
        const Posterior::Term& term = part->posterior.terms[k];
        const double trace = traces[k] / static_cast<double>(targets);
        const double share = trace * std::reduce(sizes.row(k), sizes.row(k) + targets);
        value_ += share;
        auto joint = term.member && share > 0 ? term.member->joint(scaled, spacings) : nullptr;
        if (!joint) continue;
        for (std::size_t n = 0; n < points_; ++n) {
          // A run teaches a term nothing where that has no part in it.
          if (!(term.gain(spacings[n]) > 0)) joint->noise[n] = HUGE_VAL;
        }
        std::vector<double> weights(targets);
        for (std::size_t n = 0; n < targets; ++n)
          weights[n] = trace * sizes(k, n) / (std::max(joint->variances[n], 0.0) + joint->noise[n]);
        Matrix<double> with_targets = joint->rows(0, targets);
        terms_.push_back({std::move(joint), std::move(weights), std::move(with_targets)});
      }
    }
  }

  [[nodiscard]] bool can_fall() const { return !terms_.empty(); }
  [[nodiscard]] double value() const { return value_; }

  /// For each point c: a run there takes cov(t, c)^2 / (var(c) + noise) off the variance at t.
  [[nodiscard]] std::vector<double> gains() const {
    std::vector<double> result(points_);
    for (const auto& [joint, weights, with_targets, learned] : terms_) {
      std::vector<double> sums(points_);
      for (std::size_t t = 0; t < weights.size(); ++t)
        kernels::add_entry_products(weights[t], with_targets.row(t), with_targets.row(t), sums);
      for (std::size_t n = 0; n < points_; ++n) {
        if (joint->variances[n] > 0) result[n] += sums[n] / (joint->variances[n] + joint->noise[n]);
      }
    }
    return result;
  }

  void add_run(std::size_t point) {
    value_ = std::max(value_ - gains()[point], 0.0);
    for (auto& [joint, weights, with_targets, learned] : terms_) {
      if (!(joint->variances[point] > 0)) continue;
      Matrix<double> covariance = joint->rows(point, 1);
      const std::span<double> row = covariance.values();
      for (const Matrix<double>& earlier : learned)
        kernels::axpy(-earlier(0, point), earlier.values(), row);
      kernels::scale(1 / std::sqrt(joint->variances[point] + joint->noise[point]), row, row);
      for (std::size_t t = 0; t < weights.size(); ++t)
        kernels::axpy(-row[t], row, with_targets.row(t));
      kernels::add_entry_products(-1, row, row, joint->variances);
      learned.push_back(std::move(covariance));
    }
  }

 private:
  struct Term {
    std::unique_ptr<Member::Joint> joint;
    std::vector<double> weights;               ///< Of each target's variance in the mean.
    Matrix<double> with_targets;               ///< (targets, points)
    std::vector<Matrix<double>> learned = {};  ///< A row of the Cholesky factor for each run.
  };

  std::vector<Term> terms_;
  double value_ = 0;
  std::size_t points_;
};

constexpr std::size_t kTargets = 256;
constexpr std::size_t kNewInputs = 384;
constexpr std::size_t kMaxRepeatedInputs = 128;

using Inputs = std::vector<double>;

/// The trained ones; or where nearly every run has its own, a few that span them.
std::vector<double> offered_labels(const ModelInfo& info, const SuggestOptions& options) {
  if (const std::optional<GivenLevels> given = given_levels(options)) {
    if (given->kind == info.fidelity_kind) return given->labels;
    fail("this study is labelled by ", name(info.fidelity_kind), ", not by ", name(given->kind));
  }
  return spanning_labels(info);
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
std::set<Inputs> candidate_inputs(const std::vector<InputInfo>& ranges,
                                  const std::vector<std::pair<double, Inputs>>& made,
                                  std::uint64_t seed) {
  std::set<Inputs> inputs;
  for (const auto& [label, x] : made) {
    bool inside = inputs.size() < kMaxRepeatedInputs;
    for (std::size_t i = 0; i < x.size(); ++i)
      inside = inside && x[i] >= ranges[i].low && x[i] <= ranges[i].high;
    if (inside) inputs.insert(x);
  }
  const Matrix<double> shares = even_points(kNewInputs, ranges.size(), seed + 1);
  for (std::size_t n = 0; n < kNewInputs; ++n) {
    const double stretch = 1 + std::floor(3 * static_cast<double>(n) / kNewInputs) / 3;
    Inputs x(ranges.size());
    for (std::size_t i = 0; i < x.size(); ++i)
      x[i] = InputSpace{ranges}.rounded_at(
          i, std::clamp(0.5 + stretch * (shares(n, i) - 0.5), 0.0, 1.0));
    inputs.insert(std::move(x));
  }
  return inputs;
}

/// The targets, at the finest level, and then the candidates.
IntegratedVariance variance_over(const ModelParts& model, const std::vector<InputInfo>& ranges,
                                 const std::vector<PlannedRun>& candidates, std::uint64_t seed) {
  Matrix<double> x(kTargets + candidates.size(), ranges.size());
  copy(InputSpace{ranges}.sample(kTargets, seed), x);
  std::vector<double> spacings(kTargets, model.spacing(model.info.finest_label()));
  for (const PlannedRun& run : candidates) {
    std::copy(run.x.begin(), run.x.end(), &x(spacings.size(), 0));
    spacings.push_back(model.spacing(run.label));
  }
  return {model, x, spacings, kTargets};
}

/// A step for the covariances of the candidates, and one for each run that is chosen.
class Suggesting final : public Job<Design> {
 public:
  Suggesting(const Model& model, const Dataset& dataset, const SuggestOptions& options)
      : model_(model), seed_(options.seed) {
    constexpr std::size_t kUsualCount = 5;
    constexpr std::size_t kMaxForABudget = 500;
    check_options(options);
    count_ = options.count > 0 ? options.count : options.budget > 0 ? kMaxForABudget : kUsualCount;
    if (options.budget > 0) budget_ = options.budget * (1 + 1e-9);
    const ModelInfo& info = model.info();
    const auto made = made_runs(info, dataset);
    ranges_ = input_ranges(info, options.ranges);
    const std::vector<double> labels = offered_labels(info, options);
    if (!options.costs.empty()) check_costs(options.costs, labels.size());
    const LevelCosts costs = options.costs.empty() ? level_costs(model.parts(), dataset, labels)
                                                   : LevelCosts{options.costs, "in the unit given"};
    design_ = {names_of(ranges_), info.fidelity_kind, {}, 0, costs.unit};

    const std::set<std::pair<double, Inputs>> known(made.begin(), made.end());
    for (const Inputs& x : candidate_inputs(ranges_, made, options.seed)) {
      for (std::size_t t = 0; t < labels.size(); ++t) {
        if (!known.contains({labels[t], x})) candidates_.push_back({x, labels[t], costs.costs[t]});
      }
    }
    taken_.resize(candidates_.size());
  }

  bool step() override {
    if (has_ended_) return false;
    if (variance_) {
      has_ended_ = !choose_run(*variance_) || design_.runs.size() == count_;
      if (design_.runs.empty()) fail("no new run fits within these ranges and this budget");
      return !has_ended_;
    }
    IntegratedVariance variance = variance_over(model_.parts(), ranges_, candidates_, seed_);
    if (!variance.can_fall())
      fail("suggesting runs needs fields that vary, and a model whose band knows its runs");
    before_ = variance_.emplace(std::move(variance)).value();
    return true;
  }

  [[nodiscard]] double fraction() const override {
    if (has_ended_ || !variance_) return has_ended_ ? 1 : 0;
    return std::max(static_cast<double>(1 + design_.runs.size()) / static_cast<double>(1 + count_),
                    design_.cost / budget_);
  }

 private:
  Design take_result() override { return std::move(design_); }

  /// False if the budget allows none.
  bool choose_run(IntegratedVariance& variance) {
    const std::vector<double> gains = variance.gains();
    const auto worth = [&](std::size_t n) { return gains[kTargets + n] / candidates_[n].cost; };
    std::optional<std::size_t> best;
    for (std::size_t n = 0; n < candidates_.size(); ++n) {
      if (!taken_[n] && design_.cost + candidates_[n].cost <= budget_ &&
          (!best || worth(n) > worth(*best)))
        best = n;
    }
    if (!best) return false;
    taken_[*best] = true;
    variance.add_run(kTargets + *best);
    design_.runs.emplace_back(candidates_[*best]).error_left =
        std::sqrt(variance.value() / before_);
    design_.cost += candidates_[*best].cost;
    return true;
  }

  Model model_;
  std::uint64_t seed_;
  std::size_t count_ = 0;
  double budget_ = HUGE_VAL;
  std::vector<InputInfo> ranges_;
  std::vector<PlannedRun> candidates_;
  std::vector<bool> taken_;
  std::optional<IntegratedVariance> variance_;
  double before_ = 0;
  Design design_;
  bool has_ended_ = false;
};

}  // namespace

JobOf<Design> start_suggesting(const Model& model, const Dataset& dataset,
                               const SuggestOptions& options) {
  return std::make_unique<Suggesting>(model, dataset, options);
}

Design suggest(const Model& model, const Dataset& dataset, const SuggestOptions& options) {
  return Suggesting(model, dataset, options).finish();
}

}  // namespace ifc
