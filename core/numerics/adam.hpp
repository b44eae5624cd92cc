#pragma once

#include <cstddef>
#include <span>

#include "numerics/matrix.hpp"

namespace ifc {

/// Adam (Kingma and Ba, 2015), with decay rates 0.9 and 0.999. Only the constructor allocates.
class Adam {
 public:
  explicit Adam(std::size_t parameter_count);

  void step(std::span<double> parameters, std::span<const double> gradient, double rate);

 private:
  AlignedVector<double> mean_;
  AlignedVector<double> square_;
  double mean_decay_ = 1;
  double square_decay_ = 1;
};

}  // namespace ifc
