#include "numerics/neural_ode.hpp"

#include <algorithm>
#include <cmath>

namespace ifc {

std::size_t steps_to_reach(double m, std::size_t trained_steps) {
  const double stretch = std::abs(m) > 2 ? std::min(std::ceil(std::abs(m) / 2), 64.0) : 1;
  return trained_steps * static_cast<std::size_t>(stretch);
}

NeuralOde::NeuralOde(const Mlp& rate, std::size_t max_runs, std::size_t recorded_steps)
    : rate_(rate),
      max_runs_(max_runs),
      stages_(std::max<std::size_t>(recorded_steps * rk4::kStages, 1)),
      inputs_(stages_ * max_runs, rate.inputs),
      hidden_(stages_ * max_runs, rate.width),
      slopes_(stages_ * max_runs, rate.outputs),
      step_start_(max_runs, rate.outputs) {}

NeuralOde::Stage NeuralOde::stage(std::size_t index, std::size_t runs) {
  const std::size_t first = index % stages_ * max_runs_;
  return {inputs_.view().row_range(first, runs), hidden_.rows(runs, first),
          slopes_.view().row_range(first, runs)};
}

std::size_t NeuralOde::resting_runs(const FlowQuery& query) {
  if (query.steps == 0) return query.x.rows;
  std::size_t count = 0;
  while (count < query.x.rows && query.m[count] == 0) ++count;
  return count;
}

void NeuralOde::integrate(std::span<const double> parameters, const FlowQuery& query, View h) {
  const std::size_t resting = resting_runs(query);
  const std::size_t runs = h.rows - resting;
  if (runs == 0) return;
  const FlowQuery moving{query.x.row_range(resting, runs), query.m.subspan(resting), query.steps};
  h = h.row_range(resting, runs);
  const std::size_t rank = h.cols;
  const double per_step = 1 / static_cast<double>(moving.steps);
  const View start = step_start_.view().row_range(0, runs);
  for (std::size_t step = 0; step < query.steps; ++step) {
    copy(h, start);
    ConstView previous_slope = start;  // The first stage has no offset, so any finite values serve.
    for (std::size_t s = 0; s < rk4::kStages; ++s) {
      const Stage now = stage(step * rk4::kStages + s, runs);
      for (std::size_t i = 0; i < runs; ++i) {
        const double length = moving.m[i] * per_step;
        const double ahead = rk4::kOffsets[s] * length;
        double* input = now.input.row(i);
        for (std::size_t k = 0; k < rank; ++k)
          input[k] = start(i, k) + ahead * previous_slope(i, k);
        input[rank] = static_cast<double>(step) * length + ahead;
        for (std::size_t j = 0; j < moving.x.cols; ++j) input[rank + 1 + j] = moving.x(i, j);
      }
      rate_.forward(parameters, now.input, now.hidden, now.slope);
      for (std::size_t i = 0; i < runs; ++i) {
        const double share = rk4::kWeights[s] * moving.m[i] * per_step;
        for (std::size_t k = 0; k < rank; ++k) h(i, k) += share * now.slope(i, k);
      }
      previous_slope = now.slope;
    }
  }
}

OdeAdjoint::OdeAdjoint(const Mlp& rate, std::size_t max_runs)
    : scratch_(max_runs, rate.width),
      step_adjoint_(max_runs, rate.outputs),
      slope_gradient_(max_runs, rate.outputs),
      input_gradient_(max_runs, rate.inputs) {}

void OdeAdjoint::backward(NeuralOde& ode, std::span<const double> parameters,
                          const FlowQuery& query, View adjoint, const Gradients& gradients) {
  const std::size_t resting = NeuralOde::resting_runs(query);
  const std::size_t runs = query.x.rows - resting;
  if (runs == 0) return;
  const std::size_t rank = adjoint.cols;
  const double per_step = 1 / static_cast<double>(query.steps);
  adjoint = adjoint.row_range(resting, runs);
  const View at_end = step_adjoint_.view().row_range(0, runs);
  const View slope_gradient = slope_gradient_.view().row_range(0, runs);
  const View input_gradient = input_gradient_.view().row_range(0, runs);
  for (std::size_t step = query.steps; step-- > 0;) {
    copy(adjoint, at_end);
    for (std::size_t s = rk4::kStages; s-- > 0;) {
      const NeuralOde::Stage now = ode.stage(step * rk4::kStages + s, runs);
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

      ode.rate_.backward(parameters, now.input, now.hidden, slope_gradient, scratch_.rows(runs),
                         gradients.parameters, input_gradient);

      const double time_per_m = (static_cast<double>(step) + rk4::kOffsets[s]) * per_step;
      for (std::size_t i = 0; i < runs; ++i) {
        const double* input = input_gradient.row(i);
        for (std::size_t k = 0; k < rank; ++k) adjoint(i, k) += input[k];
        if (!gradients.m.empty()) gradients.m[resting + i] += time_per_m * input[rank];
      }
    }
  }
}

}  // namespace ifc
