#include "fit/paper/anchor_weights.hpp"

#include <cmath>
#include <utility>

#include "kernels/kernels.hpp"

namespace ifc {

AnchorWeights::AnchorWeights(const TrainingSet& data, std::size_t max_runs)
    : m_(data.tiers.size()),
      m_slopes_(m_),
      prior_(m_.size()),
      w_(m_.size(), max_runs),
      w_gradient_(w_),
      kappa_gradient_(m_.size(), m_.size()) {
  for (const RunRange& tier : data.tiers) spacing_.push_back(tier.spacing);
  // The outer anchors lie at the ends, so that no run is extrapolated to.
  spacing_.front() = data.levels.front().spacing;
  spacing_.back() = data.finest_spacing();
}

bool AnchorWeights::forward(const FidelityKernel& kernel, const LatentRuns& latent,
                            std::span<const double> parameters, std::size_t runs) {
  for (std::size_t t = 0; t < anchors(); ++t) {
    const Fidelity m = latent.fidelity_at(parameters, spacing_[t]);
    m_[t] = m.value;
    m_slopes_[t] = m.slope_in_order;
  }
  if (!prior_.set(m_, kernel)) return false;
  runs_ = runs;
  prior_.weights(latent.m().first(runs), w_.view().col_range(0, runs));
  w_gradient_.fill(0);
  return true;
}

void AnchorWeights::expand(ConstView f, View features) const {
  for (std::size_t n = 0; n < runs_; ++n) {
    for (std::size_t t = 0; t < anchors(); ++t) {
      const double weight = w_(t, n);
      for (std::size_t k = 0; k < f.cols; ++k) features(n, t * f.cols + k) = weight * f(n, k);
    }
  }
}

void AnchorWeights::expand_backward(ConstView f, ConstView features_gradient, View f_gradient) {
  for (std::size_t t = 0; t < anchors(); ++t) {
    for (std::size_t n = 0; n < runs_; ++n) {
      const std::span<const double> pull(&features_gradient(n, t * f.cols), f.cols);
      w_gradient_(t, n) += kernels::dot(pull, row_span(f, n));
      kernels::axpy(w_(t, n), pull, row_span(f_gradient, n));
    }
  }
}

/// For W = L^-1 k with gradient G, that in k is L^-T G. That in Kappa is -L^-T P L^-1 / 2, where P
/// is the lower triangle of G W^T, mirrored.
AnchorWeights::Gradient AnchorWeights::backward(const LatentRuns& latent) {
  const View in_k = w_gradient();
  const View in_kappa = kappa_gradient_;
  kernels::multiply(in_k, w(), in_kappa, {.transpose_b = true, .alpha = -0.5});
  kernels::mirror_lower(in_kappa);
  prior_.factor().solve_upper(in_kappa);
  for (std::size_t t = 0; t < anchors(); ++t) {
    for (std::size_t u = 0; u < t; ++u) std::swap(in_kappa(t, u), in_kappa(u, t));
  }
  prior_.factor().solve_upper(in_kappa);
  prior_.factor().solve_upper(in_k);

  Gradient gradient;
  const FidelityKernel& kernel = prior_.kernel();
  const auto through_kappa = [&](double pull, std::size_t t, double m, double m_slope) {
    const double gap = std::abs(m_[t] - m);
    const double r = gap / kernel.length;
    const FidelityKernel::Terms terms = kernel.terms(gap);
    const double fall_in_r = r * (terms.rbf + terms.smooth / (1 + r));
    gradient.length += pull * fall_in_r * r;
    gradient.smooth += pull * terms.smooth;
    gradient.rough += pull * terms.rough;
    gradient.order -= pull * (fall_in_r / kernel.length + terms.rough) *
                      (m_[t] > m ? m_slopes_[t] - m_slope : m_slope - m_slopes_[t]);
  };
  const std::span<const double> m = latent.m();
  for (std::size_t t = 0; t < anchors(); ++t) {
    for (std::size_t u = 0; u < anchors(); ++u) {
      const double jitter = t == u ? FidelityPrior::kJitter : 0;
      through_kappa((1 + jitter) * in_kappa(t, u), t, m_[u], m_slopes_[u]);
    }
    double pull = 0;
    for (std::size_t n = 0; n < runs_; ++n) {
      pull += in_k(t, n);
      if (n + 1 < runs_ && m[n + 1] == m[n]) continue;
      through_kappa(std::exchange(pull, 0), t, m[n], latent.m_slopes()[n]);
    }
  }
  return gradient;
}

}  // namespace ifc
