#include "fit/study/rough_fit.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "fit/constants.hpp"
#include "numerics/cholesky.hpp"
#include "numerics/dense.hpp"
#include "transform/encoding.hpp"

namespace ifc {
namespace {

constexpr double kNugget = 1e-6;

/// Scaled so that a typical pair of runs is about 1 apart.
Matrix<double> in_unit_distances(ConstView x) {
  return scaled(1 / (Encoding::kInputSpread * std::sqrt(2.0 * static_cast<double>(x.cols))), x);
}

}  // namespace

std::vector<double> column_medians(ConstView values) {
  const Matrix<double> columns = transposed(values);
  std::vector<double> medians(values.cols);
  for (std::size_t j = 0; j < values.cols; ++j)
    medians[j] = median({columns.row(j).begin(), columns.row(j).end()});
  return medians;
}

RoughFit::RoughFit(ConstView x, ConstView values)
    : points_(in_unit_distances(x)),
      centre_(column_medians(values)),
      values_(difference(values, {centre_.data(), values.rows, values.cols, 0})) {
  Cholesky factor(x.rows);
  std::optional<RoughFit> best;
  for (const double rate : {0.25, 1.0, 4.0}) {
    rate_ = rate;
    inverse_ = covariance(points_);
    factor.factor_or_fail(inverse_, kNugget, 0);
    factor.inverse(inverse_);
    weights_ = product(inverse_, values_);
    if (!best || median(errors()) < median(best->errors())) best = *this;
  }
  *this = std::move(best).value();
}

/// kOffsetVariance + x . x' + exp(-rate |x - x'|^2)
Matrix<double> RoughFit::covariance(ConstView points) const {
  Matrix<double> result = product(points, points_, {.transpose_b = true});
  const std::vector<double> own = row_norms(points), others = row_norms(points_);
  std::vector<double> rbf(others.size());
  for (std::size_t n = 0; n < points.rows; ++n) {
    for (std::size_t m = 0; m < rbf.size(); ++m)
      rbf[m] = rate_ * (2 * result(n, m) - own[n] * own[n] - others[m] * others[m]);
    kernels::exp(rbf, rbf);
    for (std::size_t m = 0; m < rbf.size(); ++m) result(n, m) += kOffsetVariance + rbf[m];
  }
  return result;
}

RoughFit::Prediction RoughFit::predict(ConstView x) const {
  const Matrix<double> points = in_unit_distances(x);
  const Matrix<double> k = covariance(points), solved = product(k, inverse_);
  Prediction result{product(k, weights_), {}};
  for (std::size_t n = 0; n < x.rows; ++n) {
    kernels::axpy(1, centre_, result.values.row(n));
    const double prior = kOffsetVariance + 1 + kernels::dot(points.row(n), points.row(n));
    const double variance = std::max(prior - kernels::dot(k.row(n), solved.row(n)), 0.0);
    result.deviations.push_back(std::sqrt(variance + kNugget));
  }
  return result;
}

std::vector<double> RoughFit::errors() const {
  std::vector<double> result = row_norms(weights_);
  for (std::size_t n = 0; n < result.size(); ++n)
    result[n] = inverse_(n, n) > 0 ? result[n] / inverse_(n, n) : 0;
  return result;
}

std::vector<double> RoughFit::surprises() const {
  std::vector<double> result = errors();
  for (std::size_t n = 0; n < result.size(); ++n)
    result[n] *= std::sqrt(std::max(inverse_(n, n), 0.0));
  return result;
}

/// The weights are solved afresh, since a huge value would leave its rounding in them.
void RoughFit::drop(std::size_t run) {
  const Matrix<double> row(inverse_.view().row_range(run, 1));
  kernels::multiply(row, row, inverse_,
                    {.transpose_a = true, .alpha = -1 / row(0, run), .beta = 1});
  inverse_(run, run) = 0;
  fill(values_.view().row_range(run, 1), 0);
  kernels::multiply(inverse_, values_, weights_);
}

}  // namespace ifc
