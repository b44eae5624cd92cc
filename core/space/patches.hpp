#pragma once

#include <memory>
#include <span>
#include <vector>

#include "kernels/matrix_view.hpp"
#include "space/geometry.hpp"

namespace ifc {

/// The interpolant that a Transfer reads, within a box, as small patches in which a maximum can be
/// sought. A patch is the image of a unit cube.
class Patches {
 public:
  /// A function of some interpolated rows, and its values at the nodes.
  struct Heights {
    const double* values;
    double sign;  ///< A height is this times a value.
    ConstView rows;
    std::span<const std::size_t> sources;  ///< The rows that it depends on.
  };

  struct Candidate {
    double ceiling;  ///< About the most that the height can reach in it.
    std::size_t patch;
  };

  virtual ~Patches() = default;

  /// Adds the patches in which the height may pass both `floor` and that of their own nodes.
  virtual void list(const Heights& heights, double floor, std::vector<Candidate>& candidates) = 0;

  /// Chooses the patch and the rows, (any, nodes), that are read next. Gives its dimensions.
  virtual std::size_t focus(std::size_t patch, ConstView rows) = 0;

  /// Fills a value for each row; and on a regular grid, the point's fractions of the axes. False
  /// outside the box or the mesh.
  virtual bool read(const Position& place, std::span<double> values, Position& fractions) = 0;

  [[nodiscard]] virtual Position position(const Position& place) const = 0;

  /// That of the interpolant along a patch's axes, or near it.
  [[nodiscard]] virtual std::size_t degree() const = 0;

  /// Call when the mesh's points have moved, unless the box cuts it.
  virtual void follow_mesh() {}
};

// `box` lies within the mesh's bounds, and the mesh must outlive the result. If the heights are a
// convex function of the rows, they peak at the corners of linear cells, which need no search.
std::unique_ptr<Patches> grid_patches(const Grid& grid, Centering centering, const BoundingBox& box,
                                      bool is_convex);
std::unique_ptr<Patches> mesh_patches(const Grid& mesh, const BoundingBox& box, bool is_convex);

}  // namespace ifc
