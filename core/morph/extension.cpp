#include "morph/extension.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseCholesky>
#include "space/element.hpp"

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

}  // namespace

class Extension::System {
 public:
  System(const Grid& mesh, const std::vector<Freedom>& freedoms, const Stiffness& k)
      : start_(points_of(mesh)), is_solid_(cell_dimensions(mesh.cells) == 3) {
    const auto dimensions = static_cast<Eigen::Index>(mesh.dimensions());
    for (std::uint32_t node = 0; node < freedoms.size(); ++node) {
      if (freedoms[node].cols() < dimensions) bound_.push_back(node);
    }
    set_unknowns(mesh, freedoms);
    if (bound_.empty() || directions_.cols() == 0) return;
    assemble(mesh, k);
    // A solid's factor would fill in far more than a surface's.
    if (!is_solid_) factor_.compute(system_);
  }

  void extend(Points& positions) const {
    if (bound_.empty()) return;
    const Points affine = affine_fit(positions);
    Points rest = Points::Zero(start_.rows(), 3);
    rest(bound_, Eigen::all) = positions(bound_, Eigen::all) - affine(bound_, Eigen::all);
    Points change = Points::Zero(start_.rows(), 3);
    if (directions_.cols() > 0) {
      Eigen::VectorXd::Map(change.data(), change.size()) =
          directions_ * solve(-(forces_ * Eigen::VectorXd::Map(rest.data(), rest.size())));
    }
    // A node on an edge follows its ends: wholly if it is free, and otherwise as far as they slide.
    for (const auto& [node, a, b, is_free] : midway_) {
      change.row(node) = (change.row(a) + change.row(b)) / 2;
      if (is_free) change.row(node) += (rest.row(a) + rest.row(b)) / 2;
    }
    const Points given = positions(bound_, Eigen::all);
    positions = affine;
    positions(bound_, Eigen::all) = given;
    positions += change;
  }

 private:
  using Sparse = Eigen::SparseMatrix<double>;
  using Entries = std::vector<Eigen::Triplet<double>>;

  struct Midway {
    std::uint32_t node, a, b;
    bool is_free;
  };

  /// One for each direction of each corner.
  void set_unknowns(const Grid& mesh, const std::vector<Freedom>& freedoms) {
    std::vector<bool> seen(freedoms.size());
    Entries entries;
    int unknowns = 0;
    for (std::size_t cell = 0; cell < mesh.cells.size(); ++cell) {
      const CellShape& shape = *find_shape(mesh.cells.types[cell]);
      const auto nodes = mesh.cells.nodes_of(cell);
      for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (seen[nodes[i]]) continue;
        seen[nodes[i]] = true;
        const Freedom& own = freedoms[nodes[i]];
        if (i >= shape.corners && !shape.edges.empty()) {
          midway_.push_back({nodes[i], nodes[shape.edge_end(i, 0)], nodes[shape.edge_end(i, 1)],
                             !std::binary_search(bound_.begin(), bound_.end(), nodes[i])});
          continue;
        }
        for (int j = 0; j < own.cols(); ++j, ++unknowns) {
          for (int k = 0; k < 3; ++k) {
            if (own(k, j) != 0) entries.emplace_back(3 * nodes[i] + k, unknowns, own(k, j));
          }
        }
      }
    }
    directions_.resize(start_.size(), unknowns);
    directions_.setFromTriplets(entries.begin(), entries.end());
  }

  void assemble(const Grid& mesh, const Stiffness& k) {
    Entries entries;
    for_each_sample(mesh, Nodes::corners, [&](const CellSample& sample) {
      const auto& [cell, nodes, gradients, size] = sample;
      for (int i = 0; i < gradients.cols(); ++i) {
        for (int j = 0; j < gradients.cols(); ++j) {
          entries.emplace_back(nodes[i], nodes[j],
                               size * k.of(cell) * gradients.col(i).dot(gradients.col(j)));
        }
      }
    });
    Sparse laplacian(start_.rows(), start_.rows());
    laplacian.setFromTriplets(entries.begin(), entries.end());
    entries.clear();
    for (int column = 0; column < laplacian.cols(); ++column) {
      for (Sparse::InnerIterator entry(laplacian, column); entry; ++entry) {
        for (int axis = 0; axis < 3; ++axis)
          entries.emplace_back(3 * entry.row() + axis, 3 * column + axis, entry.value());
      }
    }
    Sparse on_each_axis(start_.size(), start_.size());
    on_each_axis.setFromTriplets(entries.begin(), entries.end());
    forces_ = Sparse(directions_.transpose()) * on_each_axis;
    system_ = forces_ * directions_;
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

  [[nodiscard]] Eigen::VectorXd solve(const Eigen::VectorXd& forces) const {
    if (!is_solid_) return factor_.solve(forces);
    Eigen::ConjugateGradient<Sparse, Eigen::Lower | Eigen::Upper> solver(system_);
    solver.setTolerance(1e-6);
    return solver.solve(forces);
  }

  Points start_;
  bool is_solid_;
  std::vector<std::uint32_t> bound_;
  std::vector<Midway> midway_;
  Sparse directions_;  ///< From the unknowns to the nodes' moves, row after row.
  Sparse forces_;      ///< On the unknowns, from such moves.
  Sparse system_;
  Eigen::SimplicialLDLT<Sparse> factor_;
};

Extension::Extension(const Grid& mesh, const std::vector<Freedom>& freedoms, const Stiffness& k)
    : system_(std::make_unique<System>(mesh, freedoms, k)) {}
Extension::Extension(Extension&&) noexcept = default;
Extension& Extension::operator=(Extension&&) noexcept = default;
Extension::~Extension() = default;

void Extension::extend(Points& positions) const { system_->extend(positions); }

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
