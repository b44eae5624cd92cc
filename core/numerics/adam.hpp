#pragma once

#include <cmath>
#include <cstddef>
#include <span>

#include "kernels/kernels.hpp"
#include "numerics/matrix.hpp"

namespace ifc {

/// Adam (Kingma and Ba, 2015), with decay rates 0.9 and 0.999. Only the constructor allocates.
class Adam {
 public:
  explicit Adam(std::size_t parameter_count) : mean_(parameter_count), square_(parameter_count) {}

  void step(std::span<double> parameters, std::span<const double> gradient, double rate) {
    constexpr double kMeanDecay = 0.9;
    constexpr double kSquareDecay = 0.999;
    constexpr double kEpsilon = 1e-8;
    mean_decay_ *= kMeanDecay;
    square_decay_ *= kSquareDecay;
    // Both averages start from zero; the correction for that folds into the rate and epsilon.
    const double root = std::sqrt(1 - square_decay_);
    kernels::adam({kMeanDecay, kSquareDecay, rate * root / (1 - mean_decay_), kEpsilon * root},
                  gradient, mean_, square_, parameters);
  }

 private:
  AlignedVector<double> mean_;
  AlignedVector<double> square_;
  double mean_decay_ = 1;
  double square_decay_ = 1;
};

}  // namespace ifc
