#include "morph/extension.hpp"

#include <Eigen/Cholesky>
#include <Eigen/IterativeLinearSolvers>
#include <Eigen/LU>
#include <Eigen/SparseCholesky>
#include <map>

#include "mesh/element.hpp"
#include "mesh/quadrature.hpp"
#include "morph/skin.hpp"

namespace ifc::morph {
namespace {

using Sparse = Eigen::SparseMatrix<double>;

/// Calls visit(element, point, weight) at the Gauss points of each piece of a cell, on its corners
/// alone unless it `bends`.
class CellQuadrature {
 public:
  CellQuadrature(const Grid& mesh, bool bends) : mesh_(mesh), bends_(bends) {}

  template <class Visit>
  void over(std::size_t cell, const Visit& visit) {
    for (std::size_t piece = 0; piece < element_count(mesh_.cells, cell); ++piece) {
      Element element(mesh_, mesh_.cells, cell, piece);
      if (!bends_) element.shape = find_shape(element.shape->dimensions, element.shape->corners);
      std::vector<GaussPoint>& rule = rules_[element.shape];
      if (rule.empty()) rule = rule_for(*element.shape);
      for (const GaussPoint& gauss : rule) visit(element, element.at(gauss.reference), gauss.weight);
    }
  }

 private:
  /// A simplex is tried where it first turns over: at its corners, or anywhere if it is straight.
  static std::vector<GaussPoint> rule_for(const CellShape& shape) {
    if (!shape.is_simplex()) return gauss_rule(shape);
    std::vector<GaussPoint> rule(shape.edges.empty() ? 1 : shape.corners);
    for (std::size_t i = 0; i < rule.size(); ++i) {
      if (i > 0) rule[i].reference[i - 1] = 1;
      rule[i].weight = (shape.dimensions == 3 ? 1.0 / 6 : 0.5) / static_cast<double>(rule.size());
    }
    return rule;
  }

  const Grid& mesh_;
  bool bends_;
  std::map<const CellShape*, std::vector<GaussPoint>> rules_;
};

/// Columns for the gradients of an element's corners' functions, along the element.
using Gradients = Eigen::Matrix<double, 3, Eigen::Dynamic, 0, 3, 8>;

Gradients corner_gradients(const Element& element, const ElementPoint& point) {
  Eigen::Matrix3d frame;
  for (int k = 0; k < 3; ++k) frame.row(k) = Eigen::RowVector3d::Map(point.tangents[k].data());
  if (element.shape->dimensions == 2) {
    frame.row(2) =
        Eigen::RowVector3d::Map(cross_product(point.tangents[0], point.tangents[1]).data());
  }
  Gradients slopes(3, element.shape->corners);
  for (int i = 0; i < slopes.cols(); ++i) {
    slopes.col(i) = Eigen::Vector3d::Map(point.functions[i].slope.data());
  }
  return frame.inverse() * slopes;
}

Eigen::ArrayXd stiffnesses(const Grid& mesh, const Points& start, std::span<const Points> examples) {
  constexpr double kEvenShare = 0.05;
  Eigen::ArrayXd strains = Eigen::ArrayXd::Zero(std::ssize(mesh.cells.types));
  if (examples.empty()) return strains + 1;
  Eigen::ArrayXd sizes = strains;
  CellQuadrature quadrature(mesh, false);
  for (Eigen::Index cell = 0; cell < strains.size(); ++cell) {
    quadrature.over(cell, [&](const Element& element, const ElementPoint& point, double weight) {
      const Gradients gradients = corner_gradients(element, point);
      if (!gradients.allFinite()) return;
      weight *= stretch(point.tangents, element.shape->dimensions);
      sizes(cell) += weight;
      for (const Points& example : examples) {
        Eigen::Matrix3d strain = Eigen::Matrix3d::Zero();
        for (int i = 0; i < gradients.cols(); ++i) {
          strain += gradients.col(i) * (example.row(element.nodes[i]) - start.row(element.nodes[i]));
        }
        strains(cell) += weight * strain.squaredNorm();
      }
    });
  }
  const double mean = strains.sum() / sizes.sum();
  if (!(mean > 0)) return strains + 1;
  return (strains / sizes.max(1e-300) / mean + kEvenShare).sqrt();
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
  Eigen::MatrixXd::Map(coords.data(), columns, points.rows()) = points.leftCols(columns).transpose();
  return coords;
}

class Extension::System {
 public:
  System(const Grid& mesh, const std::vector<bool>& held, std::span<const Points> examples)
      : start_(points_of(mesh)), is_solid_(cell_dimensions(mesh.cells) == 3) {
    sort_nodes(mesh, held);
    if (free_.empty() || held_.empty()) return;
    assemble(mesh, stiffnesses(mesh, start_, examples));
    // A solid's factor would fill in far more than a surface's.
    if (!is_solid_) factor_.compute(within_);
  }

  void extend(Points& positions) const {
    if (held_.empty()) return;
    const Points affine = affine_fit(positions);
    Points rest = Points::Zero(start_.rows(), 3);
    rest(held_, Eigen::all) = positions(held_, Eigen::all) - affine(held_, Eigen::all);
    if (!free_.empty()) rest(free_, Eigen::all) = solve(-(coupling_ * rest));
    for (const auto& [node, a, b] : midway_) rest.row(node) = (rest.row(a) + rest.row(b)) / 2;
    const Points given = positions(held_, Eigen::all);
    positions = affine + rest;
    positions(held_, Eigen::all) = given;
  }

 private:
  void sort_nodes(const Grid& mesh, const std::vector<bool>& held) {
    std::vector<bool> seen = held;
    for (std::uint32_t node = 0; node < held.size(); ++node) {
      if (held[node]) held_.push_back(node);
    }
    for (std::size_t cell = 0; cell < mesh.cells.size(); ++cell) {
      const CellShape& shape = *find_shape(mesh.cells.types[cell]);
      const auto nodes = mesh.cells.nodes_of(cell);
      for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (seen[nodes[i]]) continue;
        seen[nodes[i]] = true;
        if (i < shape.corners || shape.edges.empty()) {
          free_.push_back(nodes[i]);
        } else {
          midway_.push_back({nodes[i], nodes[shape.edge_end(i, 0)], nodes[shape.edge_end(i, 1)]});
        }
      }
    }
  }

  void assemble(const Grid& mesh, const Eigen::ArrayXd& stiffness) {
    std::vector<int> unknown(mesh.nodes(), -1);
    for (std::size_t i = 0; i < free_.size(); ++i) unknown[free_[i]] = static_cast<int>(i);
    std::vector<Eigen::Triplet<double>> within, coupling;
    CellQuadrature quadrature(mesh, false);
    for (Eigen::Index cell = 0; cell < stiffness.size(); ++cell) {
      quadrature.over(cell, [&](const Element& element, const ElementPoint& point, double weight) {
        const Gradients gradients = corner_gradients(element, point);
        if (!gradients.allFinite()) return;
        weight *= stiffness(cell) * stretch(point.tangents, element.shape->dimensions);
        for (int i = 0; i < gradients.cols(); ++i) {
          const int row = unknown[element.nodes[i]];
          for (int j = 0; row >= 0 && j < gradients.cols(); ++j) {
            const int column = unknown[element.nodes[j]];
            (column < 0 ? coupling : within)
                .emplace_back(row, column < 0 ? static_cast<int>(element.nodes[j]) : column,
                              weight * gradients.col(i).dot(gradients.col(j)));
          }
        }
      });
    }
    within_.resize(std::ssize(free_), std::ssize(free_));
    within_.setFromTriplets(within.begin(), within.end());
    coupling_.resize(std::ssize(free_), start_.rows());
    coupling_.setFromTriplets(coupling.begin(), coupling.end());
  }

  /// Along a direction that the held nodes barely span, nothing is stretched.
  [[nodiscard]] Points affine_fit(const Points& positions) const {
    constexpr double kRidge = 1e-6;
    const Eigen::RowVector3d centre = start_(held_, Eigen::all).colwise().mean();
    const Points from = start_(held_, Eigen::all).rowwise() - centre;
    const Points moves = positions(held_, Eigen::all) - start_(held_, Eigen::all);
    Eigen::Matrix3d moments = from.transpose().lazyProduct(from);
    moments.diagonal().array() += kRidge * moments.trace();
    const Eigen::Matrix3d strain = moments.ldlt().solve(from.transpose().lazyProduct(moves));
    return (start_ + (start_.rowwise() - centre).lazyProduct(strain)).rowwise() +
           moves.colwise().mean();
  }

  [[nodiscard]] Eigen::MatrixXd solve(const Eigen::MatrixXd& forces) const {
    if (!is_solid_) return factor_.solve(forces);
    Eigen::ConjugateGradient<Sparse, Eigen::Lower | Eigen::Upper> solver(within_);
    solver.setTolerance(1e-6);
    return solver.solve(forces);
  }

  Points start_;
  bool is_solid_;
  std::vector<std::uint32_t> held_, free_;
  /// A free node on an edge, and that edge's ends.
  std::vector<std::array<std::uint32_t, 3>> midway_;
  Sparse within_, coupling_;
  Eigen::SimplicialLDLT<Sparse> factor_;
};

Extension::Extension(const Grid& mesh, const std::vector<bool>& held,
                     std::span<const Points> examples)
    : system_(std::make_unique<System>(mesh, held, examples)) {}
Extension::Extension(Extension&&) noexcept = default;
Extension& Extension::operator=(Extension&&) noexcept = default;
Extension::~Extension() = default;

void Extension::extend(Points& positions) const { system_->extend(positions); }

double inverted_share(const Grid& mesh, const Points& positions) {
  double inverted = 0;
  double all = 0;
  CellQuadrature quadrature(mesh, true);
  for (std::size_t cell = 0; cell < mesh.cells.size(); ++cell) {
    quadrature.over(cell, [&](const Element& element, const ElementPoint& point, double weight) {
      std::array<Position, 3> moved{};
      for (std::size_t i = 0; i < element.shape->nodes(); ++i) {
        const auto row = positions.row(element.nodes[i]);
        for (std::size_t k = 0; k < 3; ++k) {
          add_scaled(moved[k], point.functions[i].slope[k], {row(0), row(1), row(2)});
        }
      }
      const std::size_t dimensions = element.shape->dimensions;
      const auto span = [&](const std::array<Position, 3>& t) {
        const Position normal = cross_product(t[0], t[1]);
        return dimensions == 3 ? Position{inner_product(normal, t[2])} : dimensions == 2 ? normal : t[0];
      };
      weight *= length_of(span(point.tangents));
      all += weight;
      if (!(inner_product(span(point.tangents), span(moved)) > 0)) inverted += weight;
    });
  }
  return inverted / all;
}

}  // namespace ifc::morph
