#include "fit/alignment/map_stiffness.hpp"

#include <algorithm>
#include <cmath>

#include "fit/alignment/separable.hpp"
#include "fit/constants.hpp"
#include "numerics/dense.hpp"

namespace ifc {

Matrix<double> wall_stiffness(const Raster& raster, const Lattice& map) {
  const std::size_t axes = map.axes;
  const Lattice around =
      Lattice{axes, {}, {-0.1, -0.1, -0.1}, {1.1, 1.1, 1.1}}.with_intervals(axes == 3 ? 12 : 36);
  const std::size_t count = around.knots();
  Matrix<float> points(axes, count), slopes(points), normals(axes * axes, count);
  around.write_knots(points);
  std::vector<float> inside(count), spline(around.coefficients());
  raster.measure_gaps(points, around.step(0) / 2, inside.data());
  for (float& own : inside) own = std::max(1 - own / static_cast<float>(around.step(0)), 0.0F);
  std::vector<double> scratch(3 * spline.size());
  around.interpolate(inside.data(), spline.data(), scratch);
  for (std::size_t k = 0; k < axes; ++k) around.sample(spline.data(), points, &slopes(k, 0), k);
  // The slope of `inside` is a normal near the boundary, and its square sums to about the area.
  const auto gain = static_cast<float>(2 * std::pow(around.step(0), axes + 1));
  for (std::size_t j = 0; j < count; ++j) {
    for (std::size_t k = 0; k < normals.rows(); ++k)
      normals(k, j) = gain * slopes(k / axes, j) * slopes(k % axes, j);
  }
  return weighted_gram(spline_factors(map, around), normals);
}

Matrix<double> map_stiffness(const Raster& raster, const Lattice& map, ConstView walls,
                             double blur) {
  constexpr double kRigid = 1e6;
  const std::size_t axes = map.axes;
  Matrix<double> sum = scaled(kWallWeight, walls);
  const Lattice points = map.with_intervals(3 * map.most_intervals());
  const auto add = [&](const Orders& orders, double weight) {
    Matrix<float> weights(axes * axes, points.knots());
    for (std::size_t k = 0; k < axes; ++k) {
      std::fill_n(&weights(k * axes + k, 0), weights.cols(),
                  (raster.moves_along(k) ? weight : kRigid) / static_cast<double>(weights.cols()));
    }
    add_scaled(1, weighted_gram(spline_factors(map, points, orders), weights), sum);
  };
  const double bending = (axes == 1 ? kLineBending : kBending) + kBendingInBlur * blur * blur;
  add({}, kMotionWeight);
  for (std::size_t i = 0; i < axes; ++i) {
    Orders orders{};
    orders[i] = 1;
    add(orders, kMotionWeight);
    for (std::size_t k = i; k < axes; ++k) {
      ++orders[k];
      add(orders, (k == i ? 1 : 2) * bending);
      --orders[k];
    }
  }
  return sum;
}

}  // namespace ifc
