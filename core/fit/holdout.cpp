#include "fit/holdout.hpp"

#include <algorithm>
#include <cmath>

#include "fit/run_sample.hpp"
#include "kernels/kernels.hpp"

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

}  // namespace

std::size_t count_held(const std::vector<bool>& held, const RunRange& runs) {
  std::size_t count = 0;
  for (std::size_t n = runs.first; n < runs.end(); ++n) count += held[n] ? 1 : 0;
  return count;
}

std::vector<bool> choose_holdout(const TrainingSet& data, std::uint64_t seed) {
  // These bound the work, which is a pass over all runs for each candidate.
  constexpr std::size_t kMostHeld = 40;
  constexpr std::size_t kMostCandidates = 400;
  std::vector<bool> held(data.runs);
  for (std::size_t t = data.tiers.size(); t-- > 0;) {
    const RunRange& tier = data.tiers[t];
    std::vector<std::size_t> candidates = interleaved_runs({&tier, 1}, seed);
    candidates.resize(std::min(candidates.size(), kMostCandidates));
    for (const std::size_t run : candidates) {
      if (count_held(held, tier) >= std::min(tier.count / 5, kMostHeld)) break;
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

TrainingSet score_set(const TrainingSet& data, const std::vector<bool>& held_out) {
  const std::size_t r = data.components;
  TrainingSet set{.inputs = data.inputs,
                  .outputs = r,
                  .shape = {r},
                  .levels = without_held(data.levels, held_out),
                  .tiers = without_held(data.tiers, held_out),
                  .components = r,
                  .basis = std::vector<float>(r * r)};
  for (std::size_t k = 0; k < r; ++k) set.basis[k * r + k] = std::sqrt(static_cast<float>(r));
  for (std::size_t n = 0; n < data.runs; ++n) {
    if (held_out[n]) continue;
    ++set.runs;
    set.x.insert(set.x.end(), data.x_view().row(n), data.x_view().row(n + 1));
    set.spacing.push_back(data.spacing[n]);
    set.scores.insert(set.scores.end(), data.scores_view().row(n), data.scores_view().row(n + 1));
  }
  return set;
}

std::vector<LeftOutErrors> held_out_errors(const ComponentMean& mean, const Member& spread,
                                           const TrainingSet& data,
                                           const std::vector<bool>& held_out) {
  const auto evaluator = spread.evaluator(1);
  std::vector<LeftOutErrors> tiers;
  for (const RunRange& tier : data.tiers) {
    std::vector<std::size_t> runs;
    for (std::size_t n = tier.first; n < tier.end(); ++n) {
      if (held_out[n]) runs.push_back(n);
    }
    auto& [errors, variances] = tiers.emplace_back(
        LeftOutErrors{gather_rows(data.scores_view(), runs), std::vector<double>(runs.size())});
    for (std::size_t k = 0; k < runs.size(); ++k) {
      const ConstView x = data.x_view().row_range(runs[k], 1);
      kernels::axpy(-1, mean(x, data.spacing[runs[k]]).values(), errors.row(k));
      evaluator->variance(x, data.spacing[runs[k]], {&variances[k], 1});
    }
  }
  return tiers;
}

}  // namespace ifc
