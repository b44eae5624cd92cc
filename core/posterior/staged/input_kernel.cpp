#include "posterior/staged/input_kernel.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/kernels.hpp"

namespace ifc {

Warp warp(double u, double bend) {
  const double inside = std::clamp(u, 0.0, 1.0);
  if (std::abs(bend) < 1e-6) {
    const double slope = inside * (1 - inside) / 2 + (u - inside) * (0.5 - inside);
    return {u + bend * slope, slope, 1 + bend * (0.5 - inside)};
  }
  const double growth = std::expm1(bend);
  const double stretch = 1 + growth * inside;
  const double value = std::log1p(growth * inside) / bend;
  const double slope = ((growth + 1) * inside / stretch - value) / bend;
  const double tangent = growth / (bend * stretch);
  const double tangent_slope = ((growth + 1) / (stretch * stretch) - tangent) / bend;
  return {value + (u - inside) * tangent, slope + (u - inside) * tangent_slope, tangent};
}

InputKernel InputKernel::load(const PartReader& file, std::size_t inputs) {
  InputKernel kernel;
  kernel.axes = file.matrix("axes", kRows, inputs);
  kernel.shares = file.numbers<kScales>("shares");
  return kernel;
}

void InputKernel::save(const PartWriter& file) const {
  file.matrix("axes", axes);
  file.array("shares", shares);
}

void InputKernel::embed(ConstView x, View points) const {
  fill(points.block(0, inputs(), x.rows, 1), 1);
  fill(points.block(0, inputs() + 1, x.rows, 1), 0);
  for (std::size_t i = 0; i < inputs(); ++i) {
    // warp()'s value alone, with what depends only on the bend worked out once.
    const double bend = axes(kBend, i);
    const bool bent = std::abs(bend) >= 1e-3;
    const double growth = std::exp(bend) - 1;
    for (std::size_t n = 0; n < x.rows; ++n) {
      const double u = (x(n, i) - axes(kLow, i)) / axes(kWidth, i);
      const double w =
          bent && u >= 0 && u <= 1 ? std::log(1 + growth * u) / bend : warp(u, bend).value;
      // Far beyond this every correlation is zero, and the square would overflow.
      const double z = std::clamp(axes(kGain, i) * (w - 0.5), -1e6, 1e6);
      points(n, i) = z;
      points(n, inputs() + 1) += z * z;
    }
  }
}

void InputKernel::to_centres(ConstView points, View centres) {
  const std::size_t inputs = points.cols - 2;
  for (std::size_t n = 0; n < points.rows; ++n) {
    for (std::size_t i = 0; i < inputs; ++i) centres(i, n) = 2 * points(n, i);
    centres(inputs, n) = -points(n, inputs + 1);
    centres(inputs + 1, n) = -1;
  }
}

void InputKernel::correlate(ConstView points, ConstView centres, View k) const {
  kernels::multiply(points, centres, k);
  const auto [smooth, fine] = shares;
  for (std::size_t n = 0; n < k.rows; ++n) {
    const std::span<double> row = row_span(k, n);
    kernels::exp(row, row);
    for (double& e : row) e = smooth * e + fine * fine_scale(e);
  }
}

KernelFeatures::KernelFeatures(InputKernel own_kernel, ConstView centre_inputs)
    : kernel(std::move(own_kernel)), x(centre_inputs), centres(kernel.point_size(), count()) {
  Matrix<double> points(count(), kernel.point_size());
  kernel.embed(x, points);
  InputKernel::to_centres(points, centres);
}

void KernelFeatures::evaluate(ConstView query, View points, View features) const {
  kernel.embed(query, points);
  kernel.correlate(points, centres, features);
}

/// dk/dx_i = (smooth e + 8 fine e^8) 2 (z'_i - z_i) dz_i/dx_i
void KernelFeatures::slopes(ConstView query, std::size_t i, View point,
                            std::span<double> result) const {
  kernel.embed(query, point);
  kernels::multiply(point, centres, {result.data(), 1, result.size()});
  kernels::exp(result, result);
  const auto axis = [&](InputKernel::Row row) { return kernel.axes(row, i); };
  const double u = (query(0, i) - axis(InputKernel::kLow)) / axis(InputKernel::kWidth);
  const double stretch = axis(InputKernel::kGain) * warp(u, axis(InputKernel::kBend)).slope /
                         axis(InputKernel::kWidth);
  const auto [smooth, fine] = kernel.shares;
  for (std::size_t c = 0; c < result.size(); ++c) {
    const double e = result[c];
    result[c] = (smooth * e + InputKernel::kScalePower * fine * InputKernel::fine_scale(e)) *
                (centres(i, c) - 2 * point(0, i)) * stretch;
  }
}

}  // namespace ifc
