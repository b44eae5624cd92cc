#include "formats/vtk/polyhedra.hpp"

#include <algorithm>
#include <cmath>

#include "formats/vtk/faces.hpp"

namespace ifc::formats::vtk {
namespace {

/// The triangle at one corner of a quad. A pyramid's Jacobian is bilinear on its base, so it is
/// positive if its apex lies above all four, and its volume is half the sum of their tetrahedra's.
struct Corner {
  Position position;
  Position normal;  ///< As long as twice its area.
  Position sum;     ///< Of its three points.

  [[nodiscard]] double volume_to(const Position& apex) const {
    return inner_product(normal, difference(apex, position)) / 12;
  }
};

class Polyhedron {
 public:
  Polyhedron(std::span<const std::uint32_t> list, std::span<const double> points)
      : apex_(position_in(points, 3, list[0])) {
    for (Face& face : turned_alike(list)) cut_face(std::move(face), points, bases_);
    for (const Quad& base : bases_) add_corners(base, points);
    Position moment{};
    for (const Corner& corner : corners_) {
      volume_ += corner.volume_to(apex_);
      Position offset = corner.sum;
      add_scaled(offset, -3, apex_);
      add_scaled(moment, corner.volume_to(apex_) / 4, offset);
    }
    if (std::abs(volume_) > 0) add_scaled(apex_, 1 / volume_, moment);
    if (volume_ < 0) turn_over();
    move_apex_into_kernel();
  }

  /// They face inward.
  [[nodiscard]] const std::vector<Quad>& bases() const { return bases_; }
  /// The centroid, or else a point near it that sees every face from inside.
  [[nodiscard]] const Position& apex() const { return apex_; }
  [[nodiscard]] double volume() const { return volume_; }

  /// The volume that pyramids cover twice, or miss because the faces leave a hole.
  [[nodiscard]] double misfit() const {
    Position opening{};
    double overlap = 0;
    double area = 0;
    for (const Corner& corner : corners_) {
      overlap -= 2 * std::min(corner.volume_to(apex_), 0.0);
      add_scaled(opening, 1, corner.normal);
      area += length_of(corner.normal);
    }
    return overlap + (area > 0 ? volume_ * length_of(opening) / area : 0);
  }

 private:
  void add_corners(const Quad& base, std::span<const double> points) {
    for (std::size_t i = 0; i < 4; ++i) {
      const auto at = [&](std::size_t step) {
        return position_in(points, 3, base[(i + step) % 4]);
      };
      Position sum = at(0);
      add_scaled(sum, 1, at(1));
      add_scaled(sum, 1, at(3));
      corners_.push_back(
          {at(0), cross_product(difference(at(1), at(0)), difference(at(3), at(0))), sum});
    }
  }

  void turn_over() {
    volume_ = -volume_;
    for (Quad& base : bases_) base = {base[1], base[0], base[3], base[2]};
    for (Corner& corner : corners_) corner.normal = difference({}, corner.normal);
  }

  /// Motzkin and Schoenberg's relaxation: it is mirrored in the face that it lies furthest behind.
  void move_apex_into_kernel() {
    constexpr int kMaxSteps = 100;
    Position trial = apex_;
    for (int step = 0; step < kMaxSteps; ++step) {
      const auto overlap = [&](const Corner& a, const Corner& b) {
        return a.volume_to(trial) < b.volume_to(trial);
      };
      const Corner& worst = *std::min_element(corners_.begin(), corners_.end(), overlap);
      if (worst.volume_to(trial) >= -1e-9 * volume_) {
        apex_ = trial;
        return;
      }
      const double depth = inner_product(worst.normal, difference(worst.position, trial));
      add_scaled(trial, 2 * depth / inner_product(worst.normal, worst.normal), worst.normal);
    }
  }

  std::vector<Quad> bases_;
  std::vector<Corner> corners_;
  Position apex_;
  double volume_ = 0;
};

}  // namespace

bool fill_polyhedra(Grid& mesh) {
  // A mesher leaves a few slightly tangled cells, which move an integral by less than this.
  constexpr double kMaxMisfit = 1e-5;
  double volume = 0;
  double misfit = 0;
  Cells filled;
  std::vector<std::uint32_t> nodes;
  for (std::size_t cell = 0; cell < mesh.cells.size(); ++cell) {
    if (mesh.cells.types[cell] != CellType::polyhedron) {
      filled.add(mesh.cells.types[cell], mesh.cells.nodes_of(cell));
      continue;
    }
    const Polyhedron own(mesh.cells.nodes_of(cell), mesh.coords);
    const auto apex = static_cast<std::uint32_t>(mesh.shape[0]++);
    mesh.coords.insert(mesh.coords.end(), own.apex().begin(), own.apex().end());
    nodes.clear();
    for (const auto& [a, b, c, d] : own.bases()) nodes.insert(nodes.end(), {a, b, c, d, apex});
    filled.add(CellType::polyhedron, nodes);
    volume += own.volume();
    misfit += own.misfit();
  }
  mesh.cells = std::move(filled);
  return volume > 0 && misfit <= kMaxMisfit * volume;
}

std::vector<std::pair<std::uint32_t, double>> apex_weights(const Grid& mesh,
                                                           std::span<const std::uint32_t> nodes) {
  std::vector<std::uint32_t> corners(nodes.begin(), nodes.end());
  std::erase(corners, nodes.back());
  std::sort(corners.begin(), corners.end());
  corners.erase(std::unique(corners.begin(), corners.end()), corners.end());
  const double share = 1 / static_cast<double>(corners.size());
  Position mean{};
  for (const std::size_t node : corners) add_scaled(mean, share, node_position(mesh, node));
  const auto offset = [&](std::size_t node) { return difference(node_position(mesh, node), mean); };

  // A weight is 1 / n + offset . C^-1 (apex - mean), where C is the offsets' matrix of moments.
  std::array<Position, 3> moments{};
  for (const std::size_t node : corners) {
    for (std::size_t k = 0; k < 3; ++k) add_scaled(moments[k], offset(node)[k], offset(node));
  }
  const double determinant = inner_product(moments[0], cross_product(moments[1], moments[2]));
  Position slope{};
  for (std::size_t k = 0; k < 3 && determinant > 0; ++k) {
    add_scaled(slope, offset(nodes.back())[k] / determinant,
               cross_product(moments[(k + 1) % 3], moments[(k + 2) % 3]));
  }
  std::vector<std::pair<std::uint32_t, double>> weights;
  weights.reserve(corners.size());
  for (const std::uint32_t node : corners)
    weights.emplace_back(node, share + inner_product(offset(node), slope));
  return weights;
}

}  // namespace ifc::formats::vtk
