#include "fit/training_set.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "data/input_sampler.hpp"
#include "numerics/dense.hpp"
#include "numerics/random.hpp"

namespace ifc {

namespace {

bool rows_agree(ConstView values, std::size_t a, std::size_t b, double tolerance) {
  return std::equal(values.row(a), values.row(a) + values.cols, values.row(b),
                    [&](double p, double q) { return std::abs(p - q) <= tolerance; });
}

}  // namespace

Runs interleaved_runs(std::span<const RunRange> groups, std::uint64_t seed) {
  Random random(seed);
  std::vector<Runs> decks;
  std::size_t longest = 0;
  for (const RunRange& group : groups) {
    Runs& deck = decks.emplace_back(group.count);
    std::iota(deck.begin(), deck.end(), group.first);
    random.shuffle(deck);
    longest = std::max(longest, group.count);
  }
  Runs runs;
  for (std::size_t k = 0; k < longest; ++k) {
    for (const Runs& deck : decks) {
      if (k < deck.size()) runs.push_back(deck[k]);
    }
  }
  return runs;
}

Runs distinct_runs(const TrainingSet& data, ConstView scores, const Runs& candidates,
                   std::size_t most) {
  Runs kept;
  for (const std::size_t run : candidates) {
    if (kept.size() == most) break;
    const auto repeats = [&](std::size_t other) {
      return data.spacing[run] == data.spacing[other] && same_input(data, run, other) &&
             rows_agree(scores, run, other, 1e-4);
    };
    if (std::none_of(kept.begin(), kept.end(), repeats)) kept.push_back(run);
  }
  std::sort(kept.begin(), kept.end());
  return kept;
}

bool same_input(const TrainingSet& data, std::size_t a, std::size_t b) {
  return rows_agree(data.x_view(), a, b, 1e-5);
}

std::size_t nearest_run(ConstView x, std::size_t run, const RunRange& among) {
  std::size_t nearest = among.first;
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t n = among.first; n < among.end(); ++n) {
    const double distance = squared_distance(row_span(x, n), row_span(x, run));
    if (distance < least) nearest = n;
    least = std::min(least, distance);
  }
  return nearest;
}

Runs nearest_others(const TrainingSet& data, std::size_t run, const Runs& candidates,
                    std::size_t most) {
  const auto closer = [&, x = data.x_view()](std::size_t a, std::size_t b) {
    return squared_distance(row_span(x, a), row_span(x, run)) <
           squared_distance(row_span(x, b), row_span(x, run));
  };
  Runs found;
  for (const std::size_t n : candidates) {
    if (found.size() == most && !closer(n, found.back())) continue;
    const auto repeats = [&](std::size_t other) { return same_input(data, other, n); };
    if (repeats(run) || std::any_of(found.begin(), found.end(), repeats)) continue;
    found.insert(std::upper_bound(found.begin(), found.end(), n, closer), n);
    found.resize(std::min(found.size(), most));
  }
  return found;
}

Runs sampled_runs(const TrainingSet& data, std::size_t most) {
  Runs runs = interleaved_runs(data.tiers);
  runs.resize(std::min(runs.size(), most));
  std::sort(runs.begin(), runs.end());
  return runs;
}

Runs design_runs(const TrainingSet& data) {
  Runs runs = interleaved_runs(data.tiers);
  runs.resize(std::min(runs.size(), std::max<std::size_t>(64, 3 * data.components / 2)));
  return runs;
}

Matrix<double> probes_of(const TrainingSet& data, std::size_t count) {
  Matrix<double> scaled(count, data.inputs);
  data.encoding.scale_inputs(InputSampler(data.space->widened()).probes(count).values(), scaled);
  return scaled;
}

Matrix<double> joint_scores(std::span<const TrainingSet> parts) {
  std::size_t columns = 0;
  for (const TrainingSet& part : parts) columns += part.components;
  Matrix<double> scores(parts.front().runs, columns);
  columns = 0;
  for (const TrainingSet& part : parts) {
    copy(part.scores_view(), scores.view().col_range(columns, part.components));
    columns += part.components;
  }
  return scores;
}

}  // namespace ifc
