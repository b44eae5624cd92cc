#include "morph/extension.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/IterativeLinearSolvers>
#include <Eigen/LU>
#include <Eigen/SparseCholesky>
#include <algorithm>
#include <functional>
#include <map>

#include "space/element.hpp"
#include "space/quadrature.hpp"

namespace ifc::morph {
namespace {

/// The gradients of a surface's or a solid's shape functions along it, at one point of a cell.
struct CellSample {
  std::size_t cell = 0;
  std::span<const std::uint32_t> nodes;
  Eigen::Matrix<double, 3, Eigen::Dynamic, 0, 3, kMaxElementNodes> gradients;  ///< A column each.
  double size = 0;  ///< The area or volume that it stands for.
};

enum class Nodes { corners, all };

/// A simplex is tried where it first turns over: at its corners, or anywhere if it is straight.
std::vector<GaussPoint> trial_points(const CellShape& shape) {
  if (!shape.is_simplex()) return gauss_rule(shape);
  std::vector<GaussPoint> rule(shape.edges.empty() ? 1 : shape.corners);
  for (std::size_t i = 0; i < rule.size(); ++i) {
    if (i > 0) rule[i].reference[i - 1] = 1;
    rule[i].weight = (shape.dimensions == 3 ? 1.0 / 6 : 0.5) / static_cast<double>(rule.size());
  }
  return rule;
}

/// The gradient of the move from `start` to `positions`.
Eigen::Matrix3d strain_at(const CellSample& sample, const Points& start, const Points& positions) {
  Eigen::Matrix3d strain = Eigen::Matrix3d::Zero();
  for (std::size_t i = 0; i < sample.nodes.size(); ++i) {
    strain += sample.gradients.col(static_cast<Eigen::Index>(i)) *
              (positions.row(sample.nodes[i]) - start.row(sample.nodes[i]));
  }
  return strain;
}

double size_ratio(const Eigen::Matrix3d& strain) {
  return (Eigen::Matrix3d::Identity() + strain).determinant();
}

/// Visits enough points of each cell to integrate over it, and to see it turn over.
void for_each_sample(const Grid& mesh, Nodes nodes,
                     const std::function<void(const CellSample&)>& visit) {
  std::map<const CellShape*, std::vector<std::pair<double, ShapeValues>>> rules;
  for_each_piece(mesh.cells, [&](std::size_t cell, std::size_t piece) {
    const Element element(mesh, mesh.cells, cell, piece);
    const CellShape* shape = element.shape;
    if (nodes == Nodes::corners) shape = find_shape(shape->dimensions, shape->corners);
    auto& rule = rules[shape];
    if (rule.empty()) {
      for (const auto& [place, weight] : trial_points(*shape))
        rule.emplace_back(weight, shape->functions(place));
    }
    CellSample sample{cell, std::span(element.nodes).first(shape->nodes())};
    sample.gradients.resize(3, std::ssize(sample.nodes));
    for (const auto& [weight, functions] : rule) {
      std::array<Position, 3> tangents{};
      for (std::size_t i = 0; i < sample.nodes.size(); ++i) {
        sample.gradients.col(static_cast<Eigen::Index>(i)) =
            Eigen::Vector3d::Map(functions[i].slope.data());
        for (std::size_t k = 0; k < 3; ++k)
          add_scaled(tangents[k], functions[i].slope[k], element.positions[i]);
      }
      sample.size = weight * stretch(tangents, shape->dimensions);
      if (shape->dimensions == 2) tangents[2] = cross_product(tangents[0], tangents[1]);
      Eigen::Matrix3d frame;
      for (int k = 0; k < 3; ++k) frame.row(k) = Eigen::RowVector3d::Map(tangents[k].data());
      sample.gradients = frame.inverse().lazyProduct(sample.gradients).eval();
      // Curves, and cells that have collapsed, have no gradients.
      if (sample.gradients.allFinite()) visit(sample);
    }
  });
}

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

Points points_of(const Grid& mesh) {
  Points points(mesh.nodes(), 3);
  for (Eigen::Index node = 0; node < points.rows(); ++node) {
    points.row(node) = Eigen::RowVector3d::Map(node_position(mesh, node).data());
  }
  return points;
}

std::vector<double> to_coords(const Points& points, std::size_t dimensions) {
  const auto columns = static_cast<Eigen::Index>(dimensions);
  std::vector<double> coords(points.rows() * dimensions);
  Eigen::MatrixXd::Map(coords.data(), columns, points.rows()) =
      points.leftCols(columns).transpose();
  return coords;
}

Squeeze measure_squeeze(const Grid& mesh, const Points& positions) {
  const Points start = points_of(mesh);
  Squeeze squeeze;
  double size = 0;
  for_each_sample(mesh, Nodes::all, [&](const CellSample& sample) {
    const double ratio = size_ratio(strain_at(sample, start, positions));
    squeeze.least = std::min(squeeze.least, ratio);
    squeeze.inverted_share += ratio > 0 ? 0 : sample.size;
    size += sample.size;
  });
  if (size > 0) squeeze.inverted_share /= size;
  return squeeze;
}

// That stiffness is the strain squared. In a chain of cells the strain goes as 1 / k, so a third of
// the way there, in the logarithm, is the whole way.
void Stiffness::learn_from(const Grid& mesh, std::span<const Points> examples) {
  constexpr double kEvenShare = 0.05;
  const Points start = points_of(mesh);
  Eigen::ArrayXd strains = Eigen::ArrayXd::Zero(std::ssize(values_));
  Eigen::ArrayXd sizes = strains;
  for_each_sample(mesh, Nodes::corners, [&](const CellSample& sample) {
    const auto cell = static_cast<Eigen::Index>(sample.cell);
    sizes(cell) += sample.size;
    for (const Points& example : examples)
      strains(cell) += sample.size * strain_at(sample, start, example).squaredNorm();
  });
  const double mean = strains.sum() / sizes.sum();
  if (!(mean > 0)) return;
  auto values = Eigen::ArrayXd::Map(values_.data(), strains.size());
  values = (values.square() * (strains / sizes.max(1e-300) / mean + kEvenShare)).pow(1.0 / 3);
}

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
    : system_(std::make_shared<System>(mesh, freedoms, k)) {}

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
