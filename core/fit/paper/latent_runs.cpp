#include "fit/paper/latent_runs.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/kernels.hpp"

namespace ifc {

// The record of a forward pass is large, so more runs than this are replayed block by block.
constexpr std::size_t kRecordedRuns = 512;
constexpr std::size_t kMostLatentSteps = 8;
constexpr double kLatentTolerance = 3e-3;

LatentRuns::LatentRuns(const TrainingSet& data, std::size_t rank, std::size_t max_runs)
    : shape_{data.inputs, rank},
      finest_spacing_(data.finest_spacing()),
      block_runs_(std::min(max_runs, kRecordedRuns)),
      flow_(shape_, block_runs_, kMostLatentSteps),
      m_(max_runs),
      m_slopes_(max_runs),
      m_gradient_(block_runs_),
      replayed_(block_runs_, rank) {}

void LatentRuns::initialise(std::span<double> parameters, Random& random) const {
  shape_.initialise(parameters, random);
  parameters[order_index()] = 0;
}

Fidelity LatentRuns::fidelity_at(std::span<const double> parameters, double spacing) const {
  const double bounded = std::tanh(parameters[order_index()]);
  const double q = std::exp(bounded);
  const Fidelity m = fidelity(spacing, finest_spacing_, q);
  return {m.value, m.slope_in_order * q * (1 - bounded * bounded)};
}

void LatentRuns::set_fidelities(std::span<const double> parameters,
                                std::span<const double> spacing) {
  Fidelity m;
  for (std::size_t n = 0; n < spacing.size(); ++n) {
    if (n == 0 || spacing[n] != spacing[n - 1]) m = fidelity_at(parameters, spacing[n]);
    m_[n] = m.value;
    m_slopes_[n] = m.slope_in_order;
  }
}

FlowQuery LatentRuns::block(const RunBatch& runs, std::size_t first) const {
  const std::size_t count = std::min(block_runs_, runs.x.rows - first);
  return {runs.x.row_range(first, count), m().subspan(first, count), steps_};
}

void LatentRuns::forward(std::span<const double> parameters, const RunBatch& runs, View h) {
  set_fidelities(parameters, runs.spacing);
  for (std::size_t first = 0; first < runs.x.rows; first += block_runs_) {
    const FlowQuery query = block(runs, first);
    flow_.forward(parameters, query, h.row_range(first, query.x.rows));
  }
}

void LatentRuns::backward(std::span<const double> parameters, const RunBatch& runs,
                          ConstView h_gradient, std::span<double> gradient) {
  for (std::size_t first = 0; first < runs.x.rows; first += block_runs_) {
    const FlowQuery query = block(runs, first);
    const std::size_t count = query.x.rows;
    if (count < runs.x.rows) flow_.forward(parameters, query, replayed_.view().row_range(0, count));
    flow_.backward(parameters, query, h_gradient.row_range(first, count), gradient, m_gradient_);
    gradient[order_index()] += kernels::dot(m_slopes().subspan(first, count), m_gradient_);
  }
}

bool LatentRuns::refine_steps(std::span<const double> parameters, const RunBatch& runs) {
  const std::size_t before = steps_;
  set_fidelities(parameters, runs.spacing);
  for (std::size_t first = 0; first < runs.x.rows; first += block_runs_) {
    steps_ = flow_.steps_needed(parameters, block(runs, first), kLatentTolerance, kMostLatentSteps);
  }
  return steps_ != before;
}

LatentMap LatentRuns::map(std::span<const double> parameters) const {
  return {shape_,
          {parameters.begin(), parameters.begin() + static_cast<std::ptrdiff_t>(order_index())},
          steps_,
          std::exp(std::tanh(parameters[order_index()])),
          finest_spacing_};
}

double weight_decay(double strength, std::span<const double> weights, std::span<double> gradient) {
  kernels::axpy(2 * strength, weights, gradient);
  return strength * kernels::dot(weights, weights);
}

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
