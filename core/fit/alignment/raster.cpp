#include "fit/alignment/raster.hpp"

#include <algorithm>
#include <cmath>

#include "fit/constants.hpp"
#include "numerics/dense.hpp"
#include "space/cell_shape.hpp"
#include "space/mesh_sampler.hpp"

namespace ifc {
namespace {

constexpr std::size_t kFewestIntervals = 7;

/// Of the nodes along an axis, in order.
std::vector<double> positions_along(const Grid& grid, Centering centering, std::size_t axis) {
  std::vector<double> positions(grid.nodes());
  for (std::size_t j = 0; j < positions.size(); ++j)
    positions[j] = node_position(grid, j, centering)[axis];
  std::sort(positions.begin(), positions.end());
  return positions;
}

BoundingBox box_of_nodes(const Grid& grid, Centering centering) {
  BoundingBox box;
  const std::size_t step = grid.unstructured() ? 1 : std::max<std::size_t>(grid.nodes() - 1, 1);
  for (std::size_t j = 0; j < grid.nodes(); j += step)
    box.include(node_position(grid, j, centering));
  return box;
}

GradedAxis graded_over(const BoundingBox& box, std::size_t axis, double centre, double scale) {
  GradedAxis result{axis, centre, scale};
  result.low = result.graded(box.low[axis]);
  result.high = result.graded(box.high[axis]);
  return result;
}

GradedAxis even_over(const BoundingBox& box, std::size_t axis) {
  return graded_over(box, axis, box.low[axis], 1e4 * box.extent(axis));
}

/// Grading bends a feature's path, so it is kept for meshes that crowd their nodes by far.
GradedAxis graded_like(const BoundingBox& box, std::size_t axis, std::span<const double> sorted) {
  constexpr std::size_t kQuantiles = 16;
  constexpr double kTolerableMiss = 0.25;
  const auto quantile = [&](std::size_t k) { return sorted[k * (sorted.size() - 1) / kQuantiles]; };
  const auto miss_of = [&](const GradedAxis& graded) {
    double miss = 0;
    for (std::size_t k = 1; k < kQuantiles; ++k)
      miss =
          std::max(miss, std::abs(graded.share(quantile(k)) - static_cast<double>(k) / kQuantiles));
    return miss;
  };
  GradedAxis best = even_over(box, axis);
  for (int halvings = 1; halvings <= 12 && miss_of(best) > kTolerableMiss; ++halvings) {
    for (std::size_t k = 0; k <= kQuantiles; ++k) {
      const GradedAxis own =
          graded_over(box, axis, quantile(k), std::ldexp(box.extent(axis), -halvings));
      if (miss_of(own) < miss_of(best)) best = own;
    }
  }
  return best;
}

/// As many as resolve all but the closest tenth of the nodes.
double intervals_on_line(const GradedAxis& axis, std::span<const double> sorted) {
  std::vector<double> steps;
  for (std::size_t j = 1; j < sorted.size(); ++j)
    steps.push_back(axis.share(sorted[j]) - axis.share(sorted[j - 1]));
  std::erase(steps, 0);
  std::sort(steps.begin(), steps.end());
  return 1 / steps[steps.size() / 10];
}

/// As many as there are typical cells, which gives the knots their proportions.
double intervals_of_cells(const Grid& grid, const GradedAxis& axis) {
  std::vector<double> extents;
  for (std::size_t cell = 0; cell < grid.cells.size(); cell += 1 + grid.cells.size() / 4096) {
    BoundingBox box;
    for (const std::size_t point : grid.cells.nodes_of(cell))
      box.include(position_in(grid.points(), grid.dimensions(), point));
    extents.push_back(axis.share(box.high[axis.axis]) - axis.share(box.low[axis.axis]));
  }
  return 1 / std::max(median(std::move(extents)), 1e-4);
}

/// Scales the numbers of intervals alike, to have between `least` and `most` in all.
void set_intervals(Position counts, double least, double most, Lattice& lattice) {
  double all = 1;
  for (std::size_t k = 0; k < lattice.axes; ++k) all *= counts[k];
  const double gain =
      std::pow(std::clamp(all, least, most) / all, 1 / static_cast<double>(lattice.axes));
  for (std::size_t k = 0; k < lattice.axes; ++k)
    lattice.intervals[k] = static_cast<std::size_t>(std::max(std::round(gain * counts[k]), 2.0));
}

}  // namespace

bool has_room_to_move(const Grid& grid) {
  return std::any_of(grid.shape.begin(), grid.shape.end(),
                     [](std::size_t length) { return length > 2 * kFewestIntervals; }) &&
         box_of_nodes(grid, Centering::node).longest_extent() > 0;
}

bool may_have_logarithmic_axis(const Grid& grid, Centering centering) {
  const BoundingBox box = box_of_nodes(grid, centering);
  return grid.dimensions() == 1 && box.low[0] > 0 && box.high[0] > kLogarithmicSpan * box.low[0] &&
         (grid.unstructured() || !grid.extent.empty());
}

Raster::Raster(const Grid& grid, Centering centering, bool logarithmic, Executor* executor) {
  const BoundingBox box = box_of_nodes(grid, centering);
  for (std::size_t axis = 0; axis < grid.dimensions(); ++axis) {
    if (box.is_flat(axis)) continue;
    if (!grid.unstructured()) lattice.intervals[lattice.axes] = grid.shape[axis] - 1;
    axes[lattice.axes++] = even_over(box, axis);
  }
  if (!grid.unstructured() && !logarithmic) return;

  if (logarithmic) axes[0] = graded_over(box, 0, 0, 1e-3 * box.low[0]);
  Position counts{};
  for (std::size_t k = 0; k < lattice.axes; ++k) {
    const std::vector<double> sorted = positions_along(grid, centering, axes[k].axis);
    if (lattice.axes > 1) axes[k] = graded_like(box, axes[k].axis, sorted);
    counts[k] = lattice.axes == 1    ? intervals_on_line(axes[k], sorted)
                : grid.cells.empty() ? box.extent(axes[k].axis) / box.longest_extent()
                                     : intervals_of_cells(grid, axes[k]);
  }
  const auto nodes = static_cast<double>(grid.nodes());
  set_intervals(counts, 1.5 * nodes, std::max(3 * nodes, std::min(8 * nodes, 16384.0)), lattice);
  const Grid knots = knot_positions(grid, box);
  transfer_.emplace(grid, knots, centering, executor);
  if (lattice.axes > 1) find_holes(grid, knots, executor);
}

Grid Raster::knot_positions(const Grid& grid, const BoundingBox& box) const {
  Matrix<float> shares(lattice.axes, lattice.knots());
  lattice.write_knots(shares);
  Grid knots{{shares.cols()}};
  for (std::size_t j = 0; j < shares.cols(); ++j) {
    Position position = box.low;
    for (std::size_t k = 0; k < lattice.axes; ++k) {
      const auto [axis, centre, scale, low, high] = axes[k];
      position[axis] = centre + scale * std::sinh(low + (high - low) * shares(k, j));
    }
    knots.coords.insert(knots.coords.end(), position.data(), position.data() + grid.dimensions());
  }
  return knots;
}

void Raster::find_holes(const Grid& grid, const Grid& knots, Executor* executor) {
  constexpr std::size_t kBlock = 4096;
  const std::unique_ptr<MeshSampler> sampler = sample_mesh(grid);
  std::vector<float> gaps(knots.nodes());
  parallel_blocks(executor, gaps.size(), kBlock, [&](std::size_t first, std::size_t count) {
    for (std::size_t j = first; j < first + count; ++j) {
      const Position knot = node_position(knots, j);
      const Stencil stencil = sampler->at(knot, MeshSampler::Ask::whether_outside);
      double least = stencil.outside ? HUGE_VAL : 0;
      for (std::size_t i = 0; stencil.outside && i < stencil.size; ++i) {
        const Position node = node_position(grid, stencil.nodes[i]);
        Position way{};
        for (std::size_t k = 0; k < lattice.axes; ++k) {
          // Values hold for about a cell beyond the nodes.
          const GradedAxis& own = axes[k];
          way[k] = std::max(
              std::abs(own.share(node[own.axis]) - own.share(knot[own.axis])) - lattice.step(k),
              0.0);
        }
        least = std::min(least, length_of(way));
      }
      gaps[j] = static_cast<float>(least);
    }
  });
  if (*std::max_element(gaps.begin(), gaps.end()) == 0) return;
  holes_.resize(lattice.coefficients());
  std::vector<double> scratch(3 * holes_.size());
  lattice.interpolate(gaps.data(), holes_.data(), scratch);
}

bool Raster::moves_along(std::size_t axis) const {
  return lattice.intervals[axis] >= kFewestIntervals;
}

void Raster::read(std::span<const double> field, float* knots) const {
  std::vector<double> values(transfer_ ? lattice.knots() : 0);
  if (transfer_) {
    std::vector<double> scratch(transfer_->scratch_size());
    transfer_->apply(field, values, scratch);
    field = values;
  }
  std::copy(field.begin(), field.end(), knots);
}

void Raster::measure_gaps(ConstFloatView points, double margin, float* gaps) const {
  std::fill_n(gaps, points.cols, 0.0F);
  if (!holes_.empty()) lattice.sample(holes_.data(), points, gaps);
  // The spline ripples by less than this beside a hole.
  constexpr float kRipple = 1e-3F;
  for (std::size_t j = 0; j < points.cols; ++j) gaps[j] = gaps[j] > kRipple ? gaps[j] : 0;
  for (std::size_t k = 0; k < points.rows; ++k) {
    const auto half = static_cast<float>(0.5 - margin);
    for (std::size_t j = 0; moves_along(k) && j < points.cols; ++j)
      gaps[j] = std::max(gaps[j], std::abs(points(k, j) - 0.5F) - half);
  }
}

}  // namespace ifc
