#include "fit/blend/network_trial.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "fit/holdout.hpp"
#include "fit/paper/paper_fit.hpp"
#include "fit/run_sample.hpp"
#include "numerics/eigen.hpp"

namespace ifc {
namespace {

/// The share of least squared error on the held-out runs, less its jackknife standard error: the
/// stages are the safer guess, and a few runs can favour the network by chance.
NetworkShare cautious_share(const TrainingSet& data, std::span<const LeftOutErrors> stages,
                            std::span<const LeftOutErrors> network) {
  // With e the stages' error and g the gap from it to the network's, the blend's is e + share g.
  // These are e . g and g . g for each run.
  Eigen::ArrayXd cross, gap;
  double error = 0;
  for (std::size_t t = 0; t < stages.size(); ++t) {
    // Fine runs count for more, but not so much that a single one decides.
    const double weight =
        static_cast<double>(t + 1) / std::sqrt(static_cast<double>(data.tiers[t].count));
    const auto e = as_eigen(stages[t].errors);
    const EigenMatrix g = as_eigen(network[t].errors) - e;
    for (Eigen::ArrayXd* sums : {&cross, &gap}) sums->conservativeResize(sums->size() + g.rows());
    cross.tail(g.rows()) = weight * e.cwiseProduct(g).rowwise().sum();
    gap.tail(g.rows()) = weight * g.rowwise().squaredNorm();
    error += weight * e.squaredNorm();
  }
  const double best = -cross.sum() / gap.sum();
  const double standard_error = ((cross + best * gap) / (gap.sum() - gap)).matrix().norm();
  const double share = std::min(best - standard_error, 1.0);
  return {.tried = true,
          .share = share,
          .error_ratio = 1 + share * (2 * cross.sum() + share * gap.sum()) / error};
}

/// Those held out, and any beyond what the regressions' own trial takes in: the two are compared
/// on equal terms, and a network's iterations cost no more for a large study.
std::vector<bool> unused_runs(const TrainingSet& data, std::vector<bool> unused,
                              std::uint64_t seed) {
  for (const RunRange& tier : data.tiers) {
    std::size_t used = 0;
    for (const std::size_t run : interleaved_runs({&tier, 1}, seed)) {
      if (!unused[run]) unused[run] = ++used > StagePlan::kTrial.runs;
    }
  }
  return unused;
}

}  // namespace

std::unique_ptr<NetworkTrial> NetworkTrial::make(const TrainingSet& data,
                                                 const TrainOptions& options) {
  constexpr std::size_t kFewestHeld = 5;
  std::vector<bool> held_out = choose_holdout(data, options.seed);

  const auto emptied = [&](const RunRange& tier) {
    return count_held(held_out, tier) == tier.count;
  };
  if (count_held(held_out, {0, data.runs}) < kFewestHeld ||
      std::any_of(data.tiers.begin(), data.tiers.end(), emptied))
    return nullptr;
  return std::make_unique<NetworkTrial>(data, options, std::move(held_out));
}

NetworkTrial::NetworkTrial(const TrainingSet& data, const TrainOptions& options,
                           std::vector<bool> held_out)
    : data_(data),
      executor_(options.executor),
      held_out_(std::move(held_out)),
      trial_runs_(score_set(data, unused_runs(data, held_out_, options.seed))),
      network_(trial_runs_, {.rank = options.rank,
                             .seed = options.seed,
                             .iterations = iteration_limit(ModelKind::gpode_plain, options)}),
      trial_plan_(trial_runs_, trial_runs_.scores_view(), options),
      trial_stages_(trial_plan_, trial_runs_.scores_view(), KernelForm::bell, options) {}

bool NetworkTrial::may_help(const RegressionSet& set) {
  // Networks seldom get a smaller mean square error than this in the standardised fields.
  constexpr double kBeyondNetworks = 1e-5;
  constexpr double kNotableShare = 0.05;
  // It would hardly make up for a regression that is this far behind another.
  constexpr double kFarBehind = 4;
  const double square = set.first().left_out_square();
  if (square > kFarBehind * set.least_left_out_square()) return false;
  const double notable = std::max(kBeyondNetworks, kNotableShare * square);
  // A run or two at the edge of the design are no sign of a hard function.
  const StageEvidence& coarsest = set.first().coarsest();
  const std::size_t runs = coarsest.sample().x.rows();
  std::size_t hard = 0;
  for (std::size_t n = 0; n < runs; ++n) hard += coarsest.left_out_square(n) > notable ? 1 : 0;
  return 10 * hard > runs;
}

bool NetworkTrial::step() {
  // The fits run side by side, so neither may start threads itself.
  std::array<bool, 2> running{};
  parallel_for(executor_, running.size(), [&](std::size_t k) {
    running[k] = k == 0 ? network_.step() : trial_stages_.step();
  });
  return running[0] || running[1];
}

NetworkShare NetworkTrial::weigh(const StagePlan& plan) {
  // A network's step to a level is untested, and often poor, if that level had few runs to spare.
  constexpr std::size_t kFewestInStage = 4;
  std::size_t stages = 0;
  while (stages < plan.stages.size() &&
         count_held(held_out_, plan.stages[stages].runs) >= kFewestInStage)
    ++stages;
  if (stages == 0) return {.tried = true};
  std::vector<bool> tested = held_out_;
  std::fill(tested.begin() + static_cast<std::ptrdiff_t>(plan.stages[stages - 1].runs.end()),
            tested.end(), false);
  const auto errors_of = [&](const std::shared_ptr<const Member>& member) {
    const auto evaluator = member->evaluator(1);
    const auto mean = [&](ConstView x, double spacing) {
      Matrix<double> scores(1, data_.components);
      evaluator->add_mean(x, spacing, 1, scores);
      return scores;
    };
    return held_out_errors(mean, *member, data_, tested);
  };
  // The orders matter only between the levels, where no run is.
  StagedParts rival = trial_stages_.completed().parts;
  rival.curve.orders.assign(rival.curve.stages(), 1);
  rival.processes.clear();
  std::vector<LeftOutErrors> errors = errors_of(make_neural_member(network_.given(trial_runs_)));
  NetworkShare result =
      cautious_share(data_, errors_of(make_staged_member(std::move(rival))), errors);
  // A smaller share gains too little to pay for evaluating the network.
  constexpr double kLeastShare = 0.1;
  if (!(result.share >= kLeastShare)) return {.tried = true};

  result.stages = stages;
  result.parts = network_.given(score_set(data_, std::vector<bool>(data_.runs)));
  return result;
}

}  // namespace ifc
