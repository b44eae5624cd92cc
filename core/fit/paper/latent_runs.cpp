#include "fit/paper/latent_runs.hpp"

#include <algorithm>
#include <cmath>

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

double LatentRuns::order(std::span<const double> parameters) const {
  return std::exp(std::tanh(parameters[order_index()]));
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
          order(parameters),
          finest_spacing_};
}

double weight_decay(double strength, std::span<const double> weights, std::span<double> gradient) {
  kernels::axpy(2 * strength, weights, gradient);
  return strength * kernels::dot(weights, weights);
}

}  // namespace ifc
