#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "baselines/cokriging.hpp"
#include "numerics/matrix.hpp"

namespace ifc::baselines {

/// One level: standardised inputs and fields, a run in each row.
struct Runs {
  Matrix<> x;
  Matrix<> y;
  Grid grid = {};
};

/// Fields from standardised inputs.
using Regressor = std::function<Matrix<>(ConstView x)>;

enum class Grids { finest, own };

/// A dataset as the baselines take it, and the way back to physical units. Every statistic comes
/// from the training runs.
class Study {
 public:
  Study(const Dataset& dataset, Grids grids);

  /// Throws an Error unless each level's inputs are the first of the level below.
  void require_nested(std::string_view method) const;
  /// Brings the levels to one amplitude, judged on their first runs; then subtracts one mean field,
  /// and divides each node by its deviation, softened where that is tiny.
  void standardise();

  [[nodiscard]] Predictor predictor(Regressor regressor) const;

  std::vector<Runs> levels;  ///< Coarse to fine.

 private:
  Centering centering_;
  std::vector<double> input_centre_, input_gain_;
  std::vector<double> field_centre_, field_unit_;  // Of the finest level.
};

}  // namespace ifc::baselines
