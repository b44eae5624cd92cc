#include "fit/study/own_points.hpp"

#include <algorithm>
#include <cmath>

#include "space/bisection.hpp"
#include "space/transfer.hpp"

namespace ifc {
namespace {

/// A node is wanted if the grid misses its value by this share of its run's range.
constexpr double kTolerance = 2e-3;

PointTree tree_of(const Grid& grid) {
  std::vector<MeshNode> nodes(grid.nodes());
  for (std::size_t node = 0; node < nodes.size(); ++node)
    nodes[node] = {node_position(grid, node), static_cast<std::uint32_t>(node)};
  return PointTree(std::move(nodes));
}

/// To the last of the `kCount` nearest nodes.
template <std::size_t kCount>
double distance_to(const PointTree& tree, const Position& position) {
  std::array<Neighbour, kCount> nearest;
  const auto found = std::span(nearest).first(std::min(kCount, tree.nodes().size()));
  tree.find(position, found);
  return std::sqrt(found.back().distance_squared);
}

std::vector<double> carried(const Transfer& transfer, std::span<const double> values,
                            std::size_t nodes) {
  std::vector<double> result(nodes), scratch(transfer.scratch_size());
  transfer.apply(values, result, scratch);
  return result;
}

}  // namespace

GridRefinement::GridRefinement(const Dataset& dataset, Grid& grid, Centering centering,
                               Executor* executor)
    : dataset_(dataset),
      grid_(grid),
      centering_(centering),
      nodes_(tree_of(grid)),
      gap_(grid.dimensions() == 1 ? 0.2 : 0.6 * std::sqrt(static_cast<double>(grid.dimensions()))),
      most_nodes_(8 * grid.nodes() + 10'000) {
  if (!grid.cells.empty() && !has_only_simplices(grid)) return;
  constexpr std::size_t kLevelsInStep = 8;
  steps.in_batches(
      dataset.levels.size(), kLevelsInStep, [this, executor](std::size_t first, std::size_t count) {
        std::vector<std::vector<Wanted>> found(count);
        parallel_for(executor, count,
                     [&](std::size_t k) { found[k] = wanted_by(dataset_.levels[first + k]); });
        for (const std::vector<Wanted>& own : found)
          wanted_.insert(wanted_.end(), own.begin(), own.end());
      });
  steps.once([this] {
    if (wanted_.empty()) return;
    std::stable_sort(wanted_.begin(), wanted_.end(),
                     [](const Wanted& a, const Wanted& b) { return a.miss > b.miss; });
    std::vector<MeshNode> nodes;
    for (const Wanted& node : wanted_)
      nodes.push_back({node.position, static_cast<std::uint32_t>(nodes.size())});
    const PointTree wanted(std::move(nodes));
    grid_.cells.empty() ? insert_nodes(wanted) : divide_cells(wanted);
  });
}

std::vector<GridRefinement::Wanted> GridRefinement::wanted_by(const Level& level) const {
  const Grid& own = level.grid;
  if (own == grid_) return {};
  const PointTree own_nodes = tree_of(own);
  const BoundingBox box = bounding_box(grid_);
  std::vector<Wanted> wanted;
  std::vector<std::size_t> places;
  Grid between;
  for (const auto& [position, index] : own_nodes.nodes()) {
    // The nearest of its own is itself.
    const double spacing = distance_to<3>(own_nodes, position);
    if (!(spacing > 0) || box.distance_squared(position) > 0 ||
        distance_to<1>(nodes_, position) <= gap_ * spacing)
      continue;
    wanted.push_back({position, spacing, 0});
    places.push_back(index);
    between.coords.insert(between.coords.end(), position.data(),
                          position.data() + own.dimensions());
  }
  if (wanted.empty()) return {};
  between.shape = {wanted.size()};

  const Transfer there(own, grid_, centering_), back(grid_, between, centering_);
  std::vector<double> field(dataset_.channel_count() * own.nodes());
  for (std::size_t row = 0; row < level.runs; ++row) {
    level.read_field(row, field);
    for (std::size_t first = 0; first < field.size(); first += own.nodes()) {
      const auto values = std::span(field).subspan(first, own.nodes());
      const auto [low, high] = std::minmax_element(values.begin(), values.end());
      if (*high - *low <= 1e-6 * std::abs(*high)) continue;
      const std::vector<double> kept =
          carried(back, carried(there, values, grid_.nodes()), wanted.size());
      for (std::size_t k = 0; k < wanted.size(); ++k)
        wanted[k].miss =
            std::max(wanted[k].miss, std::abs(kept[k] - values[places[k]]) / (*high - *low));
    }
  }
  std::erase_if(wanted, [](const Wanted& node) { return node.miss < kTolerance; });
  return wanted;
}

/// The worst missed come first, and each serves those around it.
void GridRefinement::insert_nodes(const PointTree& wanted) {
  const std::size_t dimensions = grid_.dimensions();
  std::vector<bool> is_added(wanted_.size());
  for (std::size_t k = 0; k < wanted_.size() && grid_.shape[0] < most_nodes_; ++k) {
    const Position& position = wanted_[k].position;
    const double gap = gap_ * wanted_[k].spacing;
    double reach = gap * gap;
    wanted.visit(position, reach, [&](const MeshNode& other) {
      if (is_added[other.index] && squared_distance(other.position, position) <= reach) reach = -1;
    });
    if (reach < 0) continue;
    is_added[k] = true;
    grid_.coords.insert(grid_.coords.end(), position.data(), position.data() + dimensions);
    ++grid_.shape[0];
  }
  if (dimensions == 1) std::sort(grid_.coords.begin(), grid_.coords.end());
}

void GridRefinement::divide_cells(const PointTree& wanted) {
  const auto is_coarse = [&](const Position& centre, double length) {
    double reach = length * length / 2;
    wanted.visit(centre, reach, [&](const MeshNode& node) {
      if (squared_distance(node.position, centre) <= reach &&
          length > 2 * gap_ * wanted_[node.index].spacing)
        reach = -1;
    });
    return reach < 0;
  };
  while (grid_.nodes() < most_nodes_ && bisect_cells(grid_, is_coarse)) {
  }
}

}  // namespace ifc
