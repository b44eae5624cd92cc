#include "study/steering.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "data/runs.hpp"
#include "ifc/error.hpp"

namespace ifc::native {
namespace {

/// A model may order runs for this share of what its own cost. Beyond that it orders only as many
/// as keep the solvers busy through a review, up to as much again. A lone one that waits leaves its
/// cores to the review.
constexpr double kGrowth = 0.3;
constexpr std::size_t kRunsAhead = 8, kRunsAheadOfEachOther = 16;
/// Of the target. Aiming a little below it saves a review.
constexpr double kAim = 0.9;
/// A study has stalled if this many times the cost has left more than that share of the error.
constexpr double kStallGrowth = 4, kStallShare = 0.8;

/// Every run of the table that a dataset does not hold as done is pending, or has failed.
void count_newer_runs(const formats::RunSheet& table, Dataset& dataset) {
  std::multiset<std::pair<double, std::vector<double>>> known;
  for (const RunId run : runs_by_fineness(dataset)) {
    const std::span<const double> x = inputs_of(dataset, run);
    known.emplace(dataset.levels[run.level].label, std::vector(x.begin(), x.end()));
  }
  dataset.pending.clear();
  dataset.failed.clear();
  for (const auto& run : table.runs) {
    if (run.state == formats::RunState::failed) {
      dataset.failed.push_back(run);
    } else if (known.extract({run.label, run.x}).empty()) {
      dataset.pending.push_back(run);
    }
  }
}

}  // namespace

void Steering::take(Review review, double spent) {
  review_ = std::move(review);
  known_ = spent;
  queue_.clear();
  is_waiting_ = is_prepared_ = false;
  if (is_sound() && review_.error < kStallShare * best_error_)
    best_error_ = review_.error.value_or(0), best_cost_ = spent;
}

bool Steering::is_sound() const {
  return review_.model && review_.error &&
         review_.model->info().finest_label() == budget_.finest_label();
}

bool Steering::has_stalled() const {
  return !budget_.is_limited() && known_ > kStallGrowth * best_cost_;
}

StudyEnd Steering::end() const {
  if (is_sound() && review_.error <= options_.target) return StudyEnd::target_met;
  if (!is_sound()) return StudyEnd::failing;
  if (has_stalled()) return StudyEnd::stalled;
  const std::vector<LevelInfo>& levels = review_.model.value().info().levels;
  const bool can_afford_any = std::all_of(
      levels.begin(), levels.end(),
      [&](const LevelInfo& level) { return budget_.cost_of(level.label) <= budget_.left(); });
  return can_afford_any ? StudyEnd::exhausted : StudyEnd::budget_spent;
}

void Steering::suggest_more(const formats::RunSheet& table) {
  Dataset& dataset = review_.dataset;
  count_newer_runs(table, dataset);
  dataset.costs = budget_.costs();
  const double known = known_ * budget_.cost_of(budget_.finest_label());
  double ahead = 0;
  for (const UnfinishedRun& run : dataset.pending) ahead += budget_.cost_of(run.label);
  std::size_t count = dataset.pending.size();
  const auto may_order = [&] {
    return count < options_.jobs || ahead < kGrowth * known ||
           (count < kRunsAhead + kRunsAheadOfEachOther * (options_.jobs - 1) && ahead < known);
  };
  if (!may_order() || !(budget_.left() > 0)) return;
  Design design;
  try {
    design = suggest(review_.model.value(), dataset,
                     {options_.ranges,
                      {},
                      options_.mesh,
                      options_.spacing,
                      options_.fidelity,
                      {},
                      std::min(budget_.left(), 1e300),
                      options_.training.seed,
                      std::min<std::size_t>(kRunsAhead + 2 * options_.jobs, 500)});
  } catch (const NothingToSuggest&) {
    return;
  }
  const double expected = review_.error.value_or(0) * design.left_by_pending;
  double left = 1;
  for (PlannedRun& run : design.runs) {
    const bool is_enough = expected * left <= kAim * options_.target.value_or(0);
    if (!may_order() || (is_enough && count > 0)) break;
    left = run.error_left.value_or(1);
    ahead += run.cost;
    ++count;
    queue_.push_back(std::move(run));
  }
}

bool Steering::wants_runs() const {
  return is_sound() && review_.error > options_.target && !has_stalled() && !is_waiting_;
}

void Steering::prepare(const formats::RunSheet& table) {
  if (!wants_runs() || queue_.size() >= options_.jobs || std::exchange(is_prepared_, true)) return;
  queue_.clear();
  suggest_more(table);
}

std::optional<PlannedRun> Steering::next(const formats::RunSheet& table) {
  if (!wants_runs()) return {};
  is_prepared_ = false;
  if (queue_.empty()) suggest_more(table);
  is_waiting_ = queue_.empty() || budget_.cost_of(queue_.front().label) > budget_.left();
  if (is_waiting_) return {};
  PlannedRun run = std::move(queue_.front());
  queue_.pop_front();
  return run;
}

}  // namespace ifc::native
