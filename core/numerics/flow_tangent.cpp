#include "numerics/flow_tangent.hpp"

#include "kernels/kernels.hpp"
#include "numerics/runge_kutta.hpp"

namespace ifc {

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
