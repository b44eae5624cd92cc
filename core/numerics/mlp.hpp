#pragma once

#include <cstddef>
#include <span>

#include "numerics/matrix.hpp"
#include "numerics/random.hpp"

namespace ifc {

/// The outputs of the two hidden layers, (samples, width) each.
struct HiddenLayers {
  View first;
  View second;
};

class HiddenStorage {
 public:
  HiddenStorage(std::size_t samples, std::size_t width)
      : first_(samples, width), second_(samples, width) {}

  HiddenLayers rows(std::size_t count, std::size_t start = 0) {
    return {first_.view().row_range(start, count), second_.view().row_range(start, count)};
  }

 private:
  Matrix<double> first_;
  Matrix<double> second_;
};

/// A network with two tanh layers and a linear output, on parameters that the caller holds: for
/// each layer in turn, its (inputs, outputs) weights and then its biases.
struct Mlp {
  std::size_t inputs = 0;
  std::size_t width = 0;
  std::size_t outputs = 0;

  [[nodiscard]] std::size_t parameter_count() const {
    return (inputs + 1) * width + (width + 1) * width + (width + 1) * outputs;
  }

  /// Layer 0, 1 or 2 of the parameters or of their gradient. Its last row is the biases.
  template <class T>
  [[nodiscard]] MatrixView<T> layer(std::span<T> parameters, std::size_t index) const {
    if (index == 0) return {parameters.data(), inputs + 1, width};
    T* start = parameters.data() + (inputs + 1 + (index - 1) * (width + 1)) * width;
    return {start, width + 1, index == 1 ? width : outputs};
  }

  /// Normal weights of Glorot's variance, and no biases. `last_scale` shrinks the last layer.
  void initialise(std::span<double> parameters, Random& random, double last_scale = 1) const;

  /// One sample in each row of x and y.
  void forward(std::span<const double> parameters, ConstView x, HiddenLayers hidden, View y) const;

  /// Adds to `gradient` and, unless it is empty, sets `x_gradient`. `hidden` is as forward() left
  /// it, and `scratch` has its shape.
  void backward(std::span<const double> parameters, ConstView x, HiddenLayers hidden,
                ConstView y_gradient, HiddenLayers scratch, std::span<double> gradient,
                View x_gradient = {}) const;
};

}  // namespace ifc
