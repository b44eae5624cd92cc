#include "fit/run_sample.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "numerics/eigen.hpp"
#include "numerics/random.hpp"

namespace ifc {
namespace {

bool rows_agree(ConstView values, std::size_t a, std::size_t b, double tolerance) {
  return std::equal(values.row(a), values.row(a) + values.cols, values.row(b),
                    [&](double p, double q) { return std::abs(p - q) <= tolerance; });
}

}  // namespace

std::vector<std::size_t> interleaved_runs(std::span<const RunRange> groups, std::uint64_t seed) {
  Random random(seed);
  std::vector<std::vector<std::size_t>> decks;
  std::size_t longest = 0;
  for (const RunRange& group : groups) {
    std::vector<std::size_t>& deck = decks.emplace_back(group.count);
    std::iota(deck.begin(), deck.end(), group.first);
    random.shuffle(deck);
    longest = std::max(longest, group.count);
  }
  std::vector<std::size_t> runs;
  for (std::size_t k = 0; k < longest; ++k) {
    for (const std::vector<std::size_t>& deck : decks) {
      if (k < deck.size()) runs.push_back(deck[k]);
    }
  }
  return runs;
}

std::vector<std::size_t> distinct_runs(const TrainingSet& data, ConstView scores,
                                       std::span<const std::size_t> candidates, std::size_t most) {
  std::vector<std::size_t> kept;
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
    double distance = 0;
    for (std::size_t i = 0; i < x.cols; ++i)
      distance += (x(n, i) - x(run, i)) * (x(n, i) - x(run, i));
    if (distance < least) nearest = n;
    least = std::min(least, distance);
  }
  return nearest;
}

std::vector<std::size_t> design_runs(const TrainingSet& data) {
  std::vector<std::size_t> runs = interleaved_runs(data.tiers, 0);
  runs.resize(std::min(runs.size(), std::max<std::size_t>(64, 3 * data.components / 2)));
  return runs;
}

Matrix<double> spread_over_ranges(ConstView x, std::size_t count) {
  Matrix<double> points(count, x.cols);
  std::vector<double> places(count);
  std::iota(places.begin(), places.end(), 0.5);
  Random random(0);
  for (std::size_t i = 0; i < x.cols; ++i) {
    const auto column = as_eigen(x.col_range(i, 1));
    const double low = column.minCoeff();
    const double stride = (column.maxCoeff() - low) / static_cast<double>(count);
    random.shuffle(places);
    for (std::size_t n = 0; n < count; ++n) points(n, i) = low + stride * places[n];
  }
  return points;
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

Matrix<double> gather_rows(ConstView source, std::span<const std::size_t> rows) {
  Matrix<double> target(rows.size(), source.cols);
  gather_rows(source, rows, target);
  return target;
}

void gather_rows(ConstView source, std::span<const std::size_t> rows, View target) {
  for (std::size_t n = 0; n < rows.size(); ++n) {
    std::copy_n(source.row(rows[n]), source.cols, target.row(n));
  }
}

}  // namespace ifc
