#include "fit/output_parts.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/eigen.hpp"

namespace ifc {
namespace {

/// A line of so few values is as likely a list of quantities as a field.
constexpr std::size_t kShortList = 8;
constexpr std::size_t kLongestList = 4096;
constexpr std::size_t kComparedRuns = 256;
constexpr double kWidestRatio = 100;
constexpr double kFixedNode = 1e-12;

bool may_be_a_list(const Dataset& dataset, const Grid& finest) {
  return dataset.channel_count() == 1 && !finest.unstructured() && finest.shape.size() == 1 &&
         finest.nodes() <= kLongestList &&
         std::all_of(dataset.levels.begin(), dataset.levels.end(),
                     [&](const Level& level) { return level.grid == finest; });
}

std::vector<std::size_t> part_list(const Dataset& dataset, std::size_t length,
                                   std::span<const RunId> runs) {
  Matrix<double> table(std::min(runs.size(), kComparedRuns), length);
  for (std::size_t n = 0; n < table.rows(); ++n) {
    const RunId run = runs[n * runs.size() / table.rows()];
    dataset.levels[run.level].read_field(run.row, table.row(n));
  }
  auto values = as_eigen(table);
  values.rowwise() -= values.row(0).eval();
  values.rowwise() -= values.colwise().mean().eval();

  const Eigen::ArrayXd sizes = values.colwise().stableNorm();
  const bool is_short = length <= kShortList;

  // Neighbouring nodes of a field vary by about as much, and mostly together.
  std::vector<std::size_t> by_size, by_either;
  Eigen::Index last = -1;
  for (Eigen::Index j = 0; j < sizes.size(); ++j) {
    // A fixed value needs no part of its own, and in a field it may be fixed but for rounding.
    if (sizes(j) <= (is_short ? 0 : kFixedNode * sizes.maxCoeff())) continue;
    if (last >= 0) {
      const double correlation =
          values.col(j).stableNormalized().dot(values.col(last).stableNormalized());
      const bool leaps = std::max(sizes(j) / sizes(last), sizes(last) / sizes(j)) > kWidestRatio;
      if (leaps) by_size.push_back(static_cast<std::size_t>(j));
      if (leaps || correlation * correlation < 0.75)
        by_either.push_back(static_cast<std::size_t>(j));
    }
    last = j;
  }
  std::vector<std::size_t> ends = 2 * by_either.size() >= length ? by_either : by_size;
  ends.push_back(length);
  return ends;
}

}  // namespace

std::vector<std::size_t> part_outputs(const Dataset& dataset, const Grid& finest,
                                      std::span<const RunId> runs) {
  const std::size_t nodes = finest.nodes();
  if (may_be_a_list(dataset, finest)) {
    std::vector<std::size_t> ends = part_list(dataset, nodes, runs);
    // Noise makes all neighbours unlike.
    return ends.size() <= kMostParts ? ends : std::vector{nodes};
  }
  const std::size_t channels = dataset.channel_count();
  std::vector<std::size_t> ends(std::min(channels, kMostParts));
  for (std::size_t k = 0; k < ends.size(); ++k) ends[k] = (k + 1) * channels / ends.size() * nodes;
  return ends;
}

}  // namespace ifc
