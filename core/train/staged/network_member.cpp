#include "train/staged/network_member.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "kernels/kernels.hpp"
#include "train/staged/assembly.hpp"
#include "train/staged/holdout.hpp"

namespace ifc {
namespace {

/// The fits run side by side, so none may start threads itself.
TrainOptions without_executor(TrainOptions options) {
  options.executor = nullptr;
  return options;
}

/// Weighted products of the error e of the kernel features at held-out runs, and of the gap g from
/// their prediction to the network's. The blend's error is e + share g.
struct BlendSums {
  double error = 0;
  double cross = 0;
  double gap = 0;
};

/// The share of least squared error, less its standard error over the runs: the kernel features
/// are the safer guess, and a few runs can favour the network by chance.
NetworkShare cautious_share(std::span<const BlendSums> runs) {
  BlendSums sums;
  for (const BlendSums& run : runs)
    sums = {sums.error + run.error, sums.cross + run.cross, sums.gap + run.gap};
  const double best = -sums.cross / sums.gap;
  double scatter = 0;
  for (const BlendSums& run : runs)
    scatter += std::pow((run.cross + best * run.gap) / (sums.gap - run.gap), 2);
  const double share = std::min(best - std::sqrt(scatter), 1.0);
  return {.share = share,
          .error_ratio = 1 + share * (2 * sums.cross + share * sums.gap) / sums.error};
}

std::vector<BlendSums> compare_on_holdout(const TrainingSet& data,
                                          const std::vector<bool>& held_out,
                                          const Surrogate& kernel, const Surrogate& network) {
  const std::unique_ptr<Evaluator> from_kernel = kernel.evaluator(1);
  const std::unique_ptr<Evaluator> from_network = network.evaluator(1);
  Matrix<float> outputs(2, data.components);
  const double unit = std::sqrt(static_cast<double>(data.components));
  std::vector<BlendSums> runs;
  for (std::size_t t = 0; t < data.tiers.size(); ++t) {
    const RunRange& tier = data.tiers[t];
    // Fine runs count for more, but not so much that a single one decides.
    const double weight = static_cast<double>(t + 1) / std::sqrt(static_cast<double>(tier.count));
    for (std::size_t n = tier.first; n < tier.end(); ++n) {
      if (!held_out[n]) continue;
      BlendSums& sums = runs.emplace_back();
      from_kernel->evaluate(data.x_view().row_range(n, 1), data.spacing[n],
                            outputs.view().row_range(0, 1));
      from_network->evaluate(data.x_view().row_range(n, 1), data.spacing[n],
                             outputs.view().row_range(1, 1));
      for (std::size_t k = 0; k < data.components; ++k) {
        const double error = outputs(0, k) - unit * data.scores_view()(n, k);
        const double gap = outputs(1, k) - outputs(0, k);
        sums.error += weight * error * error;
        sums.cross += weight * error * gap;
        sums.gap += weight * gap * gap;
      }
    }
  }
  return runs;
}

}  // namespace

std::unique_ptr<NetworkMember> NetworkMember::make(const TrainingSet& data,
                                                   const TrainOptions& options) {
  constexpr std::size_t kFewestHeld = 5;
  std::vector<bool> held_out = choose_holdout(data, options.seed);

  const auto emptied = [&](const RunRange& tier) {
    return count_held(held_out, tier) == tier.count;
  };
  if (count_held(held_out, {0, data.runs}) < kFewestHeld ||
      std::any_of(data.tiers.begin(), data.tiers.end(), emptied))
    return nullptr;
  return std::make_unique<NetworkMember>(data, options, std::move(held_out));
}

NetworkMember::NetworkMember(const TrainingSet& data, const TrainOptions& options,
                             std::vector<bool> held_out)
    : data_(data),
      executor_(options.executor),
      options_(without_executor(options)),
      held_out_(std::move(held_out)),

      trial_runs_(score_set(data, held_out_)),
      network_(trial_runs_, options_),
      trial_stages_(trial_runs_, options_) {}

bool NetworkMember::may_help(const StagedFit& stages) {
  // Networks seldom get a smaller mean square error than this in the standardised fields.
  constexpr double kBeyondNetworks = 1e-5;
  constexpr double kNotableShare = 0.05;
  const double notable =
      std::max(kBeyondNetworks, kNotableShare * left_out_square(stages.evidence()));
  // A run or two at the edge of the design are no sign of a hard function.
  const StageEvidence& coarsest = stages.evidence().front();
  const std::size_t runs = coarsest.sample().x.rows();
  std::size_t hard = 0;
  for (std::size_t n = 0; n < runs; ++n) hard += coarsest.left_out_square(n) > notable ? 1 : 0;
  return 10 * hard > runs;
}

bool NetworkMember::step() {
  std::array<bool, 2> running{};
  parallel_for(executor_, running.size(), [&](std::size_t k) {
    running[k] = k == 0 ? network_.step() : trial_stages_.step();
  });
  return running[0] || running[1];
}

NetworkShare NetworkMember::weigh(const StagePlan& plan) {
  // A network's step to a level is untested, and often poor, if that level had few runs to spare.
  constexpr std::size_t kFewestInStage = 4;
  std::size_t stages = 0;
  while (stages < plan.stages.size() &&
         count_held(held_out_, plan.stages[stages].runs) >= kFewestInStage)
    ++stages;
  if (stages == 0) return {};
  std::vector<bool> tested = held_out_;
  std::fill(tested.begin() + static_cast<std::ptrdiff_t>(plan.stages[stages - 1].runs.end()),
            tested.end(), false);

  // A smaller share gains too little to pay for evaluating the network.
  constexpr double kLeastShare = 0.1;
  NetworkShare result = cautious_share(compare_on_holdout(
      data_, tested, *assemble(trial_runs_, trial_stages_, {}, options_.ingredients).surrogate,
      *network_.surrogate()));
  if (!(result.share >= kLeastShare)) return {};
  result.stages = stages;
  result.network = network_.surrogate_given(score_set(data_, std::vector<bool>(data_.runs)));
  return result;
}

}  // namespace ifc
