#include "space/quadrature.hpp"

#include <cmath>
#include <map>
#include <utility>

#include "base/message.hpp"
#include "space/element.hpp"

namespace ifc {
namespace {

std::vector<double> lattice_weights(const Grid& grid, Centering centering) {
  const BoundingBox box = bounding_box(grid);
  std::vector<double> weights{1};
  for (std::size_t k = 0; k < grid.shape.size(); ++k) {
    const std::size_t length = grid.shape[k];
    const bool trapezoid = centering == Centering::node && length > 1;
    const double step = box.extent(k) / static_cast<double>(trapezoid ? length - 1 : length);
    std::vector<double> finer;
    for (const double weight : weights) {
      for (std::size_t i = 0; i < length; ++i) {
        finer.push_back(weight * (trapezoid && (i == 0 || i + 1 == length) ? step / 2 : step));
      }
    }
    weights = std::move(finer);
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
  const Position span = dimensions == 1 ? tangents[0] : cross_product(tangents[0], tangents[1]);
  return dimensions == 3 ? std::abs(inner_product(span, tangents[2]))
                         : std::sqrt(inner_product(span, span));
}

namespace {

std::vector<double> cell_weights(const Grid& mesh) {
  const Cells& cells = mesh.cells;
  std::vector<double> weights(mesh.nodes());
  std::map<CellType, std::vector<GaussPoint>> rules;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const std::size_t pieces = element_count(cells, cell);
    const Position normal = pieces > 1 ? cell_normal(mesh, cells, cell) : Position{};
    for (std::size_t piece = 0; piece < pieces; ++piece) {
      const Element element(mesh, cells, cell, piece);
      std::vector<GaussPoint>& rule = rules[cells.types[cell]];
      if (rule.empty()) rule = gauss_rule(*element.shape);
      for (const GaussPoint& gauss : rule) {
        const auto [functions, position, tangents] = element.at(gauss.reference);
        double size = gauss.weight * stretch(tangents, element.shape->dimensions);
        // A triangle that a concave polygon's fan sweeps backwards is taken away.
        if (inner_product(normal, cross_product(tangents[0], tangents[1])) < 0) size = -size;
        for (std::size_t i = 0; i < element.shape->nodes(); ++i) {
          weights[mesh.cell_centred() ? cell : element.nodes[i]] += size * functions[i].value;
        }
      }
    }
  }
  return weights;
}

}  // namespace

std::vector<double> quadrature_weights(const Grid& grid, Centering centering) {
  if (!grid.unstructured()) return lattice_weights(grid, centering);
  if (grid.cells.empty()) fail("an integral over an unstructured mesh needs its cells");
  return cell_weights(grid);
}

}  // namespace ifc
