#include "fit/paper/kronecker_covariance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/kernels.hpp"

namespace ifc {

CovarianceFactor::CovarianceFactor(std::size_t size)
    : lower_(size, size), covariance_(size, size), gradient_(size, size) {}

void CovarianceFactor::set(std::span<const double> parameters) {
  const ConstView p{parameters.data(), size(), size()};
  log_determinant_ = 0;
  for (std::size_t j = 0; j < size(); ++j) {
    log_determinant_ += 2 * p(j, j);
    lower_(j, j) = std::exp(p(j, j));
    for (std::size_t i = j + 1; i < size(); ++i) lower_(i, j) = p(i, j) * lower_(j, j);
  }
  kernels::gram_of_rows(lower_, covariance_);
  gradient_.fill(0);
}

double CovarianceFactor::trace() const { return kernels::dot(lower_.values(), lower_.values()); }

void CovarianceFactor::backward(double trace_slope, double log_determinant_slope,
                                std::span<double> result) {
  for (std::size_t j = 0; j < size(); ++j) gradient_(j, j) += trace_slope;
  const View p{result.data(), size(), size()};
  kernels::multiply(gradient_, lower_, p, {.alpha = 2});
  for (std::size_t j = 0; j < size(); ++j) {
    double column = 2 * log_determinant_slope;
    for (std::size_t i = 0; i < size(); ++i) {
      column += p(i, j) * lower_(i, j);
      p(i, j) = i > j ? p(i, j) * lower_(j, j) : 0;
    }
    p(j, j) = column;
  }
}

KroneckerCovariance::KroneckerCovariance(std::size_t axes, std::size_t rank, std::size_t anchors)
    : axes_(axes), latent_(rank), anchors_(anchors) {}

std::size_t KroneckerCovariance::parameter_count() const {
  return axes_ + latent_.parameter_count() + anchors_.parameter_count();
}

void KroneckerCovariance::set(std::span<const double> parameters) {
  const std::span<const double> axes = parameters.first(axes_);
  node_variance_ = std::exp(std::accumulate(axes.begin(), axes.end(), 0.0));
  latent_.set(parameters.subspan(axes_));
  anchors_.set(parameters.subspan(axes_ + latent_.parameter_count()));
}

double KroneckerCovariance::divergence() const {
  const auto rank = static_cast<double>(latent_.size());
  const auto anchors = static_cast<double>(anchors_.size());
  return (node_variance_ * latent_.trace() * anchors_.trace() -
          rank * anchors * (1 + std::log(node_variance_)) - anchors * latent_.log_determinant() -
          rank * anchors_.log_determinant()) /
         2;
}

void KroneckerCovariance::backward(double node_variance_slope, std::span<double> gradient) {
  const auto rank = static_cast<double>(latent_.size());
  const auto anchors = static_cast<double>(anchors_.size());
  const double traces = latent_.trace() * anchors_.trace();
  std::fill_n(gradient.begin(), axes_,
              node_variance_ * (node_variance_slope + traces / 2) - rank * anchors / 2);
  latent_.backward(node_variance_ * anchors_.trace() / 2, -anchors / 2, gradient.subspan(axes_));
  anchors_.backward(node_variance_ * latent_.trace() / 2, -rank / 2,
                    gradient.subspan(axes_ + latent_.parameter_count()));
}

}  // namespace ifc
