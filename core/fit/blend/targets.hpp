#pragma once

#include <array>
#include <span>
#include <vector>

#include "fit/training_set.hpp"

namespace ifc {

/// The scores that come closest to a zero field.
std::vector<double> origin_of(const TrainingSet& part);

/// What a regression predicts. A run's scores are  z = origin + size shape.
enum class Target : std::size_t { field, log_size, shape };

/// The values of each target for every run of some parts, side by side.
class Targets {
 public:
  Targets(std::span<const TrainingSet> parts, const Ingredients& ingredients);

  /// Centred, (runs, columns). Empty for a target that needs no regression: sizes that hardly vary
  /// or reach zero, or a shape that is constant.
  [[nodiscard]] const Matrix<double>& values(Target target) const { return values_[index(target)]; }
  [[nodiscard]] const std::vector<double>& centre(Target target) const {
    return centres_[index(target)];
  }
  [[nodiscard]] bool has_sizes() const { return values(Target::log_size).size() > 0; }

  /// The scores of a zero field.
  std::vector<double> origin;
  /// |z - origin| over `typical_size`, which is its RMS.
  std::vector<double> sizes;
  double typical_size = 0;

 private:
  static std::size_t index(Target target) { return static_cast<std::size_t>(target); }
  void set(Target target, Matrix<double> values);

  std::array<Matrix<double>, 3> values_;
  std::array<std::vector<double>, 3> centres_;
};

}  // namespace ifc
