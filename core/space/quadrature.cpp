#include "space/quadrature.hpp"

#include <cmath>
#include <utility>

#include "base/message.hpp"
#include "space/element_sums.hpp"

namespace ifc {
namespace {

/// The integrals of one axis's hat functions, which stay level beyond the outermost cell centres.
std::vector<double> axis_weights(std::size_t length, Centering centering, double extent,
                                 double from, double to) {
  const bool cells = centering == Centering::cell || length == 1;
  const double step = extent / static_cast<double>(cells ? length : length - 1);
  std::vector<double> weights(length);
  // Interval i ends at value i.
  for (std::size_t i = 0; i <= length; ++i) {
    const double start = static_cast<double>(i) - (cells ? 0.5 : 1);
    const double low = std::max(from / step - start, 0.0);
    const double high = std::min(to / step - start, 1.0);
    if (low > high) continue;
    const double size = from == to ? 1 : (high - low) * step;
    weights[i == 0 ? 0 : i - 1] += size * (1 - (low + high) / 2);
    weights[std::min(i, length - 1)] += size * (low + high) / 2;
    if (from == to) break;
  }
  return weights;
}

}  // namespace

// Gauss-Legendre along each axis in turn, from 0 up to the wall that ends it there.
std::vector<GaussPoint> gauss_rule(const CellShape& shape) {
  using Rule = std::vector<std::pair<double, double>>;  // On [-1, 1].
  const Rule line = shape.edges.empty()
                        ? Rule{{-std::sqrt(1.0 / 3), 1}, {std::sqrt(1.0 / 3), 1}}
                        : Rule{{-std::sqrt(0.6), 5.0 / 9}, {0, 8.0 / 9}, {std::sqrt(0.6), 5.0 / 9}};
  std::vector<GaussPoint> points(1);
  for (std::size_t k = 0; k < shape.dimensions; ++k) {
    std::vector<GaussPoint> finer;
    for (GaussPoint point : points) {
      double half = 0.5;
      for (std::size_t wall = 0; wall < kWalls; ++wall) {
        const ShapeValue room = wall_value(wall, point.reference);
        if ((shape.walls() >> wall & 1U) != 0 && room.slope[k] < 0) half = room.value / 2;
      }
      for (const auto& [position, weight] : line) {
        point.reference[k] = half * (1 + position);
        finer.push_back({point.reference, point.weight * half * weight});
      }
    }
    points = std::move(finer);
  }
  return points;
}

double stretch(const std::array<Position, 3>& tangents, std::size_t dimensions) {
  if (dimensions == 0) return 1;
  const Position span = dimensions == 1 ? tangents[0] : cross_product(tangents[0], tangents[1]);
  return dimensions == 3 ? std::abs(inner_product(span, tangents[2])) : length_of(span);
}

std::vector<double> lattice_weights(const Grid& grid, Centering centering,
                                    const BoundingBox& part) {
  const BoundingBox whole = bounding_box(grid);
  std::vector<double> weights{1};
  for (std::size_t k = 0; k < grid.shape.size(); ++k) {
    const auto along = axis_weights(grid.shape[k], centering, whole.extent(k),
                                    part.low[k] - whole.low[k], part.high[k] - whole.low[k]);
    std::vector<double> finer;
    for (const double weight : weights) {
      for (const double own : along) finer.push_back(weight * own);
    }
    weights = std::move(finer);
  }
  return weights;
}

std::vector<double> quadrature_weights(const Grid& grid, Centering centering) {
  if (!grid.unstructured()) return lattice_weights(grid, centering, bounding_box(grid));
  if (grid.cells.empty()) fail("an integral over an unstructured mesh needs its cells");
  std::vector<double> weights(grid.nodes());
  const ElementList elements(grid);
  ElementSums sums(grid);
  sums.start(weights);
  for (const ElementList::Run& run : elements.runs) sums.add(run);
  sums.finish();
  return weights;
}

}  // namespace ifc
