#include "analysis/region.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/message.hpp"
#include "space/mesh_sampler.hpp"
#include "space/point_rule.hpp"
#include "space/quadrature.hpp"

namespace ifc {
namespace {

BoundingBox overlap(const Grid& grid, const BoundingBox& whole, const BoundingBox& box) {
  BoundingBox result = whole;
  for (std::size_t k = 0; k < grid.dimensions(); ++k) {
    const double margin = kSideMargin * result.extent(k);
    if (box.low[k] > result.high[k] + margin || box.high[k] < result.low[k] - margin)
      refuse_empty_box(grid);
    const double low = std::clamp(box.low[k], result.low[k], result.high[k]);
    result.high[k] = std::clamp(box.high[k], low, result.high[k]);
    result.low[k] = low;
  }
  return result;
}

/// The midpoint rule on a lattice over the box, without the points that lie outside the mesh.
std::vector<double> sampled_weights(const Grid& grid, const BoundingBox& part) {
  constexpr double kSamples = 65536;
  std::vector<std::size_t> free_axes;
  for (std::size_t k = 0; k < grid.dimensions(); ++k) {
    if (!part.is_flat(k)) free_axes.push_back(k);
  }
  const auto side = static_cast<std::size_t>(
      std::pow(kSamples, 1 / std::max(2.0, static_cast<double>(free_axes.size()))));
  std::size_t count = 1;
  double volume = 1;
  for (const std::size_t k : free_axes) {
    count *= side;
    volume *= part.extent(k) / static_cast<double>(side);
  }
  const bool is_turned = is_axisymmetric(grid);
  const auto sampler = sample_nodes(grid);
  std::vector<double> weights(grid.nodes());
  for (std::size_t sample = 0; sample < count; ++sample) {
    Position position = part.low;
    std::size_t rest = sample;
    for (const std::size_t k : free_axes) {
      position[k] += part.extent(k) * axis_position(rest % side, side, Centering::cell);
      rest /= side;
    }
    const Stencil stencil = sampler->at(position, MeshSampler::Ask::whether_outside);
    if (!stencil.outside)
      stencil.add_to(weights, volume * (is_turned ? circumference_at(grid, position) : 1));
  }
  return weights;
}

}  // namespace

void refuse_empty_box(const Grid& grid) {
  fail("its box holds no part of the mesh, which spans ",
       describe(bounding_box(grid), grid.dimensions()));
}

void refuse_on_surface() {
  fail("this model holds only the surface of the solid; ask the model from before it was packed");
}

BoundingBox region_box(const Grid& grid, const BoundingBox& box) {
  return overlap(grid, bounding_box(grid), box);
}

RegionWeights::RegionWeights(const Grid& grid, Centering centering, const BoundingBox& box)
    : grid_(grid), centering_(centering), box_(box) {
  if (is_axisymmetric(grid) && (!grid.unstructured() || !grid.cells.empty())) {
    turned_ = all_cells(as_mesh(grid, centering));
  } else if (!grid.cells.empty()) {
    clipper_.emplace(grid);
  }
}

double RegionWeights::weigh(std::vector<double>& weights) {
  const BoundingBox whole = bounding_box(grid_);
  const BoundingBox part = overlap(grid_, whole, box_);
  for (std::size_t k = 0; k < grid_.dimensions(); ++k) {
    // A box with depth that only touches the mesh is no section of it.
    if (box_.extent(k) > 0 && part.extent(k) == 0 && !whole.is_flat(k)) refuse_empty_box(grid_);
  }
  if (turned_) {
    weights.assign(grid_.nodes(), 0);
    gauss_points(as_mesh(grid_, centering_), *turned_, box_).add_node_weights(weights);
  } else if (clipper_) {
    weights.resize(grid_.nodes());
    clipper_->weigh(whole, part, weights);
  } else {
    weights = grid_.unstructured() ? sampled_weights(grid_, part)
                                   : lattice_weights(grid_, centering_, part);
  }
  const double size = std::reduce(weights.begin(), weights.end());
  if (size == 0 && turned_ && !weights.empty() && circumference_at(grid_, part.high) == 0)
    fail("the axis of a body of revolution has no area; take a thin box round it, or a probe");
  if (!(size > 0)) refuse_empty_box(grid_);
  return size;
}

std::vector<std::size_t> region_nodes(const Grid& grid, Centering centering,
                                      const BoundingBox& box) {
  const BoundingBox whole = bounding_box(grid);
  const bool is_all = overlap(grid, whole, box) == whole;
  std::vector<std::size_t> nodes;
  for (std::size_t node = 0; node < grid.nodes(); ++node) {
    const Position position = is_all ? Position{} : node_position(grid, node, centering);
    bool inside = true;
    for (std::size_t k = 0; k < grid.dimensions() && !is_all; ++k) {
      const double margin = kSideMargin * whole.extent(k);
      inside = inside && position[k] >= box.low[k] - margin && position[k] <= box.high[k] + margin;
    }
    if (inside) nodes.push_back(node);
  }
  return nodes;
}

}  // namespace ifc
