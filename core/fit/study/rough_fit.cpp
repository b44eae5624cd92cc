#include "fit/study/rough_fit.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "fit/constants.hpp"
#include "numerics/dense.hpp"
#include "transform/encoding.hpp"

namespace ifc {

std::vector<double> column_medians(ConstView values) {
  const Matrix<double> columns = transposed(values);
  std::vector<double> medians(values.cols);
  for (std::size_t j = 0; j < values.cols; ++j)
    medians[j] = median({columns.row(j).begin(), columns.row(j).end()});
  return medians;
}

RoughFit::Kernel RoughFit::choose_kernel(ConstView x, ConstView values) {
  std::optional<RoughFit> best;
  double least = 0;
  const auto improves = [&](Kernel kernel, double factor) {
    kernels::scale(factor, kernel.gains, kernel.gains);
    RoughFit fit(x, values, std::move(kernel));
    // Roots of the errors give a few large ones little say.
    double loss = 0;
    for (const double error : fit.errors()) loss += std::sqrt(error);
    if (best && !(loss < least)) return false;
    best = std::move(fit);
    least = loss;
    return true;
  };
  const auto search_length = [&] {
    constexpr int kMaxSteps = 3;
    for (const double factor : {0.5, 2.0}) {
      int steps = 0;
      while (steps < kMaxSteps && improves(best.value().kernel_, factor)) ++steps;
      if (steps > 0) return;
    }
  };
  // At a gain of this, a typical pair of runs is 1 apart.
  const double unit = 1 / (Encoding::kInputSpread * std::sqrt(2.0 * static_cast<double>(x.cols)));
  improves({std::vector(x.cols, unit), 1e-9}, 0.5);
  search_length();
  for (const double nugget : {1e-6, 1e-3}) improves({best.value().kernel_.gains, nugget}, 1);
  // An input that does little needs no short length. Few runs cannot show which those are.
  for (int round = 0; round < 2 && x.cols > 1 && x.rows > 2 * x.cols; ++round) {
    Kernel kernel = best.value().kernel_;
    const std::vector<double> slopes = best.value().slopes();
    const double length = norm<double>(kernel.gains);
    for (std::size_t i = 0; i < x.cols; ++i) kernel.gains[i] *= std::sqrt(slopes[i]);
    const double factor = length / norm<double>(kernel.gains);
    if (!std::isfinite(factor) || !improves(std::move(kernel), factor)) break;
    search_length();
  }
  return best.value().kernel_;
}

RoughFit::RoughFit(ConstView x, ConstView values, Kernel kernel)
    : kernel_(std::move(kernel)),
      points_(stretched(x)),
      centre_(column_medians(values)),
      values_(difference(values, {centre_.data(), values.rows, values.cols, 0})),
      inverse_(covariance(points_)),
      factor_(x.rows) {
  kernel_.nugget = factor_.factor_or_fail(inverse_, kernel_.nugget, 0);
  factor_.inverse(inverse_);
  weights_ = product(inverse_, values_);
}

Matrix<double> RoughFit::stretched(ConstView x) const {
  Matrix<double> points(x.rows, x.cols);
  for (std::size_t n = 0; n < x.rows; ++n)
    kernels::multiply_entries(row_span(x, n), kernel_.gains, points.row(n));
  return points;
}

Matrix<double> RoughFit::covariance(ConstView points) const {
  Matrix<double> result = product(points, points_, {.transpose_b = true});
  const std::vector<double> own = row_norms(points), others = row_norms(points_);
  std::vector<double> rbf(others.size());
  for (std::size_t n = 0; n < points.rows; ++n) {
    for (std::size_t m = 0; m < rbf.size(); ++m)
      rbf[m] = 2 * result(n, m) - own[n] * own[n] - others[m] * others[m];
    kernels::exp(rbf, rbf);
    for (std::size_t m = 0; m < rbf.size(); ++m) result(n, m) += kOffsetVariance + rbf[m];
  }
  return result;
}

std::vector<double> RoughFit::slopes() const {
  constexpr std::size_t kMaxPoints = 32;
  const Matrix<double> at(points_.view().row_range(0, std::min(points_.rows(), kMaxPoints)));
  const Matrix<double> here = product(covariance(at), weights_);
  std::vector<double> result(at.cols());
  for (std::size_t i = 0; i < at.cols(); ++i) {
    Matrix<double> moved = at;
    for (std::size_t n = 0; n < at.rows(); ++n)
      moved(n, i) += kernel_.gains[i] * Encoding::kInputSpread / 4;
    result[i] = std::sqrt(squared_norm(difference(product(covariance(moved), weights_), here)));
  }
  return result;
}

RoughFit::Prediction RoughFit::predict(ConstView x) const {
  constexpr std::size_t kBlock = 1024;
  const Matrix<double> points = stretched(x);
  Prediction result{{x.rows, centre_.size()}, {}};
  for (std::size_t first = 0; first < x.rows; first += kBlock) {
    Matrix<double> k = covariance(points.view().row_range(first, std::min(kBlock, x.rows - first)));
    kernels::multiply(k, weights_, result.values.view().row_range(first, k.rows()));
    factor_.solve_rows(k);
    for (std::size_t n = first; n < first + k.rows(); ++n) {
      kernels::axpy(1, centre_, result.values.row(n));
      const double prior = kOffsetVariance + 1 + kernels::dot(points.row(n), points.row(n));
      const double variance =
          std::max(prior - kernels::dot(k.row(n - first), k.row(n - first)), 0.0);
      result.deviations.push_back(std::sqrt(variance + kernel_.nugget));
    }
  }
  return result;
}

RoughFit::Prediction RoughFit::leave_one_out() const {
  Prediction result{values_, {}};
  for (std::size_t n = 0; n < values_.rows(); ++n) {
    kernels::axpy(1, centre_, result.values.row(n));
    kernels::axpy(-1 / inverse_(n, n), weights_.row(n), result.values.row(n));
    result.deviations.push_back(1 / std::sqrt(inverse_(n, n)));
  }
  return result;
}

double RoughFit::norm_of_fit() const { return std::sqrt(std::max(inner(values_, weights_), 0.0)); }

std::vector<double> RoughFit::errors() const {
  std::vector<double> result = row_norms(weights_);
  for (std::size_t n = 0; n < result.size(); ++n)
    result[n] = inverse_(n, n) > 0 ? result[n] / inverse_(n, n) : 0;
  return result;
}

std::vector<double> RoughFit::surprises(double least) const {
  std::vector<double> result = errors();
  for (std::size_t n = 0; n < result.size(); ++n) {
    if (result[n] > 0) result[n] /= std::max(1 / std::sqrt(inverse_(n, n)), least);
  }
  return result;
}

std::vector<std::size_t> RoughFit::best_swap(ConstView given) const {
  const Matrix<double> with_weights = product(given, weights_, {.transpose_b = true});
  std::vector<std::size_t> best;
  double least = -inner(values_, weights_) / 2;
  for (std::size_t i = 0; i < given.rows; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      // Of y^T K^-1 y.
      const double change =
          2 * (with_weights(j, i) - with_weights(i, i) + with_weights(i, j) - with_weights(j, j)) +
          squared_distance(row_span(given, i), row_span(given, j)) *
              (inverse_(i, i) + inverse_(j, j) - 2 * inverse_(i, j));
      if (change < least) least = change, best = {j, i};
    }
  }
  return best;
}

/// The weights are solved afresh, since a huge value would leave its rounding in them.
void RoughFit::drop(std::size_t run) {
  const Matrix<double> row(inverse_.view().row_range(run, 1));
  kernels::multiply(row, row, inverse_,
                    {.transpose_a = true, .alpha = -1 / row(0, run), .beta = 1});
  fill(inverse_.view().row_range(run, 1), 0);
  fill(values_.view().row_range(run, 1), 0);
  kernels::multiply(inverse_, values_, weights_);
}

}  // namespace ifc
