#include "posterior/staged/input_kernel.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "kernels/kernels.hpp"

namespace ifc {

InputKernel InputKernel::load(const PartReader& file, std::size_t inputs) {
  InputKernel kernel;
  kernel.axes = file.matrix("axes", kRows, inputs);
  kernel.shares = file.numbers<kScales>("shares");
  if (file.has("factors")) kernel.factors = file.matrix("factors", kFactorRows, inputs);
  if (file.has("ridges") && !kernel.is_product())
    kernel.ridges = file.matrix("ridges", kRidges, inputs);
  return kernel;
}

void InputKernel::save(const PartWriter& file) const {
  file.matrix("axes", axes);
  file.array("shares", shares);
  file.matrix("factors", factors);
  file.matrix("ridges", ridges);
}

void InputKernel::embed(ConstView x, View points) const {
  for (std::size_t i = 0; i < inputs(); ++i) {
    const InputWarp warp(axes(kBend, i));
    for (std::size_t n = 0; n < x.rows; ++n) {
      // Far beyond this every correlation is zero, and the square would overflow.
      points(n, i) =
          std::clamp(warp((x(n, i) - axes(kLow, i)) / axes(kWidth, i)).value - 0.5, -1e6, 1e6);
    }
  }
  for (std::size_t n = 0; n < x.rows; ++n) {
    const std::span<double> z(points.row(n), inputs());
    std::array<double, kRidges> along{};
    for (std::size_t k = 0; k < ridges.rows(); ++k) along[k] = kernels::dot(ridges.row(k), z);
    for (std::size_t i = 0; i < z.size(); ++i) z[i] *= axes(kGain, i);
    for (std::size_t k = 0; k < ridges.rows(); ++k) kernels::axpy(along[k], ridges.row(k), z);
    points(n, inputs()) = 1;
    points(n, inputs() + 1) = std::inner_product(z.begin(), z.end(), z.begin(), 0.0);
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
    smooth *= factors(kFlat, i) + factors(kSlope, i) * point[i] * point[i] + factors(kRbf, i);
  }
  return smooth + shares[1];
}

void InputKernel::multiply_factors(std::span<const double> point, ConstView centres,
                                   std::span<double> product, std::span<double> rbfs) const {
  std::fill_n(product.begin(), centres.cols, 1.0);
  std::fill_n(rbfs.begin(), centres.cols, 1.0);
  for (std::size_t i = 0; i < inputs(); ++i) {
    kernels::multiply_by_factor(factor(i, point[i]), row_span(centres, i), product, rbfs);
  }
}

void InputKernel::correlate(ConstView points, ConstView centres, View k) const {
  const auto [smooth, fine] = shares;
  if (!is_product()) kernels::multiply(points, centres, k);
  std::array<double, 256> rbfs;
  for (std::size_t n = 0; n < k.rows; ++n) {
    for (std::size_t first = 0; first < k.cols; first += rbfs.size()) {
      const std::span<double> row{&k(n, first), std::min(rbfs.size(), k.cols - first)};
      if (is_product()) {
        multiply_factors(row_span(points, n), centres.col_range(first, row.size()), row, rbfs);
      } else {
        kernels::exp(row, row);
        std::copy(row.begin(), row.end(), rbfs.begin());
      }
      for (std::size_t c = 0; c < row.size(); ++c)
        row[c] = smooth * row[c] + fine * fine_scale(rbfs[c]);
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

/// dk/dz_i = (smooth e + 8 fine e^8) 2 (z'_i - z_i). In a product, the first term is the slope of
/// the one factor times all the others.
void KernelFeatures::add_slopes(ConstView query, ConstView weights, double factor, View point,
                                View scratch, View slopes) const {
  const std::size_t inputs = kernel.inputs();
  const auto [smooth, fine] = kernel.shares;
  kernel.embed(query, point);
  for (std::size_t first = 0; first < count(); first += kSlopeBlock) {
    const ConstView block = centres.view().col_range(first, std::min(kSlopeBlock, count() - first));
    const auto row = [&](std::size_t i) { return std::span(scratch.row(i), block.cols); };
    const std::span<double> product = row(inputs), pull = row(inputs + 1);
    if (kernel.is_product()) {
      kernel.multiply_factors(row_span(point, 0), block, product, pull);
    } else {
      kernels::multiply(point, block, {pull.data(), 1, block.cols});
      kernels::exp(pull, pull);
    }
    for (double& e : pull) {
      e = (kernel.is_product() ? 0 : smooth * e) +
          InputKernel::kScalePower * fine * InputKernel::fine_scale(e);
    }
    for (std::size_t k = 0; k < kernel.ridges.rows(); ++k) {
      const std::span<double> along = row(inputs + 2 + k);
      kernels::multiply(kernel.ridges.view().row_range(k, 1), block.row_range(0, inputs),
                        {along.data(), 1, block.cols});
      const double own = 2 * kernels::dot(kernel.ridges.row(k), row_span(point, 0).first(inputs));
      for (std::size_t c = 0; c < block.cols; ++c) along[c] = pull[c] * (along[c] - own);
    }
    for (std::size_t i = 0; i < slopes.rows; ++i) {
      const auto axis = [&](InputKernel::Row name) { return kernel.axes(name, i); };
      const double u = (query(0, i) - axis(InputKernel::kLow)) / axis(InputKernel::kWidth);
      const double warp_slope =
          InputWarp(axis(InputKernel::kBend))(u).slope / axis(InputKernel::kWidth);
      const double stretch = axis(InputKernel::kGain) * warp_slope;
      const double z = point(0, i);
      const std::span<double> result = row(i);
      if (!kernel.is_product()) {
        for (std::size_t c = 0; c < block.cols; ++c)
          result[c] = stretch * pull[c] * (block(i, c) - 2 * z);
        for (std::size_t k = 0; k < kernel.ridges.rows(); ++k)
          kernels::axpy(warp_slope * kernel.ridges(k, i), row(inputs + 2 + k), result);
        continue;
      }
      const kernels::Factor own = kernel.factor(i, z);
      const std::span<double> f = row(inputs + 2), e = row(inputs + 3);
      fill(scratch.block(inputs + 2, 0, 2, block.cols), 1);
      kernels::multiply_by_factor(own, row_span(block, i), f, e);
      for (std::size_t c = 0; c < block.cols; ++c) {
        const double gap = 2 * (block(i, c) - z);
        const double others = product[c] / (f[c] == 0 ? 1 : f[c]);
        result[c] = stretch * (smooth * others * (own.slope * block(i, c) + own.rbf * e[c] * gap) +
                               pull[c] * gap);
      }
    }
    kernels::multiply(scratch.block(0, 0, slopes.rows, block.cols),
                      weights.row_range(first, block.cols), slopes, {.alpha = factor, .beta = 1});
  }
}

}  // namespace ifc
