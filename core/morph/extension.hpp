#pragma once

#include <Eigen/Core>
#include <memory>
#include <span>
#include <vector>

#include "ifc/grid.hpp"

namespace ifc::morph {

/// A row for each node. Axes that a mesh lacks hold zero.
using Points = Eigen::Matrix<double, Eigen::Dynamic, 3, Eigen::RowMajor>;

Points points_of(const Grid& mesh);
std::vector<double> to_coords(const Points& points, std::size_t dimensions);

/// Moves the free nodes of a mesh smoothly after the held ones: by the affine map that fits those
/// best, plus the solution of div(k grad u) = 0 for the rest of their move.
class Extension {
 public:
  /// The stiffness k is greatest where the mesh strains most in the `examples` of its positions,
  /// which spreads the strain and keeps cells from turning over. Without examples it is even.
  Extension(const Grid& mesh, const std::vector<bool>& held, std::span<const Points> examples);
  Extension(Extension&&) noexcept;
  Extension& operator=(Extension&&) noexcept;
  ~Extension();

  /// Reads the rows of the held nodes, and sets the others. Threads may share one.
  void extend(Points& positions) const;

 private:
  class System;
  std::unique_ptr<const System> system_;
};

/// The share of a mesh's size that is turned inside out when its nodes take these positions.
double inverted_share(const Grid& mesh, const Points& positions);

}  // namespace ifc::morph
