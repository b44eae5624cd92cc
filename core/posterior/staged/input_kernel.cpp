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
  if (file.has("factors")) kernel.factors = file.matrix("factors", kFactorRows, inputs);
  return kernel;
}

void InputKernel::save(const PartWriter& file) const {
  file.matrix("axes", axes);
  file.array("shares", shares);
  file.matrix("factors", factors);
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

void InputKernel::to_centres(ConstView points, View centres) const {
  const std::size_t inputs = points.cols - 2;
  const double multiple = is_product() ? 1 : 2;
  for (std::size_t n = 0; n < points.rows; ++n) {
    for (std::size_t i = 0; i < inputs; ++i) centres(i, n) = multiple * points(n, i);
    centres(inputs, n) = -points(n, inputs + 1);
    centres(inputs + 1, n) = -1;
  }
}

double InputKernel::self_correlation(std::span<const double> point) const {
  double smooth = shares[0];
  for (std::size_t i = 0; i < factors.cols(); ++i) {
    smooth *= factors(kFlat, i) + factors(kSlope, i) * point[i] * point[i] + factors(kBell, i);
  }
  return smooth + shares[1];
}

void InputKernel::multiply_factors(std::span<const double> point, ConstView centres,
                                   std::span<double> product, std::span<double> bells) const {
  std::fill_n(product.begin(), centres.cols, 1.0);
  std::fill_n(bells.begin(), centres.cols, 1.0);
  for (std::size_t i = 0; i < inputs(); ++i) {
    kernels::multiply_by_factor(factor(i, point[i]), row_span(centres, i), product, bells);
  }
}

void InputKernel::correlate(ConstView points, ConstView centres, View k) const {
  const auto [smooth, fine] = shares;
  if (!is_product()) kernels::multiply(points, centres, k);
  std::array<double, 256> bells;
  for (std::size_t n = 0; n < k.rows; ++n) {
    for (std::size_t first = 0; first < k.cols; first += bells.size()) {
      const std::span<double> row{&k(n, first), std::min(bells.size(), k.cols - first)};
      if (is_product()) {
        multiply_factors(row_span(points, n), centres.col_range(first, row.size()), row, bells);
      } else {
        kernels::exp(row, row);
        std::copy(row.begin(), row.end(), bells.begin());
      }
      for (std::size_t c = 0; c < row.size(); ++c)
        row[c] = smooth * row[c] + fine * fine_scale(bells[c]);
    }
  }
}

KernelFeatures::KernelFeatures(InputKernel own_kernel, ConstView centre_inputs)
    : kernel(std::move(own_kernel)), x(centre_inputs), centres(kernel.point_size(), count()) {
  Matrix<double> points(count(), kernel.point_size());
  kernel.embed(x, points);
  kernel.to_centres(points, centres);
}

void KernelFeatures::evaluate(ConstView query, View points, View features) const {
  kernel.embed(query, points);
  kernel.correlate(points, centres, features);
}

/// dk/dz_i = (smooth e + 8 fine e^8) 2 (z'_i - z_i), or in a product the slope of that one factor.
void KernelFeatures::slopes(ConstView query, std::size_t i, View point,
                            std::span<double> result) const {
  kernel.embed(query, point);
  const auto axis = [&](InputKernel::Row row) { return kernel.axes(row, i); };
  const double u = (query(0, i) - axis(InputKernel::kLow)) / axis(InputKernel::kWidth);
  const double stretch = axis(InputKernel::kGain) * warp(u, axis(InputKernel::kBend)).slope /
                         axis(InputKernel::kWidth);
  const auto [smooth, fine] = kernel.shares;
  const double half = kernel.is_product() ? 1 : 0.5;
  for (std::size_t c = 0; c < result.size(); ++c) {
    double square = 0;
    double product = 1;
    for (std::size_t j = 0; j < kernel.inputs(); ++j) {
      const double gap = half * centres(j, c) - point(0, j);
      square += gap * gap;
      if (!kernel.is_product()) continue;
      const auto [flat, slope, bell, z] = kernel.factor(j, point(0, j));
      const double own = bell * std::exp(-gap * gap);
      product *=
          j == i ? slope * centres(j, c) + 2 * gap * own : flat + slope * z * centres(j, c) + own;
    }
    const double e = std::exp(-square);
    const double pull = 2 * (half * centres(i, c) - point(0, i));
    result[c] = stretch * (smooth * (kernel.is_product() ? product : e * pull) +
                           InputKernel::kScalePower * fine * InputKernel::fine_scale(e) * pull);
  }
}

}  // namespace ifc
