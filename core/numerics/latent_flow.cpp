#include "numerics/latent_flow.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/dense.hpp"

namespace ifc {

void FlowShape::initialise(std::span<double> parameters, Random& random) const {
  beta().initialise(parameters, random);
  const std::span<double> rate = parameters.subspan(beta().parameter_count());
  phi().initialise(rate, random, 0.1);
  // h and m spread more widely than the scaled inputs, and should not drown them.
  for (double& weight : rate.first((rank + 1) * width)) weight /= 2;
}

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
  const std::size_t size = fine.rows * fine.cols;
  const double difference = squared_distance({coarse.data, size}, {fine.data, size});
  return difference == 0 ? 0 : std::sqrt(difference / squared_norm(fine));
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
      adjoint_(max_runs, shape.rank) {}

void DifferentiableFlow::backward(std::span<const double> parameters, const FlowQuery& query,
                                  ConstView h_gradient, std::span<double> gradient,
                                  std::span<double> m_gradient) {
  const std::size_t runs = query.x.rows;
  const std::size_t phi_start = shape_.beta().parameter_count();
  const View adjoint = adjoint_.view().row_range(0, runs);
  copy(h_gradient, adjoint);
  std::fill(m_gradient.begin(), m_gradient.end(), 0.0);
  ode_adjoint_.backward(ode_, parameters.subspan(phi_start), query, adjoint,
                        {gradient.subspan(phi_start), m_gradient});

  shape_.beta().backward(parameters, query.x, beta_hidden_.rows(runs), adjoint, scratch_.rows(runs),
                         gradient);
}

FlowTangent::FlowTangent(const FlowShape& shape)
    : shape_(shape),
      hidden_(1 + shape.inputs, shape.width),
      input_(1 + shape.inputs, shape.phi().inputs),
      h_(1 + shape.inputs, shape.rank),
      start_(h_),
      rate_(h_) {
  for (std::size_t i = 0; i < shape.inputs; ++i) input_(1 + i, shape.rank + 1 + i) = 1;
}

void FlowTangent::apply(const Mlp& network, std::span<const double> parameters, ConstView input,
                        View output) {
  network.forward(parameters, input.row_range(0, 1), hidden_.rows(1), output.row_range(0, 1));
  const HiddenLayers hidden = hidden_.rows(input.rows);
  std::size_t layer = 0;
  for (const View next : {hidden.first, hidden.second, output}) {
    const View slopes = next.row_range(1, shape_.inputs);
    kernels::multiply(input.row_range(1, shape_.inputs),
                      network.layer(parameters, layer).row_range(0, input.cols), slopes);
    // A stride of zero repeats the layer's one row of values for every input.
    if (++layer < 3) kernels::tanh_backward({next.data, slopes.rows, slopes.cols, 0}, slopes);
    input = next;
  }
}

ConstView FlowTangent::slopes(std::span<const double> parameters, std::span<const double> x,
                              double m, std::size_t steps) {
  const std::size_t rank = shape_.rank;
  std::copy(x.begin(), x.end(), &input_(0, rank + 1));
  apply(shape_.beta(), parameters, input_.view().col_range(rank + 1, shape_.inputs), h_);
  const double length = m / static_cast<double>(steps);
  for (std::size_t step = 0; step < steps; ++step) {
    copy(h_, start_);
    rate_.fill(0);
    for (std::size_t s = 0; s < rk4::kStages; ++s) {
      const double ahead = rk4::kOffsets[s] * length;
      kernels::combine(1, start_.values(), ahead, rate_.values(), rate_.values());
      copy(rate_, input_);
      input_(0, rank) = static_cast<double>(step) * length + ahead;
      apply(shape_.phi(), parameters.subspan(shape_.beta().parameter_count()), input_, rate_);
      kernels::axpy(rk4::kWeights[s] * length, rate_.values(), h_.values());
    }
  }
  return h_.view().row_range(1, shape_.inputs);
}

}  // namespace ifc
