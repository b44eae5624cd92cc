#include <algorithm>

#include "numerics/latent_flow.hpp"

namespace ifc {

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
