#include "numerics/latent_flow.hpp"

#include <algorithm>
#include <cmath>

namespace ifc {

void FlowShape::initialise(std::span<double> parameters, Random& random) const {
  beta().initialise(parameters, random);
  const std::span<double> rate = parameters.subspan(beta().parameter_count());
  phi().initialise(rate, random, 0.1);
  // h and m spread more widely than the scaled inputs, and should not drown them.
  for (double& weight : rate.first((rank + 1) * width)) weight /= 2;
}

LatentFlow::LatentFlow(const FlowShape& shape, std::size_t max_runs)
    : LatentFlow(shape, max_runs, 0) {}

LatentFlow::LatentFlow(const FlowShape& shape, std::size_t max_runs, std::size_t recorded_steps)
    : shape_(shape),
      ode_(shape.phi(), max_runs, recorded_steps),
      beta_hidden_(max_runs, shape.width),
      coarse_(max_runs, shape.rank),
      fine_(max_runs, shape.rank) {}

void LatentFlow::forward(std::span<const double> parameters, const FlowQuery& query, View h) {
  shape_.beta().forward(parameters, query.x, beta_hidden_.rows(h.rows), h);
  ode_.integrate(parameters.subspan(shape_.beta().parameter_count()), query, h);
}

double LatentFlow::integration_error(std::span<const double> parameters, const FlowQuery& query) {
  const View coarse = coarse_.view().row_range(0, query.x.rows);
  const View fine = fine_.view().row_range(0, query.x.rows);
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

DifferentiableFlow::DifferentiableFlow(const FlowShape& shape, std::size_t max_runs,
                                       std::size_t max_steps)
    : LatentFlow(shape, max_runs, max_steps),
      ode_adjoint_(shape.phi(), max_runs),
      scratch_(max_runs, shape.width),
      adjoint_(max_runs, shape.rank),
      beta_x_gradient_(max_runs, shape.inputs) {}

void DifferentiableFlow::backward(std::span<const double> parameters, const FlowQuery& query,
                                  ConstView h_gradient, std::span<double> gradient, View x_gradient,
                                  std::span<double> m_gradient) {
  const std::size_t runs = query.x.rows;
  const std::size_t phi_start = shape_.beta().parameter_count();
  const View adjoint = adjoint_.view().row_range(0, runs);
  copy(h_gradient, adjoint);
  fill(x_gradient, 0);
  std::fill(m_gradient.begin(), m_gradient.end(), 0.0);
  ode_adjoint_.backward(ode_, parameters.subspan(phi_start), query, adjoint,
                        {gradient.subspan(phi_start), x_gradient, m_gradient});

  const View from_beta = x_gradient.rows == 0 ? View{} : beta_x_gradient_.view().row_range(0, runs);
  shape_.beta().backward(parameters, query.x, beta_hidden_.rows(runs), adjoint, scratch_.rows(runs),
                         gradient, from_beta);
  for (std::size_t i = 0; i < from_beta.rows; ++i) {
    for (std::size_t j = 0; j < from_beta.cols; ++j) x_gradient(i, j) += from_beta(i, j);
  }
}

}  // namespace ifc
