#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "morph/strain.hpp"

namespace ifc::morph {

/// Unit columns for the directions in which a node may move. A held node has none.
using Freedom = Eigen::Matrix<double, 3, Eigen::Dynamic, 0, 3, 3>;

/// Balances forces on the nodes of a solid by conjugate gradients, since its factor would fill in
/// far more than a surface's. One matrix serves all three axes, and single precision is ample.
class SolidSolver {
 public:
  /// It is quickest if neighbours are near each other in `movable`.
  SolidSolver(const Sparse& laplacian, std::span<const Freedom> freedoms,
              std::span<const std::uint32_t> movable);

  /// Sets the movable rows of `moves`, which it takes as a first guess. Threads may share one.
  void solve(const Points& forces, Points& moves) const;

 private:
  /// A column for each movable node. The fourth row is zero, and makes a column one register.
  using Vectors = Eigen::Matrix<float, 4, Eigen::Dynamic>;

  struct Link {
    std::uint32_t to;
    float weight;
  };
  struct Slider {
    std::uint32_t unknown;
    Eigen::Matrix4f projection;
  };

  /// Keeps of each vector what lies along its node's freedom.
  void project(Vectors& vectors) const;
  void multiply(const Vectors& moves, Vectors& forces) const;

  std::vector<std::uint32_t> nodes_;
  std::vector<std::uint32_t> ends_;  ///< Of each node's links.
  std::vector<Link> links_;
  Eigen::RowVectorXf anchors_;  ///< The weight of each node's links to held ones.
  Eigen::RowVectorXf inverse_diagonal_;
  std::vector<Slider> sliders_;
  double unit_ = 1;  ///< Of the weights.
};

}  // namespace ifc::morph
