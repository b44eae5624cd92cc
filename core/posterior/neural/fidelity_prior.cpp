#include "posterior/neural/fidelity_prior.hpp"

#include <algorithm>
#include <cmath>

namespace ifc {

FidelityKernel::Terms FidelityKernel::terms(double gap) const {
  const double r = gap / length;
  return {bell * std::exp(-r * r / 2), smooth * (1 + r) * std::exp(-r), rough * std::exp(-gap)};
}

double FidelityKernel::operator()(double a, double b) const {
  const Terms all = terms(std::abs(a - b));
  return all.bell + all.smooth + all.rough;
}

FidelityPrior::FidelityPrior(std::size_t anchors)
    : anchors_(anchors), covariance_(anchors, anchors), factor_(anchors) {}

bool FidelityPrior::set(std::span<const double> anchors, const FidelityKernel& kernel) {
  std::copy(anchors.begin(), anchors.end(), anchors_.begin());
  kernel_ = kernel;
  for (std::size_t i = 0; i < anchors.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) covariance_(i, j) = kernel(anchors[i], anchors[j]);
    covariance_(i, i) *= 1 + kJitter;
  }
  return factor_.factor(covariance_);
}

void FidelityPrior::weights(std::span<const double> m, View w) const {
  for (std::size_t t = 0; t < anchors_.size(); ++t) {
    for (std::size_t i = 0; i < m.size(); ++i) {
      w(t, i) = i > 0 && m[i] == m[i - 1] ? w(t, i - 1) : kernel_(anchors_[t], m[i]);
    }
  }
  factor_.solve_lower(w);
}

}  // namespace ifc
