#include <algorithm>

#include "numerics/latent_flow.hpp"
#include "numerics/runge_kutta.hpp"

namespace ifc {

DifferentiableFlow::DifferentiableFlow(const FlowShape& shape, std::size_t max_runs,
                                       std::size_t max_steps)
    : LatentFlow(shape, max_runs, max_steps * rk4::kStages),
      scratch_(2 * max_runs, shape.width),
      adjoint_(max_runs, shape.rank),
      step_adjoint_(max_runs, shape.rank),
      slope_gradient_(max_runs, shape.rank),
      input_gradient_(max_runs, shape.phi().inputs) {}

HiddenLayers DifferentiableFlow::scratch(std::size_t runs) {
  return {scratch_.view().row_range(0, runs), scratch_.view().row_range(max_runs_, runs)};
}

void DifferentiableFlow::backward(std::span<const double> parameters, const FlowQuery& query,
                                  ConstView h_gradient, std::span<double> gradient, View x_gradient,
                                  std::span<double> m_gradient) {
  const std::size_t runs = query.x.rows;
  const std::size_t resting = resting_runs(query);
  const std::size_t phi_start = shape_.beta().parameter_count();
  const View adjoint = adjoint_.view().row_range(0, runs);
  copy(h_gradient, adjoint);
  fill(x_gradient, 0);
  std::fill(m_gradient.begin(), m_gradient.end(), 0.0);

  if (resting < runs) {
    for (std::size_t step = query.steps; step-- > 0;) {
      step_back(parameters.subspan(phi_start), query, step,
                {gradient.subspan(phi_start), x_gradient, m_gradient});
    }
  }

  const View from_beta =
      x_gradient.rows == 0 ? View{} : input_gradient_.view().block(0, 0, runs, shape_.inputs);
  shape_.beta().backward(parameters, query.x, beta_hidden(runs), adjoint, scratch(runs), gradient,
                         from_beta);
  for (std::size_t i = 0; i < from_beta.rows; ++i) {
    for (std::size_t j = 0; j < from_beta.cols; ++j) x_gradient(i, j) += from_beta(i, j);
  }
}

void DifferentiableFlow::step_back(std::span<const double> phi, const FlowQuery& query,
                                   std::size_t step, const Gradients& gradients) {
  const std::size_t resting = resting_runs(query);
  const std::size_t runs = query.x.rows - resting;
  const std::size_t rank = shape_.rank;
  const double per_step = 1 / static_cast<double>(query.steps);
  const View adjoint = adjoint_.view().row_range(resting, runs);
  const View at_end = step_adjoint_.view().row_range(0, runs);
  const View slope_gradient = slope_gradient_.view().row_range(0, runs);
  const View input_gradient = input_gradient_.view().row_range(0, runs);
  copy(adjoint, at_end);

  for (std::size_t s = rk4::kStages; s-- > 0;) {
    const Stage now = stage(step * rk4::kStages + s, runs);
    // A slope reaches the loss through the step's end, and through the next stage's input.
    const bool last = s + 1 == rk4::kStages;
    const ConstView next_input = last ? at_end : input_gradient;
    const double next_offset = last ? 0 : rk4::kOffsets[s + 1];
    for (std::size_t i = 0; i < runs; ++i) {
      const double length = query.m[resting + i] * per_step;
      double length_gradient = 0;
      for (std::size_t k = 0; k < rank; ++k) {
        const double pull = rk4::kWeights[s] * at_end(i, k) + next_offset * next_input(i, k);
        slope_gradient(i, k) = length * pull;
        length_gradient += pull * now.slope(i, k);
      }
      if (!gradients.m.empty()) gradients.m[resting + i] += length_gradient * per_step;
    }

    shape_.phi().backward(phi, now.input, now.hidden, slope_gradient, scratch(runs), gradients.phi,
                          input_gradient);

    const double time_per_m = (static_cast<double>(step) + rk4::kOffsets[s]) * per_step;
    for (std::size_t i = 0; i < runs; ++i) {
      const double* input = input_gradient.row(i);
      for (std::size_t k = 0; k < rank; ++k) adjoint(i, k) += input[k];
      if (!gradients.m.empty()) gradients.m[resting + i] += time_per_m * input[rank];
      for (std::size_t j = 0; j < gradients.x.cols; ++j) {
        gradients.x(resting + i, j) += input[rank + 1 + j];
      }
    }
  }
}

}  // namespace ifc
