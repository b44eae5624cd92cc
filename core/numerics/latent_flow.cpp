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

}  // namespace ifc
