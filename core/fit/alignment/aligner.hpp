#pragma once

#include <array>
#include <span>
#include <vector>

#include "fit/alignment/raster.hpp"

namespace ifc {

/// The frame whose aligned fields hold all that some maps, a row for each, see.
WarpFrame frame_for(const Raster& raster, const Lattice& map, ConstView maps);

/// Where a map takes the knots of the aligned fields.
Matrix<float> images_of_knots(const WarpFrame& frame, std::span<const double> map);

/// A spline through a jump rings into the still medium beside it. So its coefficients may pass a
/// field's largest value only by the spread of the top fifth: not at all for a plateau, and freely
/// for a peak. With a negative sign, this is the same for the negated field.
float coefficient_limit(std::span<const double> values, float sign);

/// Takes fields through one map at a time. It is scratch memory for one thread.
class Aligner {
 public:
  /// The frame and the raster must outlive it. The nodes are in the unit box.
  Aligner(const WarpFrame& frame, const Raster& raster, const Matrix<float>& nodes);

  void place(std::span<const double> map);
  /// Fills an aligned field's values at its knots.
  void align(std::span<const double> values, float* aligned);
  /// Turns those into its spline, within a lower limit, negated, and an upper one. Fills what that
  /// leaves of the values.
  void split(std::span<const double> values, std::array<float, 2> limits, float* aligned,
             float* rest);

 private:
  const WarpFrame& frame_;
  const Raster& raster_;
  WarpSampler sampler_;
  std::vector<double> map_;
  Matrix<float> points_;  ///< Empty until they are needed.
  std::vector<float> knots_, spline_, gaps_;
  std::vector<double> scratch_, missed_;
};

}  // namespace ifc
