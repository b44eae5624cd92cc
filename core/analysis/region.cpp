#include "analysis/region.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/message.hpp"
#include "space/mesh_sampler.hpp"
#include "space/quadrature.hpp"

namespace ifc {
namespace {

/// A side that is typed with the digits of a read-out still takes in the nodes on it.
constexpr double kSideMargin = 1e-5;

[[noreturn]] void refuse_empty(const Grid& grid, const char* what) {
  fail("its box holds no ", what, " of the mesh, which spans ",
       describe(bounding_box(grid), grid.dimensions()));
}

BoundingBox overlap(const Grid& grid, const BoundingBox& box) {
  BoundingBox result = bounding_box(grid);
  for (std::size_t k = 0; k < grid.dimensions(); ++k) {
    const double margin = kSideMargin * result.extent(k);
    if (box.low[k] > result.high[k] + margin || box.high[k] < result.low[k] - margin)
      refuse_empty(grid, "part");
    const double low = std::clamp(box.low[k], result.low[k], result.high[k]);
    result.high[k] = std::clamp(box.high[k], low, result.high[k]);
    result.low[k] = low;
  }
  return result;
}

/// Of the straight lines between a regular axis's values, from one share of its length to another.
std::vector<double> axis_weights(std::size_t length, Centering centering, double from, double to) {
  constexpr std::size_t kSamplesInCell = 16;
  const bool cells = centering == Centering::cell || length == 1;
  const auto last = static_cast<double>(length - 1);
  const std::size_t samples = kSamplesInCell * (cells ? length : length - 1);
  std::vector<double> weights(length + 1);
  for (std::size_t i = 0; i < samples; ++i) {
    const double share = std::lerp(from, to, axis_position(i, samples, Centering::cell));
    const double index = std::clamp(cells ? share * (last + 1) - 0.5 : share * last, 0.0, last);
    const auto below = static_cast<std::size_t>(index);
    weights[below] += (1 - (index - std::floor(index))) / static_cast<double>(samples);
    weights[below + 1] += (index - std::floor(index)) / static_cast<double>(samples);
  }
  weights.pop_back();
  return weights;
}

std::vector<double> weights_in_lattice(const Grid& grid, Centering centering,
                                       const BoundingBox& part) {
  const BoundingBox whole = bounding_box(grid);
  std::vector<double> weights{1};
  for (std::size_t k = 0; k < grid.shape.size(); ++k) {
    const std::vector<double> along = axis_weights(
        grid.shape[k], centering, whole.fraction(k, part.low[k]), whole.fraction(k, part.high[k]));
    std::vector<double> finer;
    for (const double weight : weights) {
      for (const double own : along)
        finer.push_back(weight * own * (part.extent(k) > 0 ? part.extent(k) : 1));
    }
    weights = std::move(finer);
  }
  return weights;
}

/// The midpoint rule on a lattice over the box, without the points that lie outside the mesh.
std::vector<double> sampled_weights(const Grid& grid, const BoundingBox& part,
                                    std::size_t samples) {
  std::vector<std::size_t> free_axes;
  for (std::size_t k = 0; k < grid.dimensions(); ++k) {
    if (!part.is_flat(k)) free_axes.push_back(k);
  }
  const auto side = static_cast<std::size_t>(
      std::pow(samples, 1 / std::max(2.0, static_cast<double>(free_axes.size()))));
  std::size_t count = 1;
  double volume = 1;
  for (const std::size_t k : free_axes) {
    count *= side;
    volume *= part.extent(k) / static_cast<double>(side);
  }
  const auto sampler = sample_mesh(grid);
  std::vector<double> weights(grid.nodes());
  for (std::size_t sample = 0; sample < count; ++sample) {
    Position position = part.low;
    std::size_t rest = sample;
    for (const std::size_t k : free_axes) {
      position[k] += part.extent(k) * axis_position(rest % side, side, Centering::cell);
      rest /= side;
    }
    const Stencil stencil = sampler->at(position, MeshSampler::Ask::whether_outside);
    for (std::size_t i = 0; i < stencil.size && !stencil.outside; ++i)
      weights[stencil.nodes[i]] += volume * stencil.weights[i];
  }
  return weights;
}

}  // namespace

std::vector<double> region_weights(const Grid& grid, Centering centering, const BoundingBox& box) {
  const BoundingBox part = overlap(grid, box);
  const bool has_cells = !grid.cells.empty();
  if ((has_cells || !grid.unstructured()) && part == bounding_box(grid))
    return quadrature_weights(grid, centering);
  if (!grid.unstructured()) return weights_in_lattice(grid, centering, part);

  std::vector<double> weights(grid.nodes());
  if (has_cells && cell_dimensions(grid.cells) < grid.dimensions()) {
    // No lattice meets a shell, so its nodes count whole or not at all.
    const std::vector<double> all = quadrature_weights(grid, centering);
    for (const std::size_t node : region_nodes(grid, centering, box)) weights[node] = all[node];
  } else {
    weights = sampled_weights(grid, part, 65536);
  }
  if (!(std::reduce(weights.begin(), weights.end()) > 0)) refuse_empty(grid, "part");
  return weights;
}

std::vector<std::uint32_t> region_nodes(const Grid& grid, Centering centering,
                                        const BoundingBox& box) {
  const BoundingBox whole = bounding_box(grid);
  const bool is_all = overlap(grid, box) == whole;
  std::vector<std::uint32_t> nodes;
  for (std::uint32_t node = 0; node < grid.nodes(); ++node) {
    const Position position = is_all ? Position{} : node_position(grid, node, centering);
    bool inside = true;
    for (std::size_t k = 0; k < grid.dimensions() && !is_all; ++k) {
      const double margin = kSideMargin * whole.extent(k);
      inside = inside && position[k] >= box.low[k] - margin && position[k] <= box.high[k] + margin;
    }
    if (inside) nodes.push_back(node);
  }
  if (nodes.empty()) refuse_empty(grid, "node");
  return nodes;
}

}  // namespace ifc
