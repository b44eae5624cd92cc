#include "space/wall_matching.hpp"

#include <algorithm>
#include <cmath>

namespace ifc {

double lagrange_weight(std::span<const double> knots, std::size_t k, double x) {
  double weight = 1;
  for (std::size_t j = 0; j < knots.size(); ++j) {
    if (j != k) weight *= (x - knots[j]) / (knots[k] - knots[j]);
  }
  return weight;
}

double WallMatching::cells(std::size_t axis) const {
  return static_cast<double>(shape_[axis]) - (centering_ == Centering::cell ? 0 : 1);
}

double WallMatching::index_from(std::size_t wall, const Position& position, double spacing) const {
  const double distance = wall % 2 == 0 ? position[wall / 2] : 1 - position[wall / 2];
  return distance * cells(wall / 2) / spacing - (centering_ == Centering::cell ? 0.5 : 0);
}

double WallMatching::share_of(std::size_t wall, const Position& position, double spacing) const {
  if (!(depths_[wall] > 0)) return 0;
  return std::clamp(depths_[wall] + 1 - index_from(wall, position, spacing), 0.0, 1.0);
}

double WallMatching::share(const Position& position, double spacing) const {
  double most = 0;
  for (std::size_t wall = 0; wall < 2 * shape_.size(); ++wall) {
    most = std::max(most, share_of(wall, position, spacing));
  }
  return most;
}

WallMatching::Stencil WallMatching::stencil(double level_spacing, const Position& position,
                                            double spacing) const {
  static constexpr std::array<double, Stencil::kWidth> kKnots{0, 1, 2, 3, 4, 5};
  Stencil result;
  for (std::size_t axis = shape_.size(), stride = 1; axis-- > 0; stride *= shape_[axis]) {
    const double own = position[axis];
    const double away = own * share_of(2 * axis, position, spacing) -
                        (1 - own) * share_of(2 * axis + 1, position, spacing);
    Position moved{};
    moved[axis] = std::clamp(own + away * (level_spacing / spacing - 1), 0.0, 1.0);
    const double index = index_from(2 * axis, moved, 1);
    const std::size_t count = result.counts[axis] = std::min(kKnots.size(), shape_[axis]);
    // Written so that a damaged model's NaN stays on the grid.
    const double first =
        index > 2 ? std::min(std::floor(index) - 2, static_cast<double>(shape_[axis] - count)) : 0;
    for (std::size_t k = 0; k < count; ++k) {
      result.weights[axis][k] = lagrange_weight(std::span(kKnots).first(count), k, index - first);
    }
    result.first += static_cast<std::size_t>(first) * stride;
    result.strides[axis] = stride;
  }
  return result;
}

double WallMatching::Stencil::apply(const double* field) const {
  double value = 0;
  for (std::size_t k = 0; k < counts[2]; ++k) {
    for (std::size_t j = 0; j < counts[1]; ++j) {
      const double* line = field + first + j * strides[1] + k * strides[2];
      double sum = 0;
      for (std::size_t i = 0; i < counts[0]; ++i) sum += weights[0][i] * line[i * strides[0]];
      value += weights[1][j] * weights[2][k] * sum;
    }
  }
  return value;
}

}  // namespace ifc
