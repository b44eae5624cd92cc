#include "fit/ensemble/network_trial.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "fit/constants.hpp"
#include "fit/held_out.hpp"
#include "fit/paper/paper_fit.hpp"
#include "numerics/dense.hpp"

namespace ifc {
namespace {

/// Those held out, and any beyond the regressions' trial budget: a network's iterations then cost
/// no more for a large study.
std::vector<bool> unused_runs(const TrainingSet& data, std::vector<bool> unused) {
  for (const RunRange& tier : data.tiers) {
    std::size_t used = 0;
    for (const std::size_t run : interleaved_runs({&tier, 1})) {
      if (!unused[run]) unused[run] = ++used > StagePlan::kTrial.runs;
    }
  }
  return unused;
}

}  // namespace

std::unique_ptr<NetworkTrial> NetworkTrial::make(const TrainingSet& data, const StagePlan& plan,
                                                 const TrainOptions& options) {
  std::vector<bool> held_out = choose_holdout(data, 0);
  std::size_t stages = 0;
  while (stages < plan.stages.size() && count_held(held_out, plan.stages[stages].runs) >= kMinRuns)
    ++stages;
  const auto emptied = [&](const RunRange& tier) {
    return count_held(held_out, tier) == tier.count;
  };
  if (stages == 0 || std::any_of(data.tiers.begin(), data.tiers.end(), emptied)) return nullptr;
  return std::make_unique<NetworkTrial>(data, std::move(held_out), stages, options);
}

NetworkTrial::NetworkTrial(const TrainingSet& data, std::vector<bool> held_out, std::size_t stages,
                           const TrainOptions& options)
    : data_(data),
      ingredients_(options.ingredients),
      held_out_(std::move(held_out)),
      stages_(stages),
      trial_runs_(score_set(data, unused_runs(data, held_out_))),
      network_(trial_runs_, {.rank = options.rank,
                             .iterations = iteration_limit(ModelKind::gpode_plain, options)}) {}

NetworkShare NetworkTrial::weigh(const RegressionSet& set) {
  NetworkShare result{.tried = true};
  const auto square_of = [&](std::size_t k) { return squared_norm(set.regressions[k].fit.errors); };
  for (std::size_t k = 0; k < set.regressions.size(); ++k) {
    if (set.regressions[k].target == Target::field && square_of(k) < square_of(result.partner))
      result.partner = k;
  }
  const FittedStages& partner = set.regressions[result.partner].fit;
  const StagePlan plan(trial_runs_, trial_runs_.scores_view(), false);
  if (partner.first_stage > 0 || plan.x.cols() != set.plan().x.cols() ||
      plan.stages.size() != partner.priors.size())
    return result;

  const auto errors_of = [&](const std::shared_ptr<const Member>& member) {
    const auto evaluator = member->evaluator(1);
    const auto predict = [&](ConstView x, double spacing) {
      Matrix<double> scores(1, data_.components);
      evaluator->add_mean(x, spacing, 1, scores);
      return scores;
    };
    return held_out_errors(predict, data_, held_out_,
                           {0, set.plan().stages[stages_ - 1].runs.end()});
  };
  StagedParts rival =
      condition(plan, StagePlan::kTrial, trial_runs_.scores_view(), partner.priors, ingredients_);
  rival.processes.clear();
  const std::array errors{errors_of(make_staged_member(std::move(rival))),
                          errors_of(make_neural_member(network_.given(trial_runs_)))};
  result.share = stack(errors)[1];
  Matrix<double> together = scaled(1 - result.share, errors[0]);
  add_scaled(result.share, errors[1], together);
  if (!is_favoured(row_norms(together), row_norms(errors[0]))) return result;

  // Finer steps were learned on top of the partner, so they miss their runs by whatever it gives
  // up.
  NeuralParts parts = network_.given(score_set(data_, std::vector<bool>(data_.runs)));
  if (stages_ < plan.stages.size()) {
    const Matrix<double> x = gather_rows(data_.x_view(), set.plan().stages.back().sample);
    const double spacing = set.plan().curve.spacings[stages_ - 1];
    Matrix<double> shifts(x.rows(), data_.components);
    make_neural_member(parts)->evaluator(x.rows())->add_mean(x, spacing, result.share, shifts);
    make_staged_member(partner.parts)
        ->evaluator(x.rows())
        ->add_mean(x, spacing, -result.share, shifts);
    if (squared_norm(shifts) > static_cast<double>(x.rows()) * square_of(result.partner))
      return result;
  }
  result.error_ratio = std::sqrt(squared_norm(together) / squared_norm(errors[0]));
  result.stages = stages_;
  result.parts = std::move(parts);
  return result;
}

}  // namespace ifc
