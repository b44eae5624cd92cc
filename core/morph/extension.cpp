#include "morph/extension.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/SparseCholesky>
#include <algorithm>
#include <bit>
#include <optional>

#include "space/element.hpp"
#include "space/point_tree.hpp"

namespace ifc::morph {
namespace {

/// At each node, the sum of n n^T over the unit normals n of its facets. A plane mesh's own normal
/// is among them.
std::vector<Eigen::Matrix3d> normal_moments(const Skin& skin) {
  Eigen::Matrix3d start = Eigen::Matrix3d::Zero();
  start(2, 2) = skin.is_surface() ? 0 : 1;
  std::vector<Eigen::Matrix3d> moments(skin.grid().nodes(), start);
  for (std::size_t facet = 0; facet < skin.facets().size(); ++facet) {
    const Element element(skin.grid(), skin.facets(), facet, 0);
    // Two places show the bend within a quadratic facet.
    for (const Position& place : {Position{0.1, 0.1}, Position{0.6, 0.3}}) {
      const auto tangents = element.at(place).tangents;
      const Position normal =
          cross_product(tangents[0], skin.is_surface() ? tangents[1] : Position{0, 0, 1});
      const Eigen::Vector3d unit = Eigen::Vector3d::Map(normal.data()).normalized();
      for (const std::size_t node : skin.facets().nodes_of(facet))
        moments[node] += unit * unit.transpose();
    }
  }
  return moments;
}

/// As SolidSolver, by a Cholesky factor.
class SurfaceSolver {
 public:
  SurfaceSolver(const Sparse& laplacian, std::span<const Freedom> freedoms,
                std::span<const std::uint32_t> movable) {
    std::vector<Eigen::Triplet<double>> entries;
    int unknowns = 0;
    for (const std::uint32_t node : movable) {
      const Freedom& own = freedoms[node];
      for (int j = 0; j < own.cols(); ++j, ++unknowns) {
        for (int k = 0; k < 3; ++k) {
          if (own(k, j) != 0) entries.emplace_back(3 * node + k, unknowns, own(k, j));
        }
      }
    }
    directions_.resize(3 * laplacian.rows(), unknowns);
    directions_.setFromTriplets(entries.begin(), entries.end());
    entries.clear();
    for (int column = 0; column < laplacian.cols(); ++column) {
      for (Sparse::InnerIterator entry(laplacian, column); entry; ++entry) {
        for (int axis = 0; axis < 3; ++axis)
          entries.emplace_back(3 * entry.row() + axis, 3 * column + axis, entry.value());
      }
    }
    Sparse on_each_axis(directions_.rows(), directions_.rows());
    on_each_axis.setFromTriplets(entries.begin(), entries.end());
    factor_.compute(Sparse(directions_.transpose()) * on_each_axis * directions_);
  }

  void solve(const Points& forces, Points& moves) const {
    Eigen::VectorXd::Map(moves.data(), moves.size()) =
        directions_ *
        factor_.solve(directions_.transpose() * Eigen::VectorXd::Map(forces.data(), forces.size()));
  }

 private:
  Sparse directions_;  ///< From the unknowns to the nodes' moves, row after row.
  Eigen::SimplicialLDLT<Sparse> factor_;
};

}  // namespace

class Extension::System {
 public:
  System(const Grid& mesh, const std::vector<Freedom>& freedoms, const Sparse& laplacian)
      : start_(points_of(mesh)) {
    const auto dimensions = static_cast<Eigen::Index>(mesh.dimensions());
    for (std::uint32_t node = 0; node < freedoms.size(); ++node) {
      if (freedoms[node].cols() < dimensions) bound_.push_back(node);
    }
    sort_nodes(mesh, freedoms);
    if (bound_.empty() || movable_.empty()) return;
    pulls_.resize(start_.rows(), std::ssize(bound_));
    for (int k = 0; k < pulls_.cols(); ++k) {
      pulls_.startVec(k);
      for (Sparse::InnerIterator entry(laplacian, bound_[k]); entry; ++entry)
        pulls_.insertBack(entry.row(), k) = -entry.value();
    }
    pulls_.finalize();
    if (cell_dimensions(mesh.cells) == 3) {
      sort_by_place(mesh, movable_);
      solid_.emplace(laplacian, freedoms, movable_);
    } else {
      surface_.emplace(laplacian, freedoms, movable_);
    }
  }

  void extend(Points& positions, Start start) const {
    if (bound_.empty()) return;
    const Points affine = start == Start::unmoved ? start_ : affine_fit(positions);
    const Points given = positions(bound_, Eigen::all);
    const Points rest_of_bound = given - affine(bound_, Eigen::all);
    Points rest = Points::Zero(start_.rows(), 3);
    rest(bound_, Eigen::all) = rest_of_bound;
    Points change = Points::Zero(start_.rows(), 3);
    if (solid_ && start == Start::given)
      change(movable_, Eigen::all) = (positions - affine - rest)(movable_, Eigen::all);
    if (solid_) solid_->solve(pulls_ * rest_of_bound, change);
    if (surface_) surface_->solve(pulls_ * rest_of_bound, change);
    // Other nodes follow the corners that they lie amid: wholly if they are free, and otherwise as
    // far as those slide.
    for (const auto& [node, corner, share, is_free] : midway_) {
      change.row(node) += share * change.row(corner);
      if (is_free) change.row(node) += share * rest.row(corner);
    }
    positions = affine;
    positions(bound_, Eigen::all) = given;
    positions += change;
  }

 private:
  struct Midway {
    std::uint32_t node, corner;
    double share;
    bool is_free;
  };

  void sort_nodes(const Grid& mesh, const std::vector<Freedom>& freedoms) {
    std::vector<bool> seen(freedoms.size());
    for (std::size_t cell = 0; cell < mesh.cells.size(); ++cell) {
      const CellShape& shape = *find_shape(mesh.cells.types[cell]);
      const auto nodes = mesh.cells.nodes_of(cell);
      for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (seen[nodes[i]]) continue;
        seen[nodes[i]] = true;
        if (i >= shape.corners && !shape.edges.empty()) {
          const unsigned bits = shape.corners_of(i);
          const bool is_free = !std::binary_search(bound_.begin(), bound_.end(), nodes[i]);
          for (unsigned rest = bits; rest != 0; rest &= rest - 1) {
            midway_.push_back(
                {nodes[i], nodes[std::countr_zero(rest)], 1.0 / std::popcount(bits), is_free});
          }
        } else if (freedoms[nodes[i]].cols() > 0) {
          movable_.push_back(nodes[i]);
        }
      }
    }
  }

  /// Along a direction that the bound nodes barely span, nothing is stretched.
  [[nodiscard]] Points affine_fit(const Points& positions) const {
    constexpr double kRidge = 1e-6;
    const Eigen::RowVector3d centre = start_(bound_, Eigen::all).colwise().mean();
    const Points from = start_(bound_, Eigen::all).rowwise() - centre;
    const Points moves = positions(bound_, Eigen::all) - start_(bound_, Eigen::all);
    Eigen::Matrix3d moments = from.transpose().lazyProduct(from);
    moments.diagonal().array() += kRidge * moments.trace();
    const Eigen::Matrix3d strain = moments.ldlt().solve(from.transpose().lazyProduct(moves));
    return (start_ + (start_.rowwise() - centre).lazyProduct(strain)).rowwise() +
           moves.colwise().mean();
  }

  Points start_;
  std::vector<std::uint32_t> bound_;
  std::vector<std::uint32_t> movable_;  ///< The corners that are not held.
  std::vector<Midway> midway_;
  Sparse pulls_;  ///< The forces on the nodes, from the moves of the bound ones.
  std::optional<SolidSolver> solid_;
  std::optional<SurfaceSolver> surface_;
};

Extension::Extension(const Grid& mesh, const std::vector<Freedom>& freedoms,
                     const Sparse& laplacian)
    : system_(std::make_shared<System>(mesh, freedoms, laplacian)) {}

void Extension::extend(Points& positions, Start start) const { system_->extend(positions, start); }

std::vector<Freedom> holding(const Grid& mesh, std::span<const std::uint32_t> held) {
  std::vector<Freedom> freedoms(mesh.nodes(),
                                Freedom::Identity(3, static_cast<Eigen::Index>(mesh.dimensions())));
  for (const std::size_t node : held) freedoms[node].resize(3, 0);
  return freedoms;
}

std::vector<std::uint8_t> count_flat_directions(const Skin& skin) {
  // In radians: what six digits leave of a plane.
  constexpr double kFlatTurn = 3e-3;
  std::vector<std::uint8_t> counts;
  for (const Eigen::Matrix3d& moments : normal_moments(skin)) {
    const Eigen::Array3d bends =
        Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>(moments).eigenvalues();
    counts.push_back(
        static_cast<std::uint8_t>((bends < kFlatTurn * kFlatTurn * moments.trace()).count()));
  }
  // The tip of a crack is flat, and yet a corner.
  for (const Skin::Ridge& ridge : skin.ridges()) {
    for (const std::size_t node : std::span(ridge.nodes).first(ridge.turn > 3 ? 2 : 0))
      counts[node] = 0;
  }
  return counts;
}

std::vector<Freedom> sliding(const Grid& mesh, const Skin& skin,
                             std::span<const std::uint8_t> flat) {
  std::vector<Freedom> freedoms = holding(mesh, {});
  const std::vector<Eigen::Matrix3d> moments = normal_moments(skin);
  for (std::size_t node = 0; node < moments.size(); ++node) {
    freedoms[skin.origins()[node]] = Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>(moments[node])
                                         .eigenvectors()
                                         .leftCols(flat[node]);
  }
  return freedoms;
}

}  // namespace ifc::morph
