#include "fit/screen/rough_fit.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "numerics/cholesky.hpp"
#include "numerics/dense.hpp"
#include "transform/encoding.hpp"

namespace ifc {
namespace {

constexpr double kOffsetVariance = 10;
constexpr double kNugget = 1e-6;

ConstView view_of(const EigenMatrix& a) {
  return {a.data(), static_cast<std::size_t>(a.rows()), static_cast<std::size_t>(a.cols())};
}

EigenMatrix times(const EigenMatrix& a, const EigenMatrix& b) {
  const Matrix<double> result = product(view_of(a), view_of(b));
  return as_eigen(result);
}

/// Scaled so that a typical pair of runs is about 1 apart.
EigenMatrix in_unit_distances(EigenMatrix x) {
  x /= Encoding::kInputSpread * std::sqrt(2.0 * static_cast<double>(x.cols()));
  return x;
}

}  // namespace

double median(Eigen::ArrayXd values) {
  const auto middle = values.begin() + (values.size() - 1) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

RoughFit::RoughFit(EigenMatrix x, const EigenMatrix& values)
    : x_(in_unit_distances(std::move(x))), centre_(values.cols()) {
  for (Eigen::Index j = 0; j < values.cols(); ++j) centre_(j) = median(values.col(j));
  const EigenMatrix centred = values.rowwise() - centre_;
  Cholesky factor(static_cast<std::size_t>(x_.rows()));
  double least = std::numeric_limits<double>::infinity();
  for (const double rate : {0.25, 1.0, 4.0}) {
    Matrix<double> inverse = to_matrix(covariance(x_, rate));
    factor.factor_or_fail(inverse, kNugget, 0);
    factor.inverse(inverse);
    EigenMatrix weights = times(as_eigen(inverse), centred);
    const double error =
        median(weights.rowwise().norm().cwiseQuotient(as_eigen(inverse).diagonal()));
    if (error >= least) continue;
    least = error;
    rate_ = rate;
    inverse_ = as_eigen(inverse);
    weights_ = std::move(weights);
  }
}

/// kOffsetVariance + x . x' + exp(-rate |x - x'|^2)
EigenMatrix RoughFit::covariance(const EigenMatrix& x, double rate) const {
  const EigenMatrix products = times(x, x_.transpose());
  EigenMatrix bell = 2 * products;
  bell.colwise() -= x.rowwise().squaredNorm();
  bell.rowwise() -= x_.rowwise().squaredNorm().transpose();
  return kOffsetVariance + products.array() + (rate * bell.array()).exp();
}

RoughFit::Prediction RoughFit::predict(const EigenMatrix& x) const {
  const EigenMatrix points = in_unit_distances(x);
  const EigenMatrix k = covariance(points, rate_);
  const Eigen::ArrayXd prior = kOffsetVariance + 1 + points.rowwise().squaredNorm().array();
  const Eigen::ArrayXd known = times(k, inverse_).cwiseProduct(k).rowwise().sum();
  return {times(k, weights_).rowwise() + centre_, ((prior - known).max(0) + kNugget).sqrt()};
}

Eigen::ArrayXd RoughFit::errors() const {
  const Eigen::ArrayXd precisions = inverse_.diagonal();
  return (precisions > 0).select(weights_.rowwise().norm().array() / precisions, 0);
}

Eigen::ArrayXd RoughFit::surprises() const {
  return errors() * inverse_.diagonal().array().max(0).sqrt();
}

void RoughFit::drop(Eigen::Index run) {
  const Eigen::VectorXd pull = inverse_.col(run) / inverse_(run, run);
  weights_ -= pull * weights_.row(run).eval();
  inverse_ -= pull * inverse_.row(run).eval();
  inverse_.col(run).setZero();
}

}  // namespace ifc
