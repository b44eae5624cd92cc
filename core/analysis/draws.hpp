#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "analysis/scores.hpp"
#include "numerics/random.hpp"

namespace ifc {

/// Some draws from the posterior of the first run that `scores` was asked about.
class Draws {
 public:
  /// `scores` and `random` must outlive it.
  Draws(Scores& scores, std::size_t count, Random& random)
      : scores_(scores), count_(count), random_(random) {}

  /// One channel of any kind at some nodes, (count, nodes). `field` is the prediction of them all.
  Matrix<double> channel(std::size_t channel, std::span<const std::uint32_t> nodes,
                         std::span<const double> field);

 private:
  Matrix<double> learned(std::size_t channel, std::span<const std::uint32_t> nodes,
                         std::span<const double> field);
  const Matrix<float>& score_errors(std::size_t part);

  Scores& scores_;
  std::size_t count_;
  Random& random_;
  std::map<std::size_t, Matrix<float>> score_errors_;
};

}  // namespace ifc
