#include "numerics/latent_flow.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/runge_kutta.hpp"

namespace ifc {

void FlowShape::initialise(std::span<double> parameters, Random& random) const {
  beta().initialise(parameters, random);
  const std::span<double> rate = parameters.subspan(beta().parameter_count());
  phi().initialise(rate, random, 0.1);
  // h and m spread more widely than the scaled inputs, and should not drown them.
  for (double& weight : rate.first((rank + 1) * width)) weight /= 2;
}

LatentFlow::LatentFlow(const FlowShape& shape, std::size_t max_runs)
    : LatentFlow(shape, max_runs, 1) {}

LatentFlow::LatentFlow(const FlowShape& shape, std::size_t max_runs, std::size_t stages)
    : shape_(shape),
      max_runs_(max_runs),
      stages_(std::max<std::size_t>(stages, 1)),
      beta_hidden_(2 * max_runs, shape.width),
      inputs_(stages_ * max_runs, shape.phi().inputs),
      hidden_(2 * stages_ * max_runs, shape.width),
      slopes_(stages_ * max_runs, shape.rank),
      state_(max_runs, shape.rank),
      compared_(2 * max_runs, shape.rank) {}

LatentFlow::Stage LatentFlow::stage(std::size_t index, std::size_t runs) {
  const std::size_t first = index % stages_ * max_runs_;
  return {inputs_.view().row_range(first, runs),
          {hidden_.view().row_range(2 * first, runs),
           hidden_.view().row_range(2 * first + max_runs_, runs)},
          slopes_.view().row_range(first, runs)};
}

HiddenLayers LatentFlow::beta_hidden(std::size_t runs) {
  return {beta_hidden_.view().row_range(0, runs), beta_hidden_.view().row_range(max_runs_, runs)};
}

std::size_t LatentFlow::resting_runs(const FlowQuery& query) {
  if (query.steps == 0) return query.x.rows;
  std::size_t count = 0;
  while (count < query.x.rows && query.m[count] == 0) ++count;
  return count;
}

void LatentFlow::forward(std::span<const double> parameters, const FlowQuery& query, View h) {
  const std::size_t runs = query.x.rows;
  shape_.beta().forward(parameters, query.x, beta_hidden(runs), h);
  const std::size_t resting = resting_runs(query);
  if (resting == runs) return;
  const FlowQuery moving{query.x.row_range(resting, runs - resting), query.m.subspan(resting),
                         query.steps};
  for (std::size_t step = 0; step < query.steps; ++step) {
    runge_kutta_step(parameters.subspan(shape_.beta().parameter_count()), moving, step,
                     h.row_range(resting, runs - resting));
  }
}

void LatentFlow::runge_kutta_step(std::span<const double> phi, const FlowQuery& moving,
                                  std::size_t step, View h) {
  const std::size_t runs = h.rows;
  const std::size_t rank = shape_.rank;
  const double per_step = 1 / static_cast<double>(moving.steps);
  const View start = state_.view().row_range(0, runs);
  copy(h, start);
  ConstView previous_slope = start;  // The first stage has no offset, so any finite values serve.
  for (std::size_t s = 0; s < rk4::kStages; ++s) {
    const Stage now = stage(step * rk4::kStages + s, runs);
    for (std::size_t i = 0; i < runs; ++i) {
      const double length = moving.m[i] * per_step;
      const double ahead = rk4::kOffsets[s] * length;
      double* input = now.input.row(i);
      for (std::size_t k = 0; k < rank; ++k) input[k] = start(i, k) + ahead * previous_slope(i, k);
      input[rank] = static_cast<double>(step) * length + ahead;
      for (std::size_t j = 0; j < shape_.inputs; ++j) input[rank + 1 + j] = moving.x(i, j);
    }
    shape_.phi().forward(phi, now.input, now.hidden, now.slope);
    for (std::size_t i = 0; i < runs; ++i) {
      const double share = rk4::kWeights[s] * moving.m[i] * per_step;
      for (std::size_t k = 0; k < rank; ++k) h(i, k) += share * now.slope(i, k);
    }
    previous_slope = now.slope;
  }
}

double LatentFlow::integration_error(std::span<const double> parameters, const FlowQuery& query) {
  const View coarse = compared_.view().row_range(0, query.x.rows);
  const View fine = compared_.view().row_range(max_runs_, query.x.rows);
  forward(parameters, query, coarse);
  forward(parameters, {query.x, query.m, 2 * query.steps}, fine);
  double difference = 0;
  double size = 0;
  for (std::size_t i = 0; i < fine.rows * fine.cols; ++i) {
    difference += (coarse.data[i] - fine.data[i]) * (coarse.data[i] - fine.data[i]);
    size += fine.data[i] * fine.data[i];
  }
  return difference == 0 ? 0 : std::sqrt(difference / size);
}

std::size_t LatentFlow::steps_needed(std::span<const double> parameters, FlowQuery query,
                                     double tolerance, std::size_t max_steps) {
  while (query.steps < max_steps && integration_error(parameters, query) > tolerance) {
    query.steps *= 2;
  }
  return std::min(query.steps, max_steps);
}

}  // namespace ifc
