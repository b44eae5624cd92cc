#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/design_levels.hpp"
#include "analysis/integrated_variance.hpp"
#include "analysis/level_costs.hpp"
#include "analysis/query_text.hpp"
#include "base/message.hpp"
#include "base/options.hpp"
#include "data/runs.hpp"
#include "ifc/design.hpp"
#include "model/failure_map.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

constexpr std::size_t kTargets = 512;
constexpr std::size_t kNewInputs = 768;
constexpr std::size_t kMaxRepeatedInputs = 128;
constexpr std::size_t kMaxPending = 512;

using Inputs = std::vector<double>;

/// The trained ones; or where nearly every run has its own, a few that span them.
std::vector<double> offered_labels(const ModelInfo& info, const SuggestOptions& options) {
  if (const std::optional<GivenLevels> given = given_levels(options)) {
    if (given->kind == info.fidelity_kind) return given->labels;
    fail("this study is labelled by ", name(info.fidelity_kind), ", not by ", name(given->kind));
  }
  return spanning_labels(info);
}

/// The runs that are done, the finest first, and then those that are pending, with the model's
/// inputs.
std::vector<PlannedRun> made_runs(const ModelInfo& info, const Dataset& dataset,
                                  const DatasetColumns& columns) {
  std::vector<PlannedRun> runs;
  for (const RunId run : runs_by_fineness(dataset))
    runs.push_back(
        {inputs_for(info, columns, inputs_of(dataset, run)), dataset.levels[run.level].label});
  std::reverse(runs.begin(), runs.end());
  for (const UnfinishedRun& run : dataset.pending)
    runs.push_back({inputs_for(info, columns, run.x), run.label});
  return runs;
}

bool contains(const InputSpace& space, const Inputs& x) {
  for (std::size_t i = 0; i < x.size(); ++i) {
    const InputInfo& input = space.inputs[i];
    const auto [low, high] = ends_of(input);
    if (x[i] < low || x[i] > high || (input.kind == InputKind::whole && x[i] != std::floor(x[i])) ||
        (input.kind == InputKind::category && word_of(input, x[i]) == input.values.size()))
      return false;
  }
  return std::all_of(
      space.constraints.begin(), space.constraints.end(),
      [&](const Constraint& own) { return own.is_equality ? own.admits(x) : own.margin(x) >= 0; });
}

/// A regression is least sure at the edges of its ranges, so many candidates lie on those.
std::set<Inputs> candidate_inputs(const InputSpace& space, const std::vector<PlannedRun>& made,
                                  std::uint64_t seed) {
  constexpr std::size_t kStretches = 3;
  std::set<Inputs> inputs;
  for (const PlannedRun& run : made) {
    if (inputs.size() < kMaxRepeatedInputs && contains(space, run.x)) inputs.insert(run.x);
  }
  const InputSampler sampler(space, true);
  for (std::size_t k = 0; k < kStretches; ++k) {
    // A study that grows gets new candidates each time.
    const Matrix<double> x =
        sampler.sample(kNewInputs / kStretches, seed + kStretches * made.size() + k,
                       1 + static_cast<double>(k) / kStretches);
    for (std::size_t n = 0; n < x.rows(); ++n) inputs.emplace(x.row(n).begin(), x.row(n).end());
  }
  return inputs;
}

/// A step for the covariances of the candidates, and one for each run that is chosen.
class Suggesting final : public Job<Design> {
 public:
  Suggesting(const Model& model, const Dataset& dataset, const SuggestOptions& options)
      : model_(model) {
    constexpr std::size_t kUsualCount = 5;
    constexpr std::size_t kMaxForABudget = 500;
    check_options(options);
    count_ = options.count > 0 ? options.count : options.budget > 0 ? kMaxForABudget : kUsualCount;
    if (options.budget > 0) budget_ = options.budget * (1 + 1e-9);
    const ModelInfo& info = model.info();
    InputSpace space = asked_space(model.parts().input_space(), options.ranges, options.where);
    // Runs that gather where the error is must not draw the next ones after them.
    for (InputInfo& input : space.inputs) input.quantiles.clear();
    const std::vector<double> labels = offered_labels(info, options);
    if (!options.costs.empty()) check_costs(options.costs, labels.size());
    const LevelCosts costs = options.costs.empty()
                                 ? level_costs(dataset, labels, info.finest_label())
                                 : LevelCosts{options.costs, "in the unit given"};
    design_ = {names_of(info.inputs), info.fidelity_kind, {}, 0, costs.unit, info.inputs, {},
               info.finest_label()};

    const FailureMap failures(model.parts(), dataset);
    targets_ = failures.probes(InputSampler(space), kTargets);
    const DatasetColumns columns = find_columns(info, dataset);
    const std::vector<PlannedRun> made = made_runs(info, dataset, columns);
    for (const PlannedRun& run :
         std::span(made).last(std::min(dataset.pending.size(), kMaxPending))) {
      if (info.levels.size() > 1 || run.label == info.finest_label()) pending_.push_back(run);
    }
    std::set<std::pair<double, Inputs>> known;
    for (const PlannedRun& run : made) known.emplace(run.label, run.x);
    for (const UnfinishedRun& run : dataset.failed)
      known.emplace(run.label, inputs_for(info, columns, run.x));
    for (const Inputs& x : candidate_inputs(space, made, options.seed)) {
      for (std::size_t t = 0; t < labels.size(); ++t) {
        if (known.contains({labels[t], x})) continue;
        candidates_.push_back({x, labels[t], costs.costs[t]});
        chances_.push_back(failures.success(x, labels[t]));
      }
    }
  }

  bool step() override {
    if (has_ended_) return false;
    if (variance_) {
      has_ended_ = !choose_run(*variance_) || design_.runs.size() == count_;
      if (design_.runs.empty())
        throw NothingToSuggest("no new run fits within these ranges and this budget");
      return !has_ended_;
    }
    IntegratedVariance& variance = variance_.emplace(variance_over_points());
    if (!variance.can_fall())
      fail("suggesting runs needs fields that vary, and a model whose band knows its runs");
    today_ = variance.value();
    for (std::size_t n = 0; n < pending_.size(); ++n)
      variance.add_run(targets_.rows() + candidates_.size() + n);
    design_.left_by_pending = error_left(variance);
    return true;
  }

  [[nodiscard]] double fraction() const override {
    if (has_ended_ || !variance_) return has_ended_ ? 1 : 0;
    return std::max(static_cast<double>(1 + design_.runs.size()) / static_cast<double>(1 + count_),
                    design_.cost / budget_);
  }

 private:
  Design take_result() override { return std::move(design_); }

  /// The targets, at the finest level; the candidates; and the pending runs.
  [[nodiscard]] IntegratedVariance variance_over_points() const {
    const ModelParts& model = model_.parts();
    Matrix<double> x(targets_.rows() + candidates_.size() + pending_.size(), targets_.cols());
    copy(targets_, x);
    std::vector<double> spacings(targets_.rows(), model.spacing(model.info.finest_label()));
    for (const auto* runs : {&candidates_, &pending_}) {
      for (const PlannedRun& run : *runs) {
        std::copy(run.x.begin(), run.x.end(), &x(spacings.size(), 0));
        spacings.push_back(model.spacing(run.label));
      }
    }
    return {model, x, spacings, targets_.rows()};
  }

  [[nodiscard]] double error_left(const IntegratedVariance& variance) const {
    return std::sqrt(variance.value() / today_);
  }

  /// False if the budget allows none.
  bool choose_run(IntegratedVariance& variance) {
    // The band is widest where runs fail, since none is made there, so a slight risk counts much.
    constexpr double kCaution = 24;
    const std::vector<double> gains = variance.gains();
    const auto worth = [&](std::size_t n) {
      return gains[targets_.rows() + n] * std::pow(chances_[n], kCaution) / candidates_[n].cost;
    };
    std::optional<std::size_t> best;
    for (std::size_t n = 0; n < candidates_.size(); ++n) {
      if (chances_[n] > 0 && design_.cost + candidates_[n].cost <= budget_ &&
          (!best || worth(n) > worth(*best)))
        best = n;
    }
    if (!best) return false;
    chances_[*best] = 0;
    variance.add_run(targets_.rows() + *best);
    design_.runs.emplace_back(candidates_[*best]).error_left =
        error_left(variance) / design_.left_by_pending;
    design_.cost += candidates_[*best].cost;
    return true;
  }

  Model model_;
  std::size_t count_ = 0;
  double budget_ = HUGE_VAL;
  Matrix<double> targets_;
  std::vector<PlannedRun> candidates_, pending_;
  std::vector<double> chances_;  ///< That each candidate succeeds; 0 once it is taken.
  std::optional<IntegratedVariance> variance_;
  double today_ = 0;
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
