#include "numerics/mlp.hpp"

#include <cmath>

#include "kernels/kernels.hpp"
#include "numerics/matrix.hpp"

namespace ifc {
namespace {

template <class T>
MatrixView<T> weights_of(MatrixView<T> layer) {
  return layer.row_range(0, layer.rows - 1);
}

template <class T>
std::span<T> biases_of(MatrixView<T> layer) {
  return row_span(layer, layer.rows - 1);
}

void layer_forward(ConstView layer, ConstView x, View y, kernels::Activation activation) {
  kernels::dense(x, weights_of(layer), biases_of(layer), y, activation);
}

void layer_backward(ConstView layer, ConstView x, ConstView y_gradient, View gradient,
                    View x_gradient) {
  kernels::multiply(x, y_gradient, weights_of(gradient), {.transpose_a = true, .beta = 1});
  kernels::add_rows(y_gradient, biases_of(gradient));
  if (x_gradient.data == nullptr) return;
  kernels::multiply(y_gradient, weights_of(layer), x_gradient, {.transpose_b = true});
}

}  // namespace

void Mlp::initialise(std::span<double> parameters, Random& random, double last_scale) const {
  for (std::size_t index = 0; index < 3; ++index) {
    const View all = layer(parameters, index);
    const View weights = weights_of(all);
    const double spread = (index == 2 ? last_scale : 1) *
                          std::sqrt(2 / static_cast<double>(weights.rows + weights.cols));
    fill(all, 0);
    for (double& weight : std::span(weights.data, weights.rows * weights.cols)) {
      weight = spread * random.normal();
    }
  }
}

void Mlp::forward(std::span<const double> parameters, ConstView x, HiddenLayers hidden,
                  View y) const {
  layer_forward(layer(parameters, 0), x, hidden.first, kernels::Activation::tanh);
  layer_forward(layer(parameters, 1), hidden.first, hidden.second, kernels::Activation::tanh);
  layer_forward(layer(parameters, 2), hidden.second, y, kernels::Activation::none);
}

void Mlp::backward(std::span<const double> parameters, ConstView x, HiddenLayers hidden,
                   ConstView y_gradient, HiddenLayers scratch, std::span<double> gradient,
                   View x_gradient) const {
  layer_backward(layer(parameters, 2), hidden.second, y_gradient, layer(gradient, 2),
                 scratch.second);
  kernels::tanh_backward(hidden.second, scratch.second);
  layer_backward(layer(parameters, 1), hidden.first, scratch.second, layer(gradient, 1),
                 scratch.first);
  kernels::tanh_backward(hidden.first, scratch.first);
  layer_backward(layer(parameters, 0), x, scratch.first, layer(gradient, 0), x_gradient);
}

}  // namespace ifc
