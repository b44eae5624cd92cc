#pragma once

#include <array>

#include "numerics/matrix.hpp"
#include "space/lattice.hpp"

namespace ifc {

/// Samples a lattice's splines at fixed points. Those of a plane grid take two matrix products,
/// which is several times quicker. Only the constructor allocates.
class SplineReader {
 public:
  SplineReader(const Lattice& lattice, Matrix<float> points);

  [[nodiscard]] ConstFloatView points() const { return points_; }
  void read(ConstFloatView splines, FloatView values);

 private:
  Lattice lattice_;
  Matrix<float> points_;
  // These are for a grid.
  std::size_t row_axis_ = 0;              ///< Along which its rows follow one another.
  std::array<Matrix<float>, 2> weights_;  ///< (coefficients, rows), and (coefficients, columns).
  Matrix<float> rows_;                    ///< Each row's own spline.
};

}  // namespace ifc
