#pragma once

#include <optional>
#include <span>
#include <vector>

#include "space/transfer.hpp"
#include "transform/warp_frame.hpp"

namespace ifc {

/// Whether there are nodes enough along some axis for a feature to move.
bool has_room_to_move(const Grid& grid);
/// Whether it is a line, along which a logarithm would differ much from the position.
bool may_have_logarithmic_axis(const Grid& grid, Centering centering);

/// A mesh's fields as images on the unit box, which its nodes just fill. A regular grid is its own
/// image. Any other mesh gets a few more knots than it has nodes, graded as those are.
class Raster {
 public:
  Raster(const Grid& grid, Centering centering, bool logarithmic, Executor* executor);

  std::array<GradedAxis, 3> axes;
  Lattice lattice;

  /// Whether it has knots enough for a feature to move along it.
  [[nodiscard]] bool moves_along(std::size_t axis) const;

  /// The values at the knots. Those outside the mesh continue the nearest ones.
  void read(std::span<const double> field, float* knots) const;
  /// About how far each point lies outside the mesh, and outside the box less a margin.
  void measure_gaps(ConstFloatView points, double margin, float* gaps) const;

 private:
  [[nodiscard]] Grid knot_positions(const Grid& grid, const BoundingBox& box) const;
  void find_holes(const Grid& grid, const Grid& knots, Executor* executor);

  std::optional<Transfer> transfer_;
  std::vector<float> holes_;  ///< A spline of the distance from the mesh, if that leaves any.
};

/// How far a value at such a gap counts as seen, from 0 to 1.
inline float seen_share(float gap) { return 1 / (1 + 1e4F * gap * gap); }

}  // namespace ifc
