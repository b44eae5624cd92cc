#include "fit/study/domains.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "data/runs.hpp"
#include "fit/study/refuse.hpp"
#include "space/mesh_sampler.hpp"

namespace ifc {
namespace {

/// How far a domain may reach past its outermost node on one side: as far as that node's
/// neighbours lie, or a little more than the widest gap along the axis.
double reach_past_end(const Grid& grid, std::size_t axis, bool at_high_end) {
  std::vector<double> along(grid.nodes());
  for (std::size_t node = 0; node < along.size(); ++node)
    along[node] = node_position(grid, node)[axis];
  const auto [lowest, highest] = std::minmax_element(along.begin(), along.end());
  const Position end = node_position(grid, (at_high_end ? highest : lowest) - along.begin());
  std::sort(along.begin(), along.end());
  double reach = 0;
  for (std::size_t i = 1; i < along.size(); ++i)
    reach = std::max(reach, 1.5 * (along[i] - along[i - 1]));
  for (std::size_t node = 0; node < along.size(); ++node) {
    const Position gap = difference(node_position(grid, node), end);
    along[node] = std::sqrt(inner_product(gap, gap));
  }
  const auto neighbour = along.begin() + static_cast<std::ptrdiff_t>(
                                             std::min(2 * grid.dimensions() - 1, along.size() - 1));
  std::nth_element(along.begin(), neighbour, along.end());
  return std::max(reach, *neighbour);
}

bool sticks_out(const BoundingBox& box, const Grid& grid) {
  const BoundingBox own = bounding_box(grid);
  for (std::size_t k = 0; k < grid.dimensions(); ++k) {
    for (const bool high : {false, true}) {
      const double excess = high ? box.high[k] - own.high[k] : own.low[k] - box.low[k];
      if (excess > kExtentMargin * box.extent(k) && excess > reach_past_end(grid, k, high))
        return true;
    }
  }
  return false;
}

/// As when a hole has another size. Random nodes leave a few gaps by chance.
bool has_nodes_outside(const Grid& grid, const Grid& other) {
  constexpr std::size_t kMostTried = 4000;
  const std::size_t tried = std::min(grid.nodes(), kMostTried);
  const auto sampler = sample_nodes(other);
  std::size_t outside = 0;
  for (std::size_t i = 0; i < tried; ++i) {
    const Position node = node_position(grid, i * (grid.nodes() / tried));
    outside += sampler->at(node, MeshSampler::Ask::whether_outside).outside ? 1 : 0;
  }
  return outside > 4 + tried / 200;
}

bool is_scaled_copy(const BoundingBox& box, const BoundingBox& other) {
  const double ratio = box.extent(box.longest_axis()) / other.extent(box.longest_axis());
  BoundingBox scaled{{}, {}};
  add_scaled(scaled.low, ratio, other.low);
  add_scaled(scaled.high, ratio, other.high);
  return ratio > 2 && scaled.nearly_contains(box, 0.05) && box.nearly_contains(scaled, 0.05);
}

std::string compare_spans(const Dataset& dataset, std::size_t a, std::size_t b) {
  const auto span = [&](std::size_t level) {
    const Grid& grid = dataset.levels[level].grid;
    return message(y_name(dataset, level), " spans ",
                   describe(bounding_box(grid), grid.dimensions()));
  };
  return message(span(a), " but ", span(b));
}

bool has_extent(const Grid& grid) { return grid.unstructured() && grid.nodes() > 1; }

}  // namespace

void require_one_domain(const Dataset& dataset) {
  std::optional<std::size_t> first;
  BoundingBox domain;
  for (std::size_t index = 0; index < dataset.levels.size(); ++index) {
    const Grid& grid = dataset.levels[index].grid;
    if (!has_extent(grid)) continue;
    const BoundingBox box = bounding_box(grid);
    if (!first) first = index, domain = box;
    // With cells, the shape may change, though hardly tenfold.
    const double margin = grid.cells.empty() ? 1 : 7;
    if (domain.nearly_contains(box, margin) && box.nearly_contains(domain, margin)) continue;
    refuse(Trust::axes, compare_spans(dataset, index, *first),
           ". Use the same units and origin on every level");
  }
}

void require_runs_share_domain(const Dataset& dataset) {
  constexpr std::size_t kMostSearches = 16;
  const std::vector<std::size_t> order = levels_by_fineness(dataset);
  std::map<double, std::size_t> runs;
  for (const Level& level : dataset.levels) runs[level.label] += level.runs;
  std::size_t searches = 0;
  for (std::size_t k = order.size(); k-- > 1;) {
    const Level& level = dataset.levels[order[k]];
    const Level& other = dataset.levels[order[k - 1]];
    const bool are_peers =
        level.label == other.label || (runs[level.label] == 1 && runs[other.label] == 1);
    if (!are_peers || !has_extent(level.grid) || !has_extent(other.grid) ||
        level.grid == other.grid)
      continue;
    std::string sign;
    if (sticks_out(bounding_box(level.grid), other.grid) ||
        sticks_out(bounding_box(other.grid), level.grid)) {
      sign = compare_spans(dataset, order[k - 1], order[k]);
    } else if (level.grid.dimensions() > 1 && ++searches <= kMostSearches &&
               (has_nodes_outside(level.grid, other.grid) ||
                has_nodes_outside(other.grid, level.grid))) {
      sign = message(y_name(dataset, order[k - 1]), " and ", y_name(dataset, order[k]),
                     " do not cover the same points");
    }
    if (sign.empty()) continue;
    refuse(Trust::axes, "the domain differs between the runs: ", sign,
           level.grid.dimensions() == 1 ? ". If they are histories, call the axis \"t\"; for"
                                        : ". For",
           " a shape that changes, give each run's cells, as in a .vtu file");
  }
}

void require_levels_cover_finest(const Dataset& dataset) {
  const std::size_t finest = levels_by_fineness(dataset).back();
  if (!has_extent(dataset.levels[finest].grid)) return;
  const BoundingBox box = bounding_box(dataset.levels[finest].grid);
  for (std::size_t index = 0; index < dataset.levels.size(); ++index) {
    const Grid& grid = dataset.levels[index].grid;
    if (index == finest || !has_extent(grid)) continue;
    if (!sticks_out(box, grid) &&
        !(grid.dimensions() > 1 && is_scaled_copy(bounding_box(grid), box)))
      continue;
    refuse(Trust::axes,
           "the domain differs between the levels: ", compare_spans(dataset, index, finest),
           ". Give every level the same units, order of axes and length");
  }
}

}  // namespace ifc
