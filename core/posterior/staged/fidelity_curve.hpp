#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/stored.hpp"

namespace ifc {

/// How a field passes through the stages as the spacing s falls: y(s) = sum_t v_t(s) step_t, where
/// step_0 is the coarsest field and step_t the change from stage t - 1 to stage t.
///
/// From stage t - 1 to stage t, and beyond the last, y is linear in m = s^order_t.
struct FidelityCurve {
  static constexpr std::size_t kMostStages = 12;
  /// At any spacing, at most this many neighbouring levels have a level_weight().
  static constexpr std::size_t kMaxLevelsAtOnce = 3;

  std::vector<double> spacings;  ///< Of each stage, falling.
  std::vector<double> orders;    ///< Of the approach to each stage; the first is not used.
  /// The share of the parabola in m through the last three stages, from the last but one onward.
  double curvature = 0;
  /// How much of the first step continues to meshes coarser than any trained.
  double coarse_share = 0;
  /// Set when the runs do not fall into levels. There is then one stage, which takes the spacing
  /// as one more input, and `spacings` holds the finest.
  bool spacing_is_input = false;

  static FidelityCurve load(const PartReader& file);
  void save(const PartWriter& file) const;

  [[nodiscard]] std::size_t stages() const { return spacings.size(); }
  [[nodiscard]] std::size_t stage_inputs(std::size_t inputs) const {
    return inputs + (spacing_is_input ? 1 : 0);
  }
  /// Copies x, and appends the spacing where that is an input.
  void write_stage_inputs(ConstView x, double spacing, View result) const;

  /// The share of step t made by spacing s: 0 at stage t - 1, 1 at stage t, more beyond it.
  [[nodiscard]] double advance(std::size_t t, double s) const;
  /// What the parabola through stages t - 2 to t adds to the weights of steps t - 1 and t.
  struct Bend {
    double previous = 0;
    double last = 0;
  };
  [[nodiscard]] Bend bend(std::size_t t, double order, double s) const;

  /// Fills v, one weight for each stage.
  void weights(double s, std::span<double> v) const;
};

/// The weight of stage t's own field in sum_t v_t step_t: it is added in its step, and taken away
/// in the next.
inline double level_weight(std::span<const double> v, std::size_t t) {
  return v[t] - (t + 1 < v.size() ? v[t + 1] : 0);
}

/// How many stages it takes to hold every weight that is not zero; at least one.
inline std::size_t active_stages(std::span<const double> v) {
  std::size_t stages = v.size();
  while (stages > 1 && v[stages - 1] == 0) --stages;
  return stages;
}

}  // namespace ifc
