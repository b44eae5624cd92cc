#include "fit/held_out.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "fit/constants.hpp"
#include "numerics/dense.hpp"

namespace ifc {

namespace {

std::vector<RunRange> without_held(const std::vector<RunRange>& groups,
                                   const std::vector<bool>& held) {
  std::vector<RunRange> kept;
  for (const RunRange& group : groups) {
    const std::size_t count = group.count - count_held(held, group);
    if (count > 0) kept.push_back({kept.empty() ? 0 : kept.back().end(), count, group.spacing});
  }
  return kept;
}

/// A run that every member misses by far more than any other is one that the rest say nothing of.
/// Which member comes closest is luck, so its errors are scaled down.
void limit_worst_run(std::span<Matrix<double>> errors) {
  std::vector<double> least(errors[0].rows(), INFINITY);
  if (least.size() < kMinRuns) return;
  for (const Matrix<double>& own : errors) {
    for (std::size_t n = 0; n < least.size(); ++n) least[n] = std::min(least[n], norm(own.row(n)));
  }
  const auto worst = std::max_element(least.begin(), least.end());
  const double error = std::exchange(*worst, 0);
  const double limit = kAbsurdRatio * *std::max_element(least.begin(), least.end());
  if (!(error > limit)) return;
  for (Matrix<double>& own : errors) {
    const std::span<double> row = own.row(static_cast<std::size_t>(worst - least.begin()));
    kernels::scale(limit / error, row, row);
  }
}

}  // namespace

double optimism(std::size_t parameters, std::size_t runs) {
  // With two parameters to a run, the runs are memorised already.
  return std::exp(2 * std::min(static_cast<double>(parameters) / static_cast<double>(runs), 2.0));
}

std::vector<double> stack(std::span<const Matrix<double>> held_out) {
  std::vector<Matrix<double>> errors(held_out.begin(), held_out.end());
  limit_worst_run(errors);
  std::vector<double> weights(errors.size());
  Matrix<double> sum(errors[0].rows(), errors[0].cols());
  for (std::size_t vote = 0; vote < kStackingVotes; ++vote) {
    std::size_t best = 0;
    double least = INFINITY;
    for (std::size_t k = 0; k < errors.size(); ++k) {
      const double growth = 2 * inner(sum, errors[k]) + squared_norm(errors[k]);
      if (growth < least) best = k, least = growth;
    }
    add_scaled(1, errors[best], sum);
    weights[best] += 1.0 / kStackingVotes;
  }
  return weights;
}

bool is_favoured(std::span<const double> with, std::span<const double> without) {
  const double gain = mean(without) - mean(with);
  const auto runs = static_cast<double>(with.size());
  const double variance = (squared_distance(with, without) - runs * gain * gain) / (runs - 1);
  return with.size() >= kMinRuns && gain > kNegligibleShare * mean(without) &&
         runs * gain * gain > kStandardErrors * kStandardErrors * variance;
}

std::size_t count_held(const std::vector<bool>& held, const RunRange& runs) {
  std::size_t count = 0;
  for (std::size_t n = runs.first; n < runs.end(); ++n) count += held[n] ? 1 : 0;
  return count;
}

std::vector<bool> choose_holdout(const TrainingSet& data, std::uint64_t seed) {
  // These bound the work, which is a pass over all runs for each candidate.
  constexpr std::size_t kMaxHeld = 40;
  constexpr std::size_t kMaxCandidates = 400;
  std::vector<bool> held(data.runs);
  for (std::size_t t = data.tiers.size(); t-- > 0;) {
    const RunRange& tier = data.tiers[t];
    std::vector<std::size_t> candidates = interleaved_runs({&tier, 1}, seed);
    candidates.resize(std::min(candidates.size(), kMaxCandidates));
    for (const std::size_t run : candidates) {
      if (count_held(held, tier) >= std::min(tier.count / kRunsPerHeldOut, kMaxHeld)) break;
      // Finer tiers have given their share already.
      bool in_finer_tier = false;
      for (std::size_t n = tier.end(); n < data.runs; ++n)
        in_finer_tier = in_finer_tier || same_input(data, run, n);
      for (std::size_t n = 0; !in_finer_tier && n < tier.end(); ++n)
        held[n] = held[n] || same_input(data, run, n);
    }
  }
  return held;
}

TrainingSet design_of_runs(const TrainingSet& data, const Runs& runs) {
  std::vector<bool> left_out(data.runs, true);
  for (const std::size_t run : runs) left_out[run] = false;
  const Matrix<double> x = gather_rows(data.x_view(), runs);
  return {.encoding = data.encoding,
          .runs = runs.size(),
          .inputs = data.inputs,
          .x = {x.values().begin(), x.values().end()},
          .spacing = picked(data.spacing, runs),
          .levels = without_held(data.levels, left_out),
          .space = data.space,
          .tiers = without_held(data.tiers, left_out),
          .variance_floor = data.variance_floor};
}

TrainingSet score_set(const TrainingSet& data, const std::vector<bool>& held_out) {
  Runs runs = consecutive_places(data.runs);
  std::erase_if(runs, [&](std::size_t run) { return held_out[run]; });
  TrainingSet set = design_of_runs(data, runs);
  const std::size_t r = set.outputs = set.components = data.components;
  set.shape = {r};
  set.basis.resize(r * r);
  for (std::size_t k = 0; k < r; ++k) set.basis[k * r + k] = std::sqrt(static_cast<float>(r));
  const Matrix<double> scores = gather_rows(data.scores_view(), runs);
  set.scores.assign(scores.values().begin(), scores.values().end());
  return set;
}

Matrix<double> held_out_errors(const ComponentMean& mean, const TrainingSet& data,
                               const std::vector<bool>& held_out, const RunRange& runs) {
  Matrix<double> errors(count_held(held_out, runs), data.components);
  for (std::size_t n = runs.first, row = 0; n < runs.end(); ++n) {
    if (!held_out[n]) continue;
    kernels::combine(1, row_span(data.scores_view(), n), -1,
                     mean(data.x_view().row_range(n, 1), data.spacing[n]).values(),
                     errors.row(row++));
  }
  return errors;
}

}  // namespace ifc
