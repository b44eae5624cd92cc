#include "fit/regression/kernel_gram.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/kernels.hpp"

namespace ifc {

KernelGram::KernelGram(std::size_t runs, std::size_t inputs)
    : points_(runs, inputs + 2),
      centres_(inputs + 2, runs),
      pulls_(points_),
      warped_(inputs, runs),
      moves_(warped_) {
  for (Matrix<double>& term : terms_) term = Matrix<double>(runs, runs);
}

void KernelGram::set_kernel(std::span<const double> parameters, InputKernel& kernel) {
  const std::size_t inputs = kernel.inputs();
  std::copy_n(parameters.data() + kRidges * inputs, kernel.ridges.size(), kernel.ridges.data());
  for (std::size_t i = 0; i < inputs; ++i) {
    const auto own = [&](Parameter which) { return parameters[which * inputs + i]; };
    kernel.axes(InputKernel::kGain, i) = std::exp(own(kLogRate) / 2);
    kernel.axes(InputKernel::kBend, i) = own(kBend);
    if (!kernel.is_product()) continue;
    const double a = std::exp(own(kLogSlope));
    const double b = std::exp(own(kLogRbf));
    const double flat = kernel.factors(InputKernel::kFlat, i) = 1 / (1 + a / 3 + b);
    kernel.factors(InputKernel::kSlope, i) = 4 * a * flat * std::exp(-own(kLogRate));
    kernel.factors(InputKernel::kRbf, i) = b * flat;
  }
}

void KernelGram::form(const InputKernel& kernel, ConstView x, double jitter) {
  auto& [smooth, fine] = terms_;
  kernel.embed(x, points_);
  kernel.to_centres(points_, centres_);
  if (!kernel.is_product())
    kernels::multiply(points_, centres_, smooth, {.result = kernels::Triangle::lower});
  for (std::size_t n = 0; n < x.rows; ++n) {
    const std::span<double> lower = smooth.row(n).first(n + 1);
    if (kernel.is_product()) {
      kernel.multiply_factors(points_.row(n), centres_.view().col_range(0, n + 1), lower,
                              fine.row(n));
    } else {
      lower[n] = 0;
      kernels::exp(lower, lower);
    }
    const double* rbfs = kernel.is_product() ? &fine(n, 0) : lower.data();
    std::transform(rbfs, rbfs + n + 1, &fine(n, 0),
                   [](double e) { return InputKernel::fine_scale(e); });
    for (Matrix<double>& term : terms_) term(n, n) *= 1 + jitter;
  }
}

void KernelGram::differentiate(const InputKernel& kernel, ConstView x, const Matrix<double>& slope,
                               std::span<const double> variances, std::span<double> gradient) {
  for (std::size_t i = 0; i < x.cols; ++i) {
    const auto axis = [&](InputKernel::Row row) { return kernel.axes(row, i); };
    const InputWarp warp(axis(InputKernel::kBend));
    for (std::size_t n = 0; n < x.rows; ++n) {
      const double u = (x(n, i) - axis(InputKernel::kLow)) / axis(InputKernel::kWidth);
      const WarpedInput own = warp(u);
      warped_(i, n) = own.value - 0.5;
      moves_(i, n) = axis(InputKernel::kGain) * own.slope_in_bend;
    }
  }
  // The terms become the loss's slopes in the logarithms of the smooth term and of e.
  for (std::size_t k = 0; k < terms_.size(); ++k) {
    const double weight = variances[k] * (k == 0 ? 1 : InputKernel::kScalePower);
    for (std::size_t n = 0; n < x.rows; ++n) {
      const std::span<double> term = terms_[k].row(n).first(n + 1);
      kernels::multiply_entries(term, slope.row(n).first(n + 1), term);
      kernels::scale(weight, term, term);
    }
  }
  std::fill(gradient.begin(), gradient.end(), 0.0);
  if (kernel.is_product()) return differentiate_product(kernel, gradient);
  differentiate_rbf(kernel, gradient);
}

/// With W = dloss/d(-|z - z'|^2),  dloss/dz_n = 4 sum_n' W_nn' (z_n' - z_n).
void KernelGram::differentiate_rbf(const InputKernel& kernel, std::span<double> gradient) {
  Matrix<double>& w = terms_[0];
  for (std::size_t n = 0; n < w.rows(); ++n) {
    kernels::axpy(1, terms_[1].row(n).first(n), w.row(n));
    w(n, n) = 0;
  }
  kernels::mirror_lower(w);
  kernels::multiply(w, points_, pulls_);
  const std::size_t inputs = moves_.rows();
  const std::span<const double> gains = kernel.axes.row(InputKernel::kGain);
  for (std::size_t n = 0; n < w.rows(); ++n) {
    const std::span<double> pull = pulls_.row(n).first(inputs);
    for (std::size_t i = 0; i < inputs; ++i) {
      pull[i] = 4 * (pull[i] - pulls_(n, inputs) * points_(n, i));
      gradient[kLogRate * inputs + i] += pull[i] * gains[i] * warped_(i, n) / 2;
      gradient[kBend * inputs + i] += pull[i] * moves_(i, n);
    }
    for (std::size_t k = 0; k < kernel.ridges.rows(); ++k) {
      const std::span<const double> ridge = kernel.ridges.row(k);
      const double pull_along = kernels::dot(ridge, pull);
      double along = 0;
      for (std::size_t i = 0; i < inputs; ++i) along += ridge[i] * warped_(i, n);
      for (std::size_t i = 0; i < inputs; ++i) {
        gradient[(kRidges + k) * inputs + i] += pull[i] * along + pull_along * warped_(i, n);
        gradient[kBend * inputs + i] += pull_along * ridge[i] * moves_(i, n) / gains[i];
      }
    }
  }
}

/// Over the lower triangle, twice.
void KernelGram::differentiate_product(const InputKernel& kernel, std::span<double> gradient) {
  const std::size_t inputs = moves_.rows();
  for (std::size_t n = 0; n < points_.rows(); ++n) {
    const std::span<const double> by_product = terms_[0].row(n).first(n + 1);
    double whole = 0;
    for (const double value : by_product) whole += value;
    for (std::size_t i = 0; i < inputs; ++i) {
      const kernels::Factor f = kernel.factor(i, points_(n, i));
      const kernels::FactorSums sums = kernels::factor_backward(
          f, centres_.row(i).first(n + 1), moves_.row(i), by_product, terms_[1].row(n));
      const double move = moves_(i, n);
      gradient[kLogRate * inputs + i] -= 2 * sums.m_d_d;
      gradient[kBend * inputs + i] += 2 * f.slope * (move * sums.p_c + f.z * sums.p_moves) -
                                      4 * (move * sums.m_d - sums.m_d_moves);
      const double gain = kernel.axes(InputKernel::kGain, i);
      gradient[kLogSlope * inputs + i] += 2 * f.slope * (f.z * sums.p_c - whole * gain * gain / 12);
      gradient[kLogRbf * inputs + i] += 2 * f.rbf * (sums.p_e - whole);
    }
  }
}

}  // namespace ifc
