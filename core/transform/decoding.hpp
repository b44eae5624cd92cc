#pragma once

#include <cstddef>
#include <vector>

#include "kernels/kernels.hpp"
#include "transform/basis.hpp"

namespace ifc {

/// y = s^power (mean + unit weight standardised), with a power and a unit for each channel, and a
/// mean and a weight for each of its nodes.
struct FieldScale {
  std::vector<double> power;
  std::vector<double> unit;
  std::vector<double> mean;
  std::vector<float> weight;
  /// For each channel, 1 if it is never negative, -1 if never positive, else 0. May be empty.
  std::vector<double> sign = {};

  static FieldScale load(const PartReader& file, std::size_t channels, std::size_t nodes);
  void save(const PartWriter& file) const;

  [[nodiscard]] kernels::Units units(std::size_t channel, double spacing) const;
  [[nodiscard]] std::size_t channels() const { return unit.size(); }
  [[nodiscard]] std::size_t nodes() const { return mean.size() / unit.size(); }
};

/// Maps scores to some neighbouring outputs in physical units, on the model's mesh: to whole
/// channels, or to some nodes of one, which its scale then counts as a channel.
struct Decoding {
  FieldScale scale;
  Basis basis;
  /// For each term of the posterior's covariance, the variance at each node that the basis cannot
  /// express, per unit of that term. Empty where there is next to none.
  std::vector<std::vector<float>> left_out = {};

  /// Reads `left_out` for that many terms.
  void load_left_out(const PartReader& file, std::size_t terms);
  void save(const PartWriter& file) const;
};

}  // namespace ifc
