#include "fit/blend/blend_fit.hpp"

#include <algorithm>
#include <map>

#include "fit/blend/assembly.hpp"
#include "fit/blend/blend_variance.hpp"
#include "fit/blend/thinning.hpp"

namespace ifc {
namespace {

/// Only the regressions that some blend keeps are worth conditioning on every run.
void condition_on_all_runs(std::span<const Blend> blends, Executor* executor) {
  std::map<Regression*, const RegressionSet*> kept;
  for (const Blend& blend : blends) {
    kept[&variance_carrier(blend)] = blend.own().set;
    for (const Candidate& candidate : blend.candidates) {
      if (candidate.weight == 0) continue;
      for (const auto* list : {&candidate.log_sizes, &candidate.fields}) {
        for (const Weighted& each : *list) kept[each.regression] = candidate.source.set;
      }
    }
  }
  const std::vector<std::pair<Regression*, const RegressionSet*>> jobs(kept.begin(), kept.end());
  parallel_for(executor, jobs.size(),
               [&](std::size_t k) { jobs[k].second->condition_on_all_runs(*jobs[k].first); });
}

}  // namespace

BlendFit::BlendFit(std::span<const TrainingSet> parts, const TrainOptions& options)
    : parts_(parts),
      options_(options),
      networks_(parts.size()),
      most_iterations_(options.iterations) {
  const std::size_t sets = parts.size() > 1 ? parts.size() + 1 : 1;
  if (options.iterations > 0)
    options_.iterations = std::max<std::size_t>(options.iterations / sets, 1);
  for (const TrainingSet& part : parts) sets_.emplace_back(std::span(&part, 1), options_);
  if (sets > 1) sets_.emplace_back(parts, options_);
  sets_.front().begin();
}

bool BlendFit::allows_network() const { return options_.ingredients.neural_ode && !options_.fast; }

bool BlendFit::begin_network() {
  const RegressionSet& set = sets_[current_];
  if (!allows_network() || current_ == parts_.size() || !NetworkTrial::may_help(set)) return false;
  TrainOptions options = options_;
  if (options.iterations > 0) {
    options.iterations -= std::min(set.progress().iteration, options.iterations);
    if (options.iterations == 0) {
      stop_ = StopReason::iteration_limit;
      return false;
    }
  }
  trial_ = NetworkTrial::make(parts_[current_], options);
  return trial_ != nullptr;
}

/// The last set is left as it is, so that a fit of one part need not allocate.
void BlendFit::end_set() {
  RegressionSet& set = sets_[current_];
  stop_ = std::max({stop_, set.stop_reason(), trial_ ? trial_->stop_reason() : stop_});
  const std::size_t iterations = progress().iteration;
  running_ = current_ + 1 < sets_.size();
  if (running_ && iterations == most_iterations_) {
    running_ = false;
    stop_ = StopReason::iteration_limit;
  }
  if (!running_) return;
  finished_iterations_ = iterations;
  if (trial_) networks_[current_] = trial_->weigh(set.plan());
  trial_.reset();
  set.finish();
  sets_[++current_].begin();
}

bool BlendFit::step() {
  if (!running_) return false;
  if (!(trial_ ? trial_->step() : sets_[current_].step() || begin_network())) end_set();
  return running_;
}

Progress BlendFit::progress() const {
  // About the share of the time that the regressions take when a network follows.
  const double staged_share = allows_network() ? 0.5 : 1;
  Progress progress = sets_[current_].progress();
  progress.iteration += finished_iterations_;
  progress.fraction *= staged_share;
  if (trial_) {
    progress.iteration += trial_->progress().iteration;
    progress.fraction += (1 - staged_share) * trial_->progress().fraction;
  }
  const double sets_done = static_cast<double>(current_) + progress.fraction;
  progress.fraction = running_ ? sets_done / static_cast<double>(sets_.size()) : 1;
  return progress;
}

StopReason BlendFit::stop_reason() const { return running_ ? StopReason::running : stop_; }

std::vector<FitResult> BlendFit::result() {
  std::vector<std::vector<Regression>> regressions;
  for (const RegressionSet& set : sets_) regressions.push_back(set.completed());
  std::vector<Blend> blends;
  for (std::size_t k = 0, column = 0; k < parts_.size(); column += parts_[k++].components) {
    const std::size_t columns = parts_[k].components;
    std::vector<Source> sources{{&sets_[k], regressions[k], 0, columns}};
    if (sets_.size() > 1) sources.push_back({&sets_.back(), regressions.back(), column, columns});
    NetworkShare network = trial_ && k == current_ ? trial_->weigh(sets_[k].plan()) : networks_[k];
    blends.push_back({parts_[k], weigh_candidates(sources, network), std::move(network)});
    thin_out(blends.back());
  }
  condition_on_all_runs(blends, options_.executor);
  std::vector<FitResult> results(blends.size());
  parallel_for(options_.executor, blends.size(), [&](std::size_t k) {
    results[k] = assemble_blend(blends[k], options_.ingredients);
  });
  return results;
}

}  // namespace ifc
