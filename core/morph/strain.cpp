#include "morph/strain.hpp"

#include <Eigen/Geometry>
#include <Eigen/LU>
#include <algorithm>
#include <map>

#include "space/element_list.hpp"
#include "space/quadrature.hpp"

namespace ifc::morph {
namespace {

/// A point of a reference cell, by the slopes of its shape functions there.
class CellSample {
 public:
  CellSample(const CellShape& shape, const GaussPoint& point)
      : weight(point.weight), dimensions_(shape.dimensions) {
    const ShapeValues functions = shape.functions(point.reference);
    slopes.resize(3, static_cast<Eigen::Index>(shape.nodes()));
    for (std::uint32_t i = 0; i < shape.nodes(); ++i) {
      slopes.col(i) = Eigen::Vector3d::Map(functions[i].slope.data());
      for (std::size_t k = 0; k < 3; ++k) {
        if (functions[i].slope[k] != 0) terms_[k].emplace_back(i, functions[i].slope[k]);
      }
    }
  }

  /// A row for each reference axis. A surface's third is zero.
  [[nodiscard, gnu::always_inline]] Eigen::Matrix3d tangents(const Points& points,
                                                             const std::uint32_t* nodes) const {
    const auto along = [&](std::size_t k) {
      Position sum{};
      for (const auto& [i, slope] : terms_[k]) {
        const double* point = points.row(nodes[i]).data();
        add_scaled(sum, slope, {point[0], point[1], point[2]});
      }
      return sum;
    };
    const Position r = along(0), s = along(1), t = along(2);
    Eigen::Matrix3d rows;
    rows << r[0], r[1], r[2], s[0], s[1], s[2], t[0], t[1], t[2];
    return rows;
  }

  /// The tangents, with a surface's unit normal as the third. The size is then their determinant.
  [[nodiscard]] Eigen::Matrix3d frame(const Points& points, const std::uint32_t* nodes) const {
    Eigen::Matrix3d rows = tangents(points, nodes);
    if (dimensions_ == 2) rows.row(2) = rows.row(0).cross(rows.row(1)).normalized();
    return rows;
  }

  double weight;
  Eigen::Matrix<double, 3, Eigen::Dynamic, 0, 3, kMaxElementNodes> slopes;  ///< A column each.

 private:
  std::size_t dimensions_;
  std::array<std::vector<std::pair<std::uint32_t, double>>, 3>
      terms_;  ///< Those that are not zero.
};

/// Enough to integrate over a cell, and to see it turn over. A simplex does that first at its
/// corners, or anywhere if it is straight.
std::vector<CellSample> trial_points(const CellShape& shape) {
  std::vector<GaussPoint> rule(shape.edges.empty() ? 1 : shape.corners);
  for (std::size_t i = 0; i < rule.size() && shape.is_simplex(); ++i) {
    if (i > 0) rule[i].reference[i - 1] = 1;
    rule[i].weight = (shape.dimensions == 3 ? 1.0 / 6 : 0.5) / static_cast<double>(rule.size());
  }
  std::vector<CellSample> samples;
  for (const GaussPoint& point : shape.is_simplex() ? rule : gauss_rule(shape))
    samples.emplace_back(shape, point);
  return samples;
}

enum class Nodes { corners, all };

/// Calls visit(element, its trial points) for each element of a surface or a solid.
template <class Visit>
void for_each_element(const Grid& mesh, Nodes nodes, const Visit& visit) {
  std::map<const CellShape*, std::vector<CellSample>> rules;
  const ElementList elements(mesh);
  for (const ElementList::Run& run : elements.runs) {
    const CellShape* shape = run.shape;
    if (shape->dimensions < 2) continue;
    if (nodes == Nodes::corners) shape = find_shape(shape->dimensions, shape->corners);
    std::vector<CellSample>& rule = rules[shape];
    if (rule.empty()) rule = trial_points(*shape);
    for (std::uint32_t i = 0; i < run.count; ++i) visit(run[i], rule);
  }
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

SqueezeGauge::SqueezeGauge(const Grid& mesh) : mesh_(&mesh) {
  const Points start = points_of(mesh);
  for_each_element(mesh, Nodes::all, [&](const ElementNodes& element, const auto& samples) {
    for (const CellSample& sample : samples) {
      const Eigen::Matrix3d frame = sample.frame(start, element.nodes);
      spans_.push_back(frame.determinant());
      if (element.shape->dimensions == 2) normals_.emplace_back(frame.row(2));
    }
  });
}

Squeeze SqueezeGauge::measure(const Points& positions) const {
  Squeeze squeeze;
  double size = 0;
  std::size_t next = 0;
  for_each_element(*mesh_, Nodes::all, [&](const ElementNodes& element, const auto& samples) {
    for (const CellSample& sample : samples) {
      Eigen::Matrix3d frame = sample.tangents(positions, element.nodes);
      if (!normals_.empty()) frame.row(2) = normals_[next];
      const double span = spans_[next++];
      if (span == 0) continue;  // It has collapsed.
      const double ratio = frame.determinant() / span;
      squeeze.least = std::min(squeeze.least, ratio);
      squeeze.inverted_share += ratio > 0 ? 0 : sample.weight * std::abs(span);
      size += sample.weight * std::abs(span);
    }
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
  // One example at a time stays in the cache.
  for (const Points& example : examples) {
    const Points moves = example - start;
    for_each_element(mesh, Nodes::corners, [&](const ElementNodes& element, const auto& samples) {
      for (const CellSample& sample : samples) {
        const Eigen::Matrix3d frame = sample.frame(start, element.nodes);
        const double size = sample.weight * std::abs(frame.determinant());
        if (size == 0) continue;
        if (&example == examples.data()) sizes(element.cell) += size;
        strains(element.cell) +=
            size * frame.inverse().lazyProduct(sample.tangents(moves, element.nodes)).squaredNorm();
      }
    });
  }
  const double mean = strains.sum() / sizes.sum();
  if (!(mean > 0)) return;
  auto values = Eigen::ArrayXd::Map(values_.data(), strains.size());
  values = (values.square() * (strains / sizes.max(1e-300) / mean + kEvenShare)).pow(1.0 / 3);
}

Sparse Stiffness::laplacian(const Grid& mesh) const {
  const Points start = points_of(mesh);
  // Each link between two corners is listed one way, and the diagonal makes the rows sum to zero.
  std::vector<Eigen::Triplet<double>> links;
  for_each_element(mesh, Nodes::corners, [&](const ElementNodes& element, const auto& samples) {
    const int corners = element.shape->corners;
    const auto first = std::ssize(links);
    for (int i = 0; i < corners; ++i) {
      for (int j = 0; j < i; ++j) links.emplace_back(element.nodes[i], element.nodes[j], 0);
    }
    for (const CellSample& sample : samples) {
      const Eigen::Matrix3d frame = sample.frame(start, element.nodes);
      const double size = values_[element.cell] * sample.weight * std::abs(frame.determinant());
      if (size == 0) continue;
      const decltype(sample.slopes) gradients = frame.inverse().eval().lazyProduct(sample.slopes);
      auto link = links.begin() + first;
      for (int i = 0; i < corners; ++i) {
        for (int j = 0; j < i; ++j, ++link) {
          *link = {link->row(), link->col(),
                   link->value() + size * gradients.col(i).dot(gradients.col(j))};
        }
      }
    }
  });
  Sparse half(start.rows(), start.rows());
  half.setFromTriplets(links.begin(), links.end());
  const Sparse between = half + Sparse(half.transpose());
  const Eigen::VectorXd sums = between * Eigen::VectorXd::Ones(start.rows());
  return between - Sparse(sums.asDiagonal());
}

}  // namespace ifc::morph
