#include "morph/strain.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <map>

#include "space/element.hpp"
#include "space/quadrature.hpp"

namespace ifc::morph {
namespace {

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

void for_each_sample(const Grid& mesh, Nodes nodes,
                     const std::function<void(const CellSample&)>& visit) {
  std::map<const CellShape*, std::vector<std::pair<double, ShapeValues>>> rules;
  for (std::size_t cell = 0; cell < mesh.cells.size(); ++cell) {
    for (std::size_t piece = 0; piece < element_count(mesh.cells, cell); ++piece) {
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
    }
  }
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

}  // namespace ifc::morph
