#pragma once

#include <cstdint>
#include <vector>

#include "data/input_sampler.hpp"

namespace ifc {

/// Two independent samples A and B of the inputs, and the mixtures of them that Sobol indices take.
class SobolSamples {
 public:
  SobolSamples(InputSpace space, std::size_t count, std::uint64_t seed);

  [[nodiscard]] bool is_tied(std::size_t input) const { return !partners_[input].empty(); }
  /// Some rows of A, with one input drawn again: from B, or if it is tied, given the others.
  [[nodiscard]] Matrix<double> with_other(std::size_t input, std::size_t first,
                                          std::size_t count) const;
  /// For some rows of A, rows of B that have nearly the same value of one tied input.
  [[nodiscard]] Matrix<double> with_only(std::size_t input, std::size_t first,
                                         std::size_t count) const;

  Matrix<double> a, b;

 private:
  InputSampler sampler_;
  std::uint64_t seed_;
  Matrix<double> shares_;         ///< Of A.
  std::vector<Places> partners_;  ///< For each tied input, the row of B of the same rank in it.
};

}  // namespace ifc
