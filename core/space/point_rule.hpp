#pragma once

#include <span>
#include <vector>

#include "space/geometry.hpp"
#include "space/regions.hpp"

namespace ifc {

/// Points at which to read a field, each with a weight. The sum of weight times value is an
/// integral.
struct PointRule {
  std::vector<double> weights;
  std::vector<Position> positions;
  std::vector<Position> normals;  ///< Of unit length, or zero where there is none.
  /// A point's value is the sum of its shares times the values at its nodes.
  std::vector<std::uint32_t> nodes, ends;
  std::vector<double> shares;
  /// Whether a box without depth crosses the elements, and holds none of them.
  bool is_section = false;

  [[nodiscard]] std::size_t size() const { return weights.size(); }
  /// Ends a point, whose nodes and shares have been added.
  void add(double weight, const Position& position, const Position& normal = {});
  void read(const double* field, std::span<double> values) const;
  /// Adds the weights that give the same sum from the values at the nodes.
  void add_node_weights(std::span<double> sums) const;
};

/// The length of the circle through a point of an axisymmetric mesh.
double circumference_at(const Grid& mesh, const Position& position);

/// Gauss points on a part of a mesh, within a box. Elements are cut at its sides, and one that lies
/// in a side counts. On an axisymmetric mesh the weights hold 2 pi r. Where values belong to cells,
/// a side has its cell's.
PointRule gauss_points(const Grid& mesh, const MeshPart& part, const BoundingBox& box);

/// The nodes of those elements that lie in the box, with no weight, and each element's normal.
PointRule node_points(const Grid& mesh, const MeshPart& part, const BoundingBox& box);

}  // namespace ifc
