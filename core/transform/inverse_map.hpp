#pragma once

#include <cstddef>
#include <vector>

#include "numerics/matrix.hpp"
#include "space/spline_reader.hpp"

namespace ifc {

inline constexpr std::size_t kInverseDetails = 4;
/// One of that many for an InverseMap, from the quickest to the most exact.
std::size_t inverse_detail(const Lattice& map, std::size_t step);

/// A warp's map takes a reference point z to z + u(z) in the unit box, where u is a spline with a
/// row of coefficients for each axis. This inverts one such map at a time: by Newton's method at a
/// few knots, and by a spline between them. Only the constructor allocates.
class InverseMap {
 public:
  /// `detail` is the number of intervals between those knots, along every axis. `points` are in the
  /// box.
  InverseMap(const Lattice& map, std::size_t detail, Matrix<float> points = {});

  [[nodiscard]] ConstFloatView points() const { return reader_.points(); }

  /// If the map or its inverse folds within the box, it is smoothed in place until neither does.
  void solve(FloatView map);

  [[nodiscard]] bool was_smoothed() const { return smoothings_ > 0; }
  /// The reference points of its knots, which reach the sides of the box.
  [[nodiscard]] ConstFloatView solved() const { return solved_; }

  // These fill `result`, (axes, points).

  /// Call it before the others.
  void reference_points(FloatView result);
  /// How those move with a small change of the map, which is overwritten.
  void changes(FloatView change, FloatView result);
  /// Their deviations, from independent ones along the map's axes.
  void deviations(ConstFloatView of_map, FloatView result);

 private:
  /// Sets the images and the inverse Jacobians at some points, from column `first` on. True if it
  /// all but folds at any that lands in the box.
  bool linearise(ConstFloatView map, ConstFloatView at, std::size_t first);
  void smooth(FloatView map);
  /// These take a stretch of the knots.
  void iterate(ConstFloatView map, std::size_t first, std::size_t count);
  /// Sets the moves of the reference points, for those of their images in `images_`.
  void pull_back(std::size_t first, std::size_t count, bool as_deviations);
  void interpolate(ConstFloatView at_knots);
  [[nodiscard]] bool turns_back() const;
  void spread(ConstFloatView of_map, bool as_deviations, FloatView result);

  Lattice map_, knots_;
  SplineReader reader_;
  std::size_t smoothings_ = 0;
  Matrix<float> targets_, solved_, images_, moves_, last_moves_;  ///< (axes, knots)
  Matrix<float> checked_;   ///< At most as many reference points, all over the map.
  Matrix<float> inverses_;  ///< (9, knots): 3 x 3 matrices, by rows.
  Matrix<float> splines_;   ///< Through values at the knots, for each axis.
  std::vector<float> misses_;
  std::vector<double> scratch_;
};

}  // namespace ifc
