#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "numerics/matrix.hpp"

namespace ifc::baselines {

/// Basis fields that are each an outer product of one vector per axis.
class SeparableBases {
 public:
  explicit SeparableBases(const std::vector<std::size_t>& shape);

  /// Appends the best rank-one approximation of a field.
  void append(std::span<const double> field);

  /// The first `count` bases: as fields, their inner products, and their vectors end to end.
  [[nodiscard]] Matrix<> fields(std::size_t count) const;
  [[nodiscard]] Matrix<> gram(std::size_t count) const;
  [[nodiscard]] Matrix<> descriptors(std::size_t count) const;

  /// Axis by axis, minimises tr(B^T moments B) / 2 - <B, targets> + |vectors|^2 / 2.
  void refit(const Matrix<>& moments, const Matrix<>& targets);
  /// Multiplies a basis, and gives all its vectors one length.
  void rescale(std::size_t basis, double factor);

 private:
  /// The outer product of a basis's vectors on the axes from `first` up to `last`.
  [[nodiscard]] std::vector<double> outer(std::size_t basis, std::size_t first,
                                          std::size_t last) const;
  /// A field summed against all of a basis's vectors but that of `axis`.
  void contract(std::span<const double> field, std::size_t basis, std::size_t axis,
                std::span<double> result) const;
  /// The gram() that leaves out one axis.
  [[nodiscard]] Matrix<> gram_without(std::size_t count, std::size_t axis) const;

  std::vector<Matrix<>> axes_;  // (bases, length) each.
};

}  // namespace ifc::baselines
